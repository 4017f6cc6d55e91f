// A growable array whose memory can be handed to NumPy without a copy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace detecteval {

// Grows by realloc, which remaps large blocks instead of copying them, and never zeroes.
template <class T>
class Column {
 public:
  Column() = default;
  explicit Column(size_t size) { resize(size); }
  Column(Column&& other) noexcept { *this = std::move(other); }
  Column& operator=(Column&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Column() { std::free(data_); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  size_t size() const { return size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }

  void resize(size_t size) {
    if (size > capacity_) reserve(std::max(size, 2 * capacity_));
    size_ = size;
  }
  // Adds room for `count` values and returns where they go.
  T* extend(size_t count) {
    resize(size_ + count);
    return data_ + size_ - count;
  }
  void push(T value) { *extend(1) = value; }
  void append(const T* values, size_t count) {
    if (count) std::memcpy(extend(count), values, count * sizeof(T));
  }
  void append(const Column& other) { append(other.data_, other.size_); }

  // Before the first of about so many `parts` is added. Memory that is never written costs nothing, but growing leaves
  // holes in the heap.
  void expect(size_t size_of_part, size_t parts) {
    const size_t expected = size_of_part * parts;
    if (capacity_ == 0 && expected) reserve(expected + expected / 4);
  }
  void append_part(const Column& part, size_t parts) {
    expect(part.size_, parts);
    append(part);
  }

  // The caller frees the block, which is never null.
  T* release() {
    reserve(std::max<size_t>(size_, 1));
    size_ = capacity_ = 0;
    return std::exchange(data_, nullptr);
  }

 private:
  void reserve(size_t capacity) {
    void* grown = std::realloc(data_, capacity * sizeof(T));
    if (!grown) throw std::bad_alloc();
    data_ = static_cast<T*>(grown);
#if defined(MADV_HUGEPAGE)
    // Touching fresh memory in 4 kB pages costs more than filling it. NumPy asks for the same.
    if (capacity * sizeof(T) >= size_t{4} << 20) {
      const uintptr_t begin = reinterpret_cast<uintptr_t>(grown), page = begin & ~uintptr_t{4095};
      madvise(reinterpret_cast<void*>(page), begin - page + capacity * sizeof(T), MADV_HUGEPAGE);
    }
#endif
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  size_t size_ = 0, capacity_ = 0;
};

}  // namespace detecteval
