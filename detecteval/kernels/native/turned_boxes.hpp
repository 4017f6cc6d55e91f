// From turned rectangles to their corners, areas and upright boxes. The twin is twins/turned_boxes.py.
#pragma once

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

struct TurnedBoxes {
  Column<double> corners, area, box;

  void place(size_t row, size_t axis, double centre, double along, double across) {
    const double first = centre - (along + across) / 2, second = first + along;
    const double third = second + across, fourth = first + across;
    double* const out = corners.data() + 8 * row + axis;
    out[0] = first, out[2] = second, out[4] = third, out[6] = fourth;
    const double low = std::min(std::min(first, second), std::min(third, fourth));
    const double high = std::max(std::max(first, second), std::max(third, fourth));
    box[4 * row + axis] = low, box[4 * row + axis + 2] = high - low;
  }
};

inline TurnedBoxes turn_boxes(const double* rows, const double* cosine, const double* sine, size_t count, size_t threads) {
  constexpr size_t kStep = 32768;
  TurnedBoxes out{Column<double>(8 * count), Column<double>(count), Column<double>(4 * count)};
  parallel_for((count + kStep - 1) / kStep, threads, [&](size_t part, size_t) {
    for (size_t i = part * kStep, end = std::min(count, i + kStep); i < end; ++i) {
      const double* const row = rows + 5 * i;
      const double width = row[2], height = row[3];
      out.place(i, 0, row[0], width * cosine[i], -height * sine[i]);
      out.place(i, 1, row[1], width * sine[i], height * cosine[i]);
      out.area[i] = width * height;
    }
  });
  return out;
}

}  // namespace detecteval
