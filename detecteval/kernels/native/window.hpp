// A movable, zero-padded view of a file or of bytes in memory, so that no file is held whole.
#pragma once

#include "column.hpp"
#include "input.hpp"
#include "json_cursor.hpp"

namespace detecteval {

class Window {
 public:
  explicit Window(const Input& input) : input_(input) {}

  // Shows up to `length` bytes from `offset` on. What cannot be read shows as zeros, which is not JSON.
  const char* load(size_t offset, size_t length) {
    offset_ = std::min(offset, input_.size());
    length_ = std::min(length, input_.size() - offset_);
    text_.resize(length_ + kPadding);
    const size_t got = input_.read(offset_, length_, text_.data());
    std::memset(text_.data() + got, 0, length_ - got + kPadding);
    return text_.data();
  }

  const char* end() const { return text_.data() + length_; }
  size_t offset_of(const char* p) const { return offset_ + static_cast<size_t>(p - text_.data()); }

  // Runs step(cursor). Where it ends too near the window's edge to be trusted, runs it again with more in view.
  template <class Step>
  bool attempt(JsonCursor& cursor, Step step) {
    const size_t start = offset_of(cursor.p);
    for (size_t length = kLeastReload;; length *= 4) {
      const bool done = step(cursor);
      if (static_cast<size_t>(end() - cursor.p) > kPadding || offset_ + length_ == input_.size()) return done;
      cursor.p = load(start, length);
    }
  }

 private:
  static constexpr size_t kLeastReload = 1 << 14;

  const Input& input_;
  Column<char> text_;
  size_t offset_ = 0, length_ = 0;
};

}  // namespace detecteval
