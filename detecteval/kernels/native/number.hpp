// Decimal text to the nearest double. The text must be followed by at least 9 readable bytes.
#pragma once

#include <cfloat>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

namespace detecteval {

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

// Appends a run of digits to `value`, eight at a time where it can. Past 19 digits the value is void.
inline const char* take_digits(const char* p, uint64_t& value) {
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  static constexpr uint64_t kScale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  for (;;) {
    uint64_t word;
    std::memcpy(&word, p, 8);
    word ^= 0x3030303030303030;
    const uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
    const int count = others ? __builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * count) << (32 - 4 * count);  // in two steps, since a shift by 64 is undefined
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    value = value * kScale[count] + ((word * 10000 + (word >> 32)) & 0xFFFFFFFF);
    p += count;
    if (!is_digit(*p)) return p;
  }
#else
  for (; is_digit(*p); ++p) value = value * 10 + static_cast<uint64_t>(*p - '0');
  return p;
#endif
}

// digits / 10^places, where one division is known to round correctly.
inline bool divide_exactly(uint64_t digits, long places, double& out) {
  static constexpr double kTens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (places < 0 || places > 22) return false;
  if (digits <= uint64_t{1} << 53) {
    out = static_cast<double>(static_cast<int64_t>(digits)) / kTens[places];
    return true;
  }
#if LDBL_MANT_DIG == 64 && defined(__x86_64__) && !defined(_WIN32)
  // With 11 spare bits, rounding twice is harmless unless the quotient lies next to a tie.
  long double quotient = static_cast<long double>(digits) / kTens[places];
  uint64_t mantissa;
  std::memcpy(&mantissa, &quotient, 8);
  if ((mantissa & 0x7FF) - 0x3FF > 2) {
    out = static_cast<double>(quotient);
    return true;
  }
#endif
  return false;
}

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

// Reads a finite number in JSON's grammar and moves `p` past it. On failure `p` is where reading stopped.
inline bool read_number(const char*& p, double& out) {
  const bool negative = *p == '-';
  const char* const first = p += negative;
  uint64_t digits = 0;
  if (*p == '0') {
    ++p;
  } else {
    for (; is_digit(*p); ++p) digits = digits * 10 + static_cast<uint64_t>(*p - '0');
    if (p == first) return false;
  }
  long count = digits || p - first > 1 ? p - first : 0, places = 0;
  if (*p == '.') {
    const char* const fraction = ++p;
    if (count == 0)
      while (*p == '0') ++p;
    const char* const significant = p;
    p = take_digits(p, digits);
    if (p == fraction) return false;
    count += p - significant;
    places = p - fraction;
  }
  if ((*p | 0x20) == 'e') {
    const bool down = *++p == '-';
    p += down || *p == '+';
    if (!is_digit(*p)) return false;
    long exponent = 0;
    for (; is_digit(*p); ++p) exponent = exponent < 10000 ? exponent * 10 + (*p - '0') : exponent;
    places += down ? exponent : -exponent;
  }
  if (p - first > kLongestNumber) return false;
  if (!(count <= 19 && divide_exactly(digits, places, out)) && !convert_slowly(first, p, out)) return false;
  if (negative) out = -out;
  return true;
}

}  // namespace detecteval
