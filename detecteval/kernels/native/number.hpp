// Decimal text to the nearest double. The text must be followed by at least 9 readable bytes.
#pragma once

#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "digits.hpp"
#include "rounding.hpp"

namespace detecteval {

inline bool convert_slowly(const char* begin, const char* end, double& out) {
#if defined(__cpp_lib_to_chars)
  return std::from_chars(begin, end, out).ec == std::errc();
#else
  std::string text(begin, end);
  for (char& c : text)
    if (c == '.') c = *std::localeconv()->decimal_point;
  out = std::strtod(text.c_str(), nullptr);
  return std::isfinite(out);
#endif
}

constexpr long kLongestNumber = 300;
constexpr long kMostDigits = 19;  // so many always fit a word

// What follows the `e`. False if no digit does.
inline bool read_exponent(const char*& p, long& exponent) {
  const bool down = *p == '-';
  p += down || *p == '+';
  if (!is_digit(*p)) return false;
  for (; is_digit(*p); ++p) exponent = exponent < 10000 ? exponent * 10 + (*p - '0') : exponent;
  if (down) exponent = -exponent;
  return true;
}

// Zeros that lead a fraction take no room in its value.
inline bool fits_a_word(const char* first, const Decimal& decimal) {
  while (first < decimal.end && (*first == '0' || *first == '.')) ++first;
  const bool has_point_left = first < decimal.point && decimal.point < decimal.end;
  return decimal.end - first - has_point_left <= kMostDigits;
}

// Reads a finite number in JSON's grammar and moves `p` past it. On failure `p` is where reading stopped.
DETECTEVAL_INLINE bool read_number(const char*& p, double& out) {
  const char* first = p;
  const bool negative = *first == '-';
  if (negative) ++first;
  const Decimal decimal = take_decimal(first);
  p = decimal.end;

  const long whole_digits = static_cast<long>(decimal.point - first);
  const long after_whole = static_cast<long>(decimal.end - decimal.point);
  const bool has_leading_zero = (whole_digits > 1) & (*first == '0');
  if ((whole_digits == 0) | has_leading_zero | (after_whole == 1)) return false;

  long exponent = 0;
  if ((*p | 0x20) == 'e' && !read_exponent(++p, exponent)) return false;
  if (p - first > kLongestNumber) return false;

  const long places = after_whole - (after_whole > 0);
  const bool is_exact = whole_digits + places <= kMostDigits || fits_a_word(first, decimal);
  if (!(is_exact && divide_exactly(decimal.value, places - exponent, out)) && !convert_slowly(first, p, out)) return false;
  if (negative) out = -out;
  return true;
}

}  // namespace detecteval
