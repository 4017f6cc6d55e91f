// Works through scanners on a thread of its own, which never waits for Python's lock.
#pragma once

#include "scan_coco.hpp"

#if defined(__GLIBC__)
#include <malloc.h>
#endif

namespace detecteval {

// glibc keeps what a thread has freed in a heap of that thread's own, where nothing else can use it.
inline void return_free_memory() {
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
}

// The scanners must outlive it.
class ScanAhead {
 public:
  ScanAhead(std::vector<CocoScanner*> scanners, size_t threads) : scanners_(std::move(scanners)) {
    try {
      thread_ = std::thread([this, threads] { work(threads); });
    } catch (const std::system_error&) {
      // No thread can be had, so `finish` does it all.
    }
  }
  ScanAhead(const ScanAhead&) = delete;
  ~ScanAhead() { stop(); }

  void stop() {
    if (!thread_.joinable()) return;
    for (CocoScanner* scanner : scanners_) scanner->abandon();
    thread_.join();
  }

 private:
  void work(size_t threads) {
    interruptible = false;
    for (CocoScanner* scanner : scanners_) {
      try {
        scanner->work(threads);
      } catch (const std::bad_alloc&) {
        // The scan then declines, and the reader meets the shortage itself.
      }
    }
  }

  const std::vector<CocoScanner*> scanners_;
  std::thread thread_;
};

}  // namespace detecteval
