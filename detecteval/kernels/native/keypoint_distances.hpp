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
    return std::max(0.0, corner - side - position) + std::max(0.0, position - (corner + side * 2));
  }

  // The operations and their order are those of the COCO reference.
  void of_pair(size_t pair, double* errors) const {
    const auto object = static_cast<size_t>(objects[pair]);
    const Keypoint* const own = keypoints + static_cast<size_t>(predicted[pair]) * points;
    const Keypoint* const truth = true_keypoints + object * points;
    const double* const box = true_box + 4 * object;
    const bool has_labels = std::any_of(truth, truth + points, [](const Keypoint& point) { return point.is_labelled(); });
    for (size_t i = 0; i < points; ++i) {
      const double across = has_labels ? own[i].x - truth[i].x : outside_tripled(own[i].x, box[0], box[2]);
      const double down = has_labels ? own[i].y - truth[i].y : outside_tripled(own[i].y, box[1], box[3]);
      errors[i] = (across * across + down * down) / variances[i] / true_area[object] / 2;
    }
  }

  Column<double> run(size_t pairs) const {
    Column<double> errors(pairs * points);
    for (size_t pair = 0; pair < pairs; ++pair) of_pair(pair, &errors[pair * points]);
    return errors;
  }
};

}  // namespace detecteval
