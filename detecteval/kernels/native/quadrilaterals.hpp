// The IoU of quadrilaterals. The twin, twins/quadrilaterals.py, explains the sum and fixes the order of its operations.
#pragma once

#include <array>
#include <cmath>

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

struct QuadrilateralPairs {
  const double *corners, *area, *true_corners, *true_area;
  const bool* crowd;
  const int32_t *predicted, *objects;
  size_t pairs;
  double least;

  Column<double> run(size_t threads) const {
    constexpr size_t kStep = 4096;
    Column<double> out(pairs);
    parallel_for((pairs + kStep - 1) / kStep, threads, [&](size_t part, size_t) {
      for (size_t i = part * kStep, end = std::min(pairs, i + kStep); i < end; ++i) out[i] = iou(predicted[i], objects[i]);
    });
    return out;
  }

 private:
  static constexpr double kDecimals = 1e12, kNearly = 0.999;

  struct Edge {
    double start_x, start_y, end_x, end_y;
    double height_at(double x) const { return start_y + (x - start_x) / (end_x - start_x) * (end_y - start_y); }
  };

  double iou(int64_t row, int64_t object) const {
    const double own = area[row], theirs = true_area[object];
    if (!(ratio(std::min(own, theirs), own, theirs, crowd[object]) >= kNearly * least)) return 0;
    const double *const a = corners + 8 * row, *const b = true_corners + 8 * object;
    if (is_upright(a) && is_upright(b)) return ratio(shared_by_boxes(a, b), own, theirs, crowd[object]);
    const double turned = ratio(shared(a, b), enclosed_area(a), enclosed_area(b), crowd[object]);
    return std::rint(std::min(turned, 1.0) * kDecimals) / kDecimals;
  }

  static double enclosed_area(const double* c) {
    return std::abs((c[4] - c[0]) * (c[7] - c[3]) - (c[5] - c[1]) * (c[6] - c[2])) / 2;
  }

  static double ratio(double common, double own, double theirs, bool is_crowd) {
    const double whole = is_crowd ? own : own + theirs - common;
    return common > 0 && own > 0 && theirs > 0 && whole > 0 ? common / whole : 0;
  }

  static bool is_upright(const double* c) {
    const bool starts_level = c[1] == c[3] && c[2] == c[4] && c[5] == c[7] && c[6] == c[0];
    return starts_level || (c[0] == c[2] && c[3] == c[5] && c[4] == c[6] && c[7] == c[1]);
  }

  static double shared_by_boxes(const double* a, const double* b) {
    const auto side = [&](size_t axis) {
      const double low = std::max(std::min(a[axis], a[axis + 4]), std::min(b[axis], b[axis + 4]));
      const double high = std::min(std::max(a[axis], a[axis + 4]), std::max(b[axis], b[axis + 4]));
      return std::max(high - low, 0.0);
    };
    return side(0) * side(1);
  }

  static std::array<Edge, 4> edges_of(const double* c, const double* origin) {
    std::array<Edge, 4> edges;
    for (size_t i = 0; i < 4; ++i) {
      const double *const start = c + 2 * i, *const end = c + 2 * ((i + 1) % 4);
      edges[i] = {start[0] - origin[0], start[1] - origin[1], end[0] - origin[0], end[1] - origin[1]};
    }
    return edges;
  }

  static double shared(const double* a, const double* b) {
    const auto other_edges = edges_of(b, a);
    double total = 0;
    for (const Edge& edge : edges_of(a, a))
      for (const Edge& other : other_edges) total += signed_area_between(edge, other);
    return std::abs(total) / 2;
  }

  static double signed_area_between(const Edge& edge, const Edge& other) {
    const double left = std::max(std::min(edge.start_x, edge.end_x), std::min(other.start_x, other.end_x));
    const double right = std::min(std::max(edge.start_x, edge.end_x), std::max(other.start_x, other.end_x));
    if (!(left < right)) return 0;
    const double left_gap = edge.height_at(left) - other.height_at(left);
    const double right_gap = edge.height_at(right) - other.height_at(right);
    const double both = std::abs(left_gap) + std::abs(right_gap);
    const double twice_mean_gap = left_gap * right_gap < 0 ? (left_gap * left_gap + right_gap * right_gap) / both : both;
    const double between = (right - left) * twice_mean_gap / 2;
    return (edge.start_x < edge.end_x) == (other.start_x < other.end_x) ? between : -between;
  }
};

}  // namespace detecteval
