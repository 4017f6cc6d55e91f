// Streams a COCO results list, or the annotations of a COCO document, into columns.
//
// The list is cut into blocks. A thread guesses where its block's first record starts; a block counts only
// if the one before it ended exactly there, and is otherwise scanned again from the true place.
#pragma once

#include <memory>
#include <optional>

#include "coco_record.hpp"
#include "parallel.hpp"
#include "window.hpp"

namespace detecteval {

struct CocoScan {
  Records records;
  std::string rest;  // the text with "scanned" in place of the records, which the caller must still parse
};

class ListScanner {
 public:
  ListScanner(const Input& input, Wanted wanted, size_t first_record, size_t block_size)
      : input_(input), wanted_(wanted), begin_(first_record), block_size_(block_size), expected_(first_record) {}

  // Returns the offset of the list's closing bracket.
  std::optional<size_t> run(Records& records, size_t threads) {
    blocks_.resize((input_.size - begin_) / block_size_ + 1);
    std::vector<std::optional<Window>> windows(threads);
    parallel_for(blocks_.size(), threads, [&](size_t index, size_t worker) {
      if (ending_ != kGoesOn) return;
      if (!windows[worker]) windows[worker].emplace(input_);
      auto block = scan_from_guess(*windows[worker], index);
      std::lock_guard<std::mutex> guard(lock_);
      blocks_[index] = std::move(block);
      collect(*windows[worker], records);
    });
    return ending_ == kClosed ? std::optional<size_t>(expected_) : std::nullopt;
  }

 private:
  enum Ending { kGoesOn, kClosed, kDeclined };
  struct Block {
    Records records;
    size_t begin = SIZE_MAX, end = 0;
    Ending ending = kDeclined;
  };
  static constexpr size_t kOverhang = 4096;

  size_t limit_of(size_t index) const { return begin_ + (index + 1) * block_size_; }

  std::unique_ptr<Block> scan_from_guess(Window& window, size_t index) const {
    const char* p = window.load(limit_of(index) - block_size_, block_size_ + kOverhang);
    if (index == 0) return scan(window, {p}, index);
    // Nested lists of objects look like the outer one, so try on until a whole record reads.
    for (; (p = static_cast<const char*>(std::memchr(p, '{', static_cast<size_t>(window.end() - p)))); ++p) {
      JsonCursor trial{p};
      if (Record().read(trial, wanted_)) return scan(window, {p}, index);
    }
    return std::make_unique<Block>();
  }

  // Reads every record that starts before the block's limit.
  std::unique_ptr<Block> scan(Window& window, JsonCursor cursor, size_t index) const {
    auto block = std::make_unique<Block>();
    block->begin = window.offset_of(cursor.p);
    block->ending = kGoesOn;
    while (block->ending == kGoesOn && window.offset_of(cursor.p) < limit_of(index)) {
      Record record;
      bool more = false;
      const bool valid = window.attempt(cursor, [&](JsonCursor& json) {
        record = Record();
        return record.read(json, wanted_) && ((more = json.take(',')) || *json.p == ']');
      });
      if (valid) block->records.add(record, wanted_);
      block->ending = !valid ? kDeclined : more ? kGoesOn : kClosed;
    }
    block->end = window.offset_of(cursor.p);
    return block;
  }

  void collect(Window& window, Records& records) {
    for (; ending_ == kGoesOn && collected_ < blocks_.size() && blocks_[collected_]; ++collected_) {
      auto block = std::move(blocks_[collected_]);
      if (expected_ >= limit_of(collected_)) continue;  // one long record covers the whole block
      if (block->begin != expected_) block = scan(window, {window.load(expected_, block_size_)}, collected_);
      records.append(block->records);
      expected_ = block->end;
      ending_ = block->ending;
    }
  }

  const Input& input_;
  const Wanted wanted_;
  const size_t begin_, block_size_;
  std::mutex lock_;
  std::vector<std::unique_ptr<Block>> blocks_;
  size_t collected_ = 0, expected_;
  std::atomic<Ending> ending_{kGoesOn};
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

// Declines, by returning nothing, whatever is not valid JSON of the regular shape.
inline std::optional<CocoScan> scan_coco(const Input& input, Wanted wanted, size_t threads, size_t block_size) {
  Window window(input);
  JsonCursor cursor{window.load(0, block_size)};
  if (!enter_list(window, cursor)) return std::nullopt;
  const size_t first = window.offset_of(cursor.p);
  CocoScan scan;
  const auto close = *cursor.p == ']' ? first : ListScanner(input, wanted, first, block_size).run(scan.records, threads);
  if (!close) return std::nullopt;
  scan.rest.assign(window.load(0, first), first).append("\"scanned\"");
  scan.rest.append(window.load(*close, input.size), input.size - *close);
  return scan;
}

}  // namespace detecteval
