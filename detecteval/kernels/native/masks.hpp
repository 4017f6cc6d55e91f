// Checks, measures and intersects masks in COCO's compressed run-length code. The twins are in twins/masks.py.
#pragma once

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

// The runs of one mask: background and object in turn, down the columns.
class Runs {
 public:
  Runs(const uint8_t* codes, const int64_t* span) : at_(codes + span[0]), end_(codes + span[1]) {}

  bool ended() const { return at_ == end_; }
  // Negative where the code is damaged.
  int64_t next() {
    int64_t run = 0;
    for (int shift = 0;; shift += 5) {
      if (ended() || shift > 25) return -1;
      const int digit = *at_++ - 48;
      if (digit < 0 || digit > 63) return -1;
      run += int64_t{digit & 31} << shift;
      if (digit & 32) continue;
      run -= int64_t{digit & 16} << (shift + 1);
      break;
    }
    if (count_++ > 2) run += before_last_;
    before_last_ = std::exchange(last_, run);
    return run;
  }

 private:
  const uint8_t *at_, *end_;
  int64_t count_ = 0, last_ = 0, before_last_ = 0;
};

// Returns the area, or -1 unless the code is well formed and its runs fill the mask exactly.
inline int64_t measure_mask(Runs runs, int64_t height, int64_t width, double* box) {
  int64_t unfilled = height * width, area = 0, x = 0, y = 0, left = width, right = -1, top = height, bottom = -1;
  for (bool inside = false; !runs.ended(); inside = !inside) {
    const int64_t run = runs.next();
    if (run < 0 || (unfilled -= run) < 0) return -1;
    const bool drawn = inside && run, wraps = y + run > height;
    if (drawn) {
      left = std::min(left, x), top = std::min(top, wraps ? 0 : y), bottom = std::max(bottom, wraps ? height - 1 : y + run - 1);
      area += run;
    }
    // Most runs end in the same column or the next, which spares a division.
    if ((y += run) >= height) ++x, y -= height;
    if (y >= height) x += y / height, y %= height;
    if (drawn) right = x - (y == 0);
  }
  if (unfilled) return -1;
  if (area) {
    const int64_t sides[4] = {left, top, right - left + 1, bottom - top + 1};
    std::copy(sides, sides + 4, box);
  }
  return area;
}

// Of two checked masks of one size.
inline double iou_of_masks(Runs found, Runs truth, bool crowd) {
  int64_t own = 0, other = 0, shared = 0, begin = 0, end = 0, true_begin = 0, true_end = 0;
  const auto advance = [](Runs& runs, int64_t& from, int64_t& to, int64_t& area) {
    if (runs.ended()) return false;
    from = to + runs.next();
    to = from + (runs.ended() ? 0 : runs.next());
    area += to - from;
    return true;
  };
  while (end <= true_end ? advance(found, begin, end, own) : advance(truth, true_begin, true_end, other))
    shared += std::max<int64_t>(std::min(end, true_end) - std::max(begin, true_begin), 0);
  while (advance(truth, true_begin, true_end, other)) continue;
  return shared ? static_cast<double>(shared) / static_cast<double>(crowd ? own : own + other - shared) : 0;
}

constexpr size_t kMasksAtOnce = 512;

struct MaskMeasures {
  Column<double> area, box;
};

inline MaskMeasures measure_masks(const uint8_t* codes, const int64_t* span, const int64_t* size, size_t count, size_t threads) {
  MaskMeasures out{Column<double>(count), Column<double>(4 * count)};
  for_each_in_steps(count, kMasksAtOnce, threads, [&](size_t i) {
    std::fill_n(&out.box[4 * i], 4, 0.0);
    out.area[i] = static_cast<double>(measure_mask({codes, span + 2 * i}, size[2 * i], size[2 * i + 1], &out.box[4 * i]));
  });
  return out;
}

inline Column<double> mask_iou(const uint8_t* codes, const int64_t* span, const uint8_t* true_codes, const int64_t* true_span,
                               const bool* crowd, size_t count, size_t threads) {
  Column<double> iou(count);
  for_each_in_steps(count, kMasksAtOnce, threads, [&](size_t i) {
    iou[i] = iou_of_masks({codes, span + 2 * i}, {true_codes, true_span + 2 * i}, crowd[i]);
  });
  return iou;
}

}  // namespace detecteval
