// Writes long tables as text. The twin is twins/join_rows.py.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>

// A library that cannot write doubles leaves this kernel to its twin.
#if defined(__cpp_lib_to_chars)
namespace detecteval {

struct RowJoiner {
  const double* cells;  // [column, row]
  const uint8_t* kinds;
  const uint8_t* texts;
  const int64_t* text_starts;
  size_t columns, rows;

  enum Kind { kFloat, kWhole, kText };
  static constexpr size_t kLongestNumber = 32;

  // As Python's repr does.
  static void add_float(std::string& out, double value) {
    if (std::isnan(value)) return;
    char digits[kLongestNumber];
    const double size = std::abs(value);
    const bool is_fixed = size == 0 || (1e-4 <= size && size < 1e16);
    const auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
    char* const end = std::to_chars(digits, digits + kLongestNumber, value, format).ptr;
    out.append(digits, end);
    if (is_fixed && std::find(digits, end, '.') == end) out += ".0";
  }

  void add_cell(std::string& out, size_t column, size_t row) const {
    const double cell = cells[column * rows + row];
    if (kinds[column] == kFloat) return add_float(out, cell);
    const auto whole = static_cast<int64_t>(cell);
    if (kinds[column] == kWhole) out += std::to_string(whole);
    else out.append(reinterpret_cast<const char*>(texts) + text_starts[whole], text_starts[whole + 1] - text_starts[whole]);
  }

  std::string run() const {
    std::string out;
    out.reserve(rows * columns * kLongestNumber / 2);
    for (size_t row = 0; row < rows; ++row)
      for (size_t column = 0; column < columns; ++column) {
        add_cell(out, column, row);
        out += column + 1 < columns ? "," : "\r\n";
      }
    return out;
  }
};

}  // namespace detecteval
#endif
