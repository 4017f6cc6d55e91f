// Passes over a long column of codes. The twins are in twins/codes.py.
#pragma once

#include <stdexcept>

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

inline size_t checked_code(int32_t code, size_t count) {
  if (static_cast<size_t>(code) >= count) throw std::out_of_range("a code lies outside its table");
  return static_cast<size_t>(code);
}

template <class T>
Column<T> look_up(const T* table, size_t table_size, const int32_t* codes, size_t count, size_t threads) {
  Column<T> values(count);
  for_each_in_steps(count, 1 << 18, threads, [&](size_t i) { values[i] = table[checked_code(codes[i], table_size)]; });
  return values;
}

inline Column<int64_t> count_codes(const int32_t* codes, size_t count, size_t kinds) {
  Column<int64_t> counts(kinds);
  std::fill_n(counts.data(), kinds, 0);
  // Equal codes come in runs, so taking from both halves in turn keeps one sum from waiting for the last.
  const size_t half = count / 2;
  for (size_t i = 0; i < half; ++i) {
    ++counts[checked_code(codes[i], kinds)];
    ++counts[checked_code(codes[half + i], kinds)];
  }
  if (count % 2) ++counts[checked_code(codes[count - 1], kinds)];
  return counts;
}

}  // namespace detecteval
