// Numbers distinct texts 0, 1, 2, ... in order of first appearance, so that huge ids cost nothing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "column.hpp"

namespace detecteval {

class Interner {
 public:
  size_t size() const { return bounds_.size() - 1; }
  std::string_view operator[](size_t code) const {
    return {pool_.data() + bounds_[code], bounds_[code + 1] - bounds_[code]};
  }

  int32_t code_of(std::string_view text) {
    if (last_ >= 0 && equals(last_, text)) return last_;
    if (2 * size() >= slots_.size()) grow();
    int32_t& slot = find(text);
    if (slot < 0) {
      slot = static_cast<int32_t>(size());
      pool_.append(text);
      bounds_.push_back(pool_.size());
    }
    return last_ = slot;
  }

 private:
  // Ids are a few bytes long, where a loop beats a call to memcmp.
  bool equals(int32_t code, std::string_view text) const {
    const std::string_view known = (*this)[static_cast<size_t>(code)];
    if (known.size() != text.size()) return false;
    for (size_t i = text.size(); i--;)
      if (known[i] != text[i]) return false;
    return true;
  }
  int32_t& find(std::string_view text) {
    uint64_t hash = 0;
    for (char c : text) hash = (hash + static_cast<unsigned char>(c)) * 0x9E3779B97F4A7C15;
    const size_t mask = slots_.size() - 1;
    size_t at = (hash >> 32) & mask;
    while (slots_[at] >= 0 && !equals(slots_[at], text)) at = (at + 1) & mask;
    return slots_[at];
  }
  void grow() {
    slots_.assign(slots_.empty() ? 1024 : slots_.size() * 4, -1);
    for (size_t code = 0; code < size(); ++code) find((*this)[code]) = static_cast<int32_t>(code);
  }

  std::string pool_;
  std::vector<size_t> bounds_{0};
  std::vector<int32_t> slots_;
  int32_t last_ = -1;
};

// Appends codes that `theirs` gave to a column of codes that `ours` gives.
inline void append_recoded(Column<int32_t>& column, Interner& ours, const Column<int32_t>& codes,
                           const Interner& theirs) {
  std::vector<int32_t> recoded(theirs.size());
  for (size_t code = 0; code < theirs.size(); ++code) recoded[code] = ours.code_of(theirs[code]);
  int32_t* const out = column.extend(codes.size());
  for (size_t i = 0; i < codes.size(); ++i) out[i] = recoded[static_cast<size_t>(codes[i])];
}

}  // namespace detecteval
