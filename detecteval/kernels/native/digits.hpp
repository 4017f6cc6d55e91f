// Runs of decimal digits, eight at a time where that can be done. At least 9 readable bytes must follow a run.
#pragma once

#include <cstdint>
#include <cstring>

#include "vectors.hpp"

namespace detecteval {

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

// Digits, and perhaps a point and more digits. Past 19 of them the value is void.
struct Decimal {
  uint64_t value = 0;  // without the point
  const char *point, *end;  // the same, if there is no point
};

#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__

// Eight characters, the first in the lowest byte, in which a digit is its own value.
struct EightCharacters {
  uint64_t word;

  static EightCharacters at(const char* p) {
    uint64_t word;
    std::memcpy(&word, p, 8);
    return {word ^ 0x3030303030303030};
  }
  // The high bit of each byte that is no digit. It is right up to the first one that is not ASCII.
  uint64_t others() const { return (word | (word + 0x7676767676767676)) & 0x8080808080808080; }
  static int first_of(uint64_t high_bits) { return __builtin_ctzll(high_bits) / 8; }

  EightCharacters without(int place) const {
    const uint64_t before = (uint64_t{1} << 8 * place) - 1;
    return {(word & before) | (word >> 8 & ~before)};
  }
  // Pairs of digits are joined, then fours, then all.
  uint64_t value() const {
    const uint64_t pairs = (word * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
    const uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return fours * (1 + (uint64_t{10000} << 32)) >> 32;
  }
  // Of 0 to 7 digits. In two steps, since a shift by 64 is undefined.
  uint64_t value_of_first(int count) const { return EightCharacters{word << (56 - 8 * count) << 8}.value(); }
};

// Appends a run of digits to `value`, and returns its end.
DETECTEVAL_INLINE const char* take_digits(const char* p, uint64_t& value) {
  static constexpr uint64_t kTens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  for (;; p += 8) {
    const auto text = EightCharacters::at(p);
    if (const uint64_t others = text.others()) {
      const int count = text.first_of(others);
      value = value * kTens[count] + text.value_of_first(count);
      return p + count;
    }
    value = value * kTens[8] + text.value();
  }
}

// False unless the point is among the first eight characters. Those are read at once, with no branch on their count.
DETECTEVAL_INLINE bool take_with_early_point(const char* p, Decimal& out) {
  const auto text = EightCharacters::at(p);
  const uint64_t others = text.others();
  if (!others) return false;
  const int point = text.first_of(others);
  if (p[point] != '.') return false;
  out.point = p + point;
  if (const uint64_t after_point = others & (others - 1)) {
    const int length = text.first_of(after_point);
    out.value = text.without(point).value_of_first(length - 1);
    out.end = p + length;
  } else {
    out.value = text.without(point).value_of_first(7);
    out.end = take_digits(p + 8, out.value);
  }
  return true;
}

#else

inline const char* take_digits(const char* p, uint64_t& value) {
  for (; is_digit(*p); ++p) value = value * 10 + static_cast<uint64_t>(*p - '0');
  return p;
}

inline bool take_with_early_point(const char*, Decimal&) { return false; }

#endif

DETECTEVAL_INLINE Decimal take_decimal(const char* p) {
  Decimal decimal;
  if (take_with_early_point(p, decimal)) return decimal;
  decimal.point = take_digits(p, decimal.value);
  decimal.end = *decimal.point == '.' ? take_digits(decimal.point + 1, decimal.value) : decimal.point;
  return decimal;
}

}  // namespace detecteval
