// Streams a COCO results list, or the annotations of a COCO document, into columns.
//
// The list is cut into blocks. A thread guesses where its block's first record starts; a block counts only
// if the one before it ended exactly there, and is otherwise scanned again from the true place.
#pragma once

#include <memory>
#include <optional>
#include <shared_mutex>

#include "coco_record.hpp"
#include "parallel.hpp"
#include "window.hpp"

namespace detecteval {

struct CocoScan {
  Records records;
  std::string rest;  // the text with "scanned" in place of the records, which the caller must still parse
};

// Moves from the start of a document to just inside its list of records.
inline bool enter_list(Window& window, JsonCursor& cursor) {
  bool inside = false;
  const bool opened = window.attempt(cursor, [&](JsonCursor& json) {
    json.take_word("\xEF\xBB\xBF");
    return (inside = json.take('[')) || json.take('{');
  });
  const auto next_member = [&](JsonCursor& json) {
    if ((inside = json.take_word("\"annotations\""))) return json.take(':') && json.take('[');
    return json.skip_plain_key() && json.take(':') && json.skip_value() && json.take(',');
  };
  while (opened && !inside)
    if (!window.attempt(cursor, next_member)) return false;
  return opened;
}

// Any number of threads may `work` on it, and join late; one of them then calls `finish`, once.
class CocoScanner {
 public:
  template <class... Source>
  CocoScanner(Wanted wanted, size_t block_size, const Source&... source)
      : input_(source...), wanted_(std::move(wanted)), block_size_(block_size) {}

  void work(size_t threads) {
    std::shared_lock<std::shared_mutex> at_work(workers_);
    open();
    std::vector<std::optional<Window>> windows(threads);
    parallel_for(blocks_.size(), threads, [&](size_t, size_t worker) {
      const size_t index = next_++;
      if (index >= blocks_.size() || ending_ != kGoesOn || abandoned_) return;
      if (!windows[worker]) windows[worker].emplace(input_);
      blocks_[index].found = scan_from_guess(*windows[worker], index);
      blocks_[index].ready = true;
      // Nobody waits for the lock: a sleeping thread is slow to wake, and the next to come collects this block too.
      if (std::unique_lock<std::mutex> guard{lock_, std::try_to_lock}) collect(*windows[worker]);
    });
  }

  void abandon() { abandoned_ = true; }

  // Declines, by returning nothing, whatever is not valid JSON of the regular shape.
  std::optional<CocoScan> finish(size_t threads) {
    work(threads);
    std::unique_lock<std::shared_mutex> alone(workers_);
    Window window(input_);
    collect(window);
    if (ending_ != kClosed) return std::nullopt;
    CocoScan scan{std::move(records_), {}};
    scan.rest.assign(window.load(0, begin_), begin_).append("\"scanned\"");
    scan.rest.append(window.load(expected_, input_.size()), input_.size() - expected_);
    return scan;
  }

 private:
  enum Ending { kGoesOn, kClosed, kDeclined };
  struct Block {
    Records records;
    size_t begin = SIZE_MAX, end = 0;
    Ending ending = kDeclined;
  };
  struct Slot {
    std::unique_ptr<Block> found;
    std::atomic<bool> ready{false};
  };
  static constexpr size_t kOverhang = 4096;

  void open() {
    std::lock_guard<std::mutex> guard(lock_);
    if (!blocks_.empty() || ending_ != kGoesOn) return;
    Window window(input_);
    JsonCursor cursor{window.load(0, block_size_)};
    ending_ = !enter_list(window, cursor) ? kDeclined : *cursor.p == ']' ? kClosed : kGoesOn;
    expected_ = begin_ = window.offset_of(cursor.p);
    if (ending_ == kGoesOn) blocks_ = std::vector<Slot>((input_.size() - begin_) / block_size_ + 1);
  }

  size_t limit_of(size_t index) const { return begin_ + (index + 1) * block_size_; }

  std::unique_ptr<Block> scan_from_guess(Window& window, size_t index) const {
    const char* p = window.load(limit_of(index) - block_size_, block_size_ + kOverhang);
    if (index == 0) return scan(window, {p}, index);
    // Nested lists of objects look like the outer one, so try on until a whole record reads.
    for (; (p = static_cast<const char*>(std::memchr(p, '{', static_cast<size_t>(window.end() - p)))); ++p) {
      JsonCursor trial{p};
      Shapes shape;
      if (Record().read(trial, wanted_, shape)) return scan(window, {p}, index);
    }
    return std::make_unique<Block>();
  }

  // Reads every record that starts before the block's limit.
  std::unique_ptr<Block> scan(Window& window, JsonCursor cursor, size_t index) const {
    auto block = std::make_unique<Block>();
    block->begin = window.offset_of(cursor.p);
    block->ending = kGoesOn;
    Shapes shape;
    while (block->ending == kGoesOn && window.offset_of(cursor.p) < limit_of(index)) {
      Record record;
      bool more = false;
      const bool valid = window.attempt(cursor, [&](JsonCursor& json) {
        record = Record();
        return record.read(json, wanted_, shape) && ((more = json.take(',')) || *json.p == ']');
      });
      if (valid) block->records.add(record, shape, wanted_);
      block->ending = !valid ? kDeclined : more ? kGoesOn : kClosed;
    }
    block->end = window.offset_of(cursor.p);
    return block;
  }

  void collect(Window& window) {
    for (; ending_ == kGoesOn && collected_ < blocks_.size() && blocks_[collected_].ready; ++collected_) {
      blocks_[collected_].ready = false;  // should memory run out below, the scan stops here and declines
      auto block = std::move(blocks_[collected_].found);
      if (expected_ >= limit_of(collected_)) continue;  // one long record covers the whole block
      if (block->begin != expected_) block = scan(window, {window.load(expected_, block_size_)}, collected_);
      const size_t length = std::max(block->end - expected_, block_size_);  // a long record takes it past its limit
      records_.append(block->records, (input_.size() - expected_) / length + 1);
      expected_ = block->end;
      ending_ = block->ending;
    }
  }

  const Input input_;
  const Wanted wanted_;
  const size_t block_size_;
  std::shared_mutex workers_;
  std::mutex lock_;
  std::vector<Slot> blocks_;
  Records records_;
  size_t begin_ = 0, collected_ = 0, expected_ = 0;
  std::atomic<size_t> next_{0};
  std::atomic<bool> abandoned_{false};
  std::atomic<Ending> ending_{kGoesOn};
};

}  // namespace detecteval
