// Runs numbered tasks on a few threads. Tasks write to separate places, so threads never change a result.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace detecteval {

// Called now and then on the calling thread; throws to abandon the work (Ctrl-C).
inline void (*check_interrupt)() = nullptr;
// Off on a thread that works in the background: it gets no signals, and asking would make it wait for Python's lock.
inline thread_local bool interruptible = true;

// Calls task(index, worker) for each index below `tasks`, in rising order of start; worker < threads.
template <class Task>
void parallel_for(size_t tasks, size_t threads, Task task) {
  using Clock = std::chrono::steady_clock;
  std::atomic<size_t> next{0};
  std::exception_ptr failure;
  std::mutex failure_lock;
  auto work = [&](size_t worker) {
    auto checked = Clock::now();
    try {
      for (size_t index; (index = next++) < tasks;) {
        task(index, worker);
        if (worker == 0 && interruptible && check_interrupt && Clock::now() - checked > std::chrono::milliseconds(50)) {
          check_interrupt();
          checked = Clock::now();
        }
      }
    } catch (...) {
      next = tasks;
      std::lock_guard<std::mutex> guard(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };
  std::vector<std::thread> pool;
  pool.reserve(threads);
  try {
    for (size_t worker = 1; worker < std::min(threads, tasks); ++worker) pool.emplace_back(work, worker);
  } catch (const std::system_error&) {
    // Out of threads: those that started do all the work.
  }
  work(0);
  for (auto& thread : pool) thread.join();
  if (failure) std::rethrow_exception(failure);
}

// Calls work(i) for each i below `count`. A thread takes `step` of them at a time.
template <class Work>
void for_each_in_steps(size_t count, size_t step, size_t threads, Work work) {
  parallel_for((count + step - 1) / step, threads, [&](size_t part, size_t) {
    for (size_t i = part * step, end = std::min(count, i + step); i < end; ++i) work(i);
  });
}

}  // namespace detecteval
