// Boxes around keypoints, and how far predicted ones lie from true ones. The twins are in twins/keypoint_distances.py.
#pragma once

#include <cmath>

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

struct Keypoint {
  double x, y, visibility;

  bool is_labelled() const { return visibility > 0; }
};

inline Column<double> keypoint_boxes(const Keypoint* keypoints, size_t rows, size_t points, bool labelled_only, size_t threads) {
  Column<double> boxes(4 * rows);
  for_each_in_steps(rows, 8192, threads, [&](size_t row) {
    double left = HUGE_VAL, top = HUGE_VAL, right = -HUGE_VAL, bottom = -HUGE_VAL;
    for (size_t i = 0; i < points; ++i) {
      const Keypoint& point = keypoints[row * points + i];
      if (labelled_only && !point.is_labelled()) continue;
      left = std::min(left, point.x), right = std::max(right, point.x);
      top = std::min(top, point.y), bottom = std::max(bottom, point.y);
    }
    if (left > right) left = right = top = bottom = 0;
    const double box[4] = {left, top, right - left, bottom - top};
    std::copy(box, box + 4, &boxes[4 * row]);
  });
  return boxes;
}

struct KeypointErrors {
  const Keypoint *keypoints, *true_keypoints;
  size_t points;
  const double *true_box, *true_area, *variances;
  const int32_t *predicted, *objects;

  static double outside_tripled(double position, double corner, double side) {
    // Each end of the tripled side is moved to the position if that lies within, which needs no branch.
    return (std::max(corner - side, position) - position) + (position - std::min(corner + side * 2, position));
  }

  // The operations and their order are those of the COCO reference.
  void of_pair(size_t pair, double* errors) const {
    const auto object = static_cast<size_t>(objects[pair]);
    const Keypoint* const own = keypoints + static_cast<size_t>(predicted[pair]) * points;
    const Keypoint* const truth = true_keypoints + object * points;
    const double* const box = true_box + 4 * object;
    const bool has_labels = std::any_of(truth, truth + points, [](const Keypoint& point) { return point.is_labelled(); });
    const auto squared = [](double across, double down) { return across * across + down * down; };
    if (has_labels) {
      for (size_t i = 0; i < points; ++i) errors[i] = squared(own[i].x - truth[i].x, own[i].y - truth[i].y);
    } else {
      for (size_t i = 0; i < points; ++i)
        errors[i] = squared(outside_tripled(own[i].x, box[0], box[2]), outside_tripled(own[i].y, box[1], box[3]));
    }
    const double area = true_area[object];
    for (size_t i = 0; i < points; ++i) errors[i] = errors[i] / variances[i] / area / 2;
  }

  // The pairs' rows lie far apart, so waiting for memory would take longer than the arithmetic.
  static constexpr size_t kAhead = 4;
  static void prefetch([[maybe_unused]] const Keypoint* row, [[maybe_unused]] size_t count) {
#if defined(__GNUC__)
    for (size_t i = 0; i < count; i += 2) __builtin_prefetch(row + i);
#endif
  }

  Column<double> run(size_t pairs) const {
    Column<double> errors(pairs * points);
    for (size_t pair = 0; pair < pairs; ++pair) {
      if (pair + kAhead < pairs) {
        prefetch(keypoints + static_cast<size_t>(predicted[pair + kAhead]) * points, points);
        prefetch(true_keypoints + static_cast<size_t>(objects[pair + kAhead]) * points, points);
      }
      of_pair(pair, &errors[pair * points]);
    }
    return errors;
  }
};

}  // namespace detecteval
