// A decimal fraction as the nearest double, where a few operations are known to find it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace detecteval {

#if defined(__GNUC__) && defined(__SIZEOF_INT128__)

// 1 / 10^places is `bits` / 2^shift, rounded down. The highest bit is set.
struct Reciprocal {
  uint64_t bits = 0;
  int shift = 0;
};

constexpr int kMostPlaces = 27;  // twice 5 to this power still fits a word

constexpr std::array<Reciprocal, kMostPlaces + 1> reciprocals_of_tens() {
  std::array<Reciprocal, kMostPlaces + 1> table{};
  uint64_t fives = 1;
  for (int places = 0; places <= kMostPlaces; ++places, fives *= 5) {
    // Long division by the fives, a bit at a time. The twos only shift.
    Reciprocal reciprocal{1 / fives, places};
    for (uint64_t rest = 1 % fives; !(reciprocal.bits >> 63); rest = 2 * rest % fives) {
      reciprocal.bits = 2 * reciprocal.bits + 2 * rest / fives;
      ++reciprocal.shift;
    }
    table[static_cast<size_t>(places)] = reciprocal;
  }
  return table;
}

// digits / 10^places, by one multiplication. False in the rare case that this cannot tell which way to round.
inline bool divide_exactly(uint64_t digits, long places, double& out) {
  static constexpr auto kReciprocals = reciprocals_of_tens();
  if (places < 0 || places > kMostPlaces) return false;
  if (digits == 0) {
    out = 0;
    return true;
  }
  const Reciprocal reciprocal = kReciprocals[static_cast<size_t>(places)];
  const int zeros = __builtin_clzll(digits);
  // Both the reciprocal and the product are rounded down, so the exact quotient is less than 2 above this one.
  const auto quotient = static_cast<uint64_t>(static_cast<unsigned __int128>(digits << zeros) * reciprocal.bits >> 64);

  const int spare_bits = 10 + static_cast<int>(quotient >> 63);  // beyond a double's 53
  const uint64_t half = uint64_t{1} << (spare_bits - 1);
  const uint64_t rest = quotient & (2 * half - 1);
  if (half - rest <= 1) return false;

  const uint64_t significand = (quotient >> spare_bits) + (rest > half);
  const int exponent = 52 + spare_bits + 64 - reciprocal.shift - zeros;
  // The significand's leading bit adds the 1 that the bias of 1023 lacks here, or 2 if rounding carried.
  const uint64_t bits = (static_cast<uint64_t>(exponent + 1022) << 52) + significand;
  std::memcpy(&out, &bits, sizeof out);
  return true;
}

#else

// digits / 10^places. Where both are exact as doubles, one division rounds correctly.
inline bool divide_exactly(uint64_t digits, long places, double& out) {
  static constexpr double kTens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (places < 0 || places > 22 || digits > uint64_t{1} << 53) return false;
  out = static_cast<double>(static_cast<int64_t>(digits)) / kTens[places];
  return true;
}

#endif

}  // namespace detecteval
