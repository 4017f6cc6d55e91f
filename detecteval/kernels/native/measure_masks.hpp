// Checks and measures masks in COCO's compressed run-length code. The twin is twins/measure_masks.py.
#pragma once

#include <string_view>

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

struct MaskMeasures {
  Column<double> area, box;
};

// Returns the area, or -1 unless the code is well formed and its runs fill the mask exactly.
inline int64_t measure_mask(std::string_view code, int64_t height, int64_t width, double* box) {
  const int64_t pixels = height * width;
  int64_t filled = 0, area = 0, earlier[2] = {0, 0}, left = width, right = -1, top = height, bottom = -1;
  for (size_t at = 0, index = 0; at < code.size(); ++index) {
    int64_t run = 0;
    for (int shift = 0;; shift += 5) {
      if (at == code.size() || shift > 25) return -1;
      const int digit = code[at++] - 48;
      if (digit < 0 || digit > 63) return -1;
      run += int64_t{digit & 31} << shift;
      if (digit & 32) continue;
      if (digit & 16) run -= int64_t{32} << shift;
      break;
    }
    if (index > 2) run += earlier[index % 2];
    if (run < 0 || run > pixels - filled) return -1;
    earlier[index % 2] = run;
    if (index % 2 && run) {
      const auto first = static_cast<uint32_t>(filled), last = static_cast<uint32_t>(filled + run - 1);
      const auto rows = static_cast<uint32_t>(height);
      const bool wraps = first / rows != last / rows;
      left = std::min<int64_t>(left, first / rows), right = last / rows;
      top = std::min<int64_t>(top, wraps ? 0 : first % rows), bottom = std::max<int64_t>(bottom, wraps ? rows - 1 : last % rows);
      area += run;
    }
    filled += run;
  }
  if (filled != pixels) return -1;
  if (area) {
    const int64_t sides[4] = {left, top, right - left + 1, bottom - top + 1};
    std::copy(sides, sides + 4, box);
  }
  return area;
}

inline MaskMeasures measure_masks(std::string_view codes, const int64_t* bounds, const int64_t* size, size_t count, size_t threads) {
  constexpr size_t kStep = 2048;
  MaskMeasures out{Column<double>(count), Column<double>(4 * count)};
  std::fill_n(out.box.data(), 4 * count, 0.0);
  parallel_for((count + kStep - 1) / kStep, threads, [&](size_t part, size_t) {
    for (size_t i = part * kStep; i < std::min(count, (part + 1) * kStep); ++i) {
      const auto code = codes.substr(static_cast<size_t>(bounds[i]), static_cast<size_t>(bounds[i + 1] - bounds[i]));
      out.area[i] = static_cast<double>(measure_mask(code, size[2 * i], size[2 * i + 1], &out.box[4 * i]));
    }
  });
  return out;
}

}  // namespace detecteval
