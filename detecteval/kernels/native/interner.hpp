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
    const uint64_t digest = digest_of(text);
    if (last_.code >= 0 && holds(last_, digest, text)) return last_.code;
    if (2 * size() >= slots_.size()) grow();
    Slot& slot = find(digest, text);
    if (slot.code < 0) {
      slot = {digest, static_cast<int32_t>(size())};
      pool_.append(text);
      bounds_.push_back(pool_.size());
    }
    last_ = slot;
    return slot.code;
  }

 private:
  struct Slot {
    uint64_t digest = 0;
    int32_t code = -1;
  };
  static constexpr uint64_t kMixer = 0x9E3779B97F4A7C15, kHashed = uint64_t{1} << 63;
  static constexpr size_t kShort = 7;

  // Most ids are so short that the digest is the text itself, behind a 1 that tells its length.
  static uint64_t digest_of(std::string_view text) {
    uint64_t digest = 1;
    if (text.size() <= kShort) {
      for (char c : text) digest = digest << 8 | static_cast<unsigned char>(c);
      return digest;
    }
    for (char c : text) digest = (digest + static_cast<unsigned char>(c)) * kMixer;
    return digest | kHashed;
  }
  bool holds(const Slot& slot, uint64_t digest, std::string_view text) const {
    return slot.digest == digest && (text.size() <= kShort || (*this)[static_cast<size_t>(slot.code)] == text);
  }
  Slot& find(uint64_t digest, std::string_view text) {
    const size_t mask = slots_.size() - 1;
    size_t at = static_cast<size_t>(digest * kMixer >> spare_bits_);
    while (slots_[at].code >= 0 && !holds(slots_[at], digest, text)) at = (at + 1) & mask;
    return slots_[at];
  }
  void grow() {
    spare_bits_ -= slots_.empty() ? 8 : 2;
    const std::vector<Slot> known = std::exchange(slots_, std::vector<Slot>(size_t{1} << (64 - spare_bits_)));
    for (const Slot& slot : known)
      if (slot.code >= 0) find(slot.digest, (*this)[static_cast<size_t>(slot.code)]) = slot;
  }

  std::string pool_;
  std::vector<size_t> bounds_{0};
  std::vector<Slot> slots_;
  int spare_bits_ = 64;  // those of a hash that do not choose the slot
  Slot last_;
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
