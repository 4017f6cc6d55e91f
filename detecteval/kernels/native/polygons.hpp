// Draws polygons as masks in COCO's compressed code, with the pixels that pycocotools gives them.
// The twin is twins/polygons.py.
//
// An outline is traced on a grid that is five times as fine as the pixels. Wherever it passes the middle of a column of
// pixels, the mask switches on or off from there down.
#pragma once

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

class PolygonPainter {
 public:
  void start_mask(int64_t height, int64_t width) {
    height_ = height, width_ = width;
    stretches_.clear();
  }

  // `numbers` are x, y, x, y, ..., to be multiplied by the scales. The mask is the union of its polygons.
  void add_polygon(const double* numbers, size_t corners, double x_scale, double y_scale) {
    const auto corner = [&](size_t i) {
      return Point{nearest(kFine * (numbers[2 * i] * x_scale)), nearest(kFine * (numbers[2 * i + 1] * y_scale))};
    };
    switches_.clear();
    for (size_t i = 0; i < corners; ++i) trace(corner(i), corner((i + 1) % corners));
    std::sort(switches_.begin(), switches_.end());
    switches_.push_back(height_ * width_);
    for (size_t i = 0; i + 1 < switches_.size(); i += 2)
      if (switches_[i] < switches_[i + 1]) stretches_.emplace_back(switches_[i], switches_[i + 1]);
  }

  void write_mask(Column<uint8_t>& codes) {
    if (!std::is_sorted(stretches_.begin(), stretches_.end())) std::sort(stretches_.begin(), stretches_.end());
    RunWriter runs{codes};
    int64_t written = 0;
    for (size_t i = 0; i < stretches_.size();) {
      auto [begin, end] = stretches_[i];
      while (++i < stretches_.size() && stretches_[i].first <= end) end = std::max(end, stretches_[i].second);
      runs.add(begin - written);
      runs.add(end - begin);
      written = end;
    }
    if (written < height_ * width_) runs.add(height_ * width_ - written);
  }

 private:
  static constexpr int64_t kFine = 5, kMiddle = 2;  // a pixel's middle lies between its third and fourth fine step
  struct Point {
    int64_t x, y;
  };

  // The inverse of `Runs` in masks.hpp.
  struct RunWriter {
    Column<uint8_t>& codes;
    int64_t count = 0, last = 0, before_last = 0;

    void add(int64_t run) {
      int64_t rest = count++ > 2 ? run - before_last : run;
      before_last = std::exchange(last, run);
      for (; rest < -16 || rest > 15; rest = (rest - (rest & 31)) / 32) codes.push(static_cast<uint8_t>(48 + 32 + (rest & 31)));
      codes.push(static_cast<uint8_t>(48 + (rest & 31)));
    }
  };

  // Negative numbers are cut towards 0, as the reference cuts them.
  static int64_t nearest(double value) { return static_cast<int64_t>(value + 0.5); }

  void trace(Point from, Point to) {
    if (from.x == to.x) return;
    std::abs(to.x - from.x) >= std::abs(to.y - from.y) ? trace_shallow(from, to) : trace_steep(from, to);
  }

  void trace_shallow(Point left, Point right) {
    if (left.x > right.x) std::swap(left, right);
    const double slope = static_cast<double>(right.y - left.y) / static_cast<double>(right.x - left.x);
    const auto y_at = [&](int64_t x) { return nearest(static_cast<double>(left.y) + slope * static_cast<double>(x - left.x)); };
    for (int64_t column = pixels_before(left.x), end = std::min(pixels_before(right.x), width_); column < end; ++column) {
      const int64_t x = kFine * column + kMiddle;
      add_switch(column, std::min(y_at(x), y_at(x + 1)));
    }
  }

  void trace_steep(Point top, Point bottom) {
    if (top.y > bottom.y) std::swap(top, bottom);
    const double slope = static_cast<double>(bottom.x - top.x) / static_cast<double>(bottom.y - top.y);
    const auto x_at = [&](int64_t y) { return nearest(static_cast<double>(top.x) + slope * static_cast<double>(y - top.y)); };
    int64_t x = x_at(top.y);
    for (int64_t y = top.y; y < bottom.y; ++y) {
      const int64_t last_x = std::exchange(x, x_at(y + 1)), left = std::min(x, last_x);
      if ((x != last_x) & (left % kFine == kMiddle) && left / kFine < width_) add_switch(left / kFine, y);
    }
  }

  // How many pixels have their middle before this step of the fine grid.
  static int64_t pixels_before(int64_t fine) { return std::max<int64_t>(fine + kMiddle, 0) / kFine; }

  void add_switch(int64_t column, int64_t fine_y) {
    switches_.push_back(column * height_ + std::min(pixels_before(fine_y), height_));
  }

  int64_t height_ = 0, width_ = 0;
  std::vector<int64_t> switches_;                       // places, counted down the columns
  std::vector<std::pair<int64_t, int64_t>> stretches_;  // of set pixels; those of different polygons may overlap
};

struct DrawnMasks {
  Column<uint8_t> codes;
  Column<int64_t> code_length;
};

struct PolygonDrawing {
  const double* numbers;
  const int64_t *polygon_span, *row_span, *size;
  size_t rows;
  bool fractions;

  void draw(size_t row, PolygonPainter& painter, Column<uint8_t>& codes) const {
    const int64_t height = size[2 * row], width = size[2 * row + 1];
    const double x_scale = fractions ? static_cast<double>(width) : 1, y_scale = fractions ? static_cast<double>(height) : 1;
    painter.start_mask(height, width);
    for (int64_t polygon = row_span[2 * row]; polygon < row_span[2 * row + 1]; ++polygon) {
      const int64_t begin = polygon_span[2 * polygon], end = polygon_span[2 * polygon + 1];
      painter.add_polygon(numbers + begin, static_cast<size_t>(end - begin) / 2, x_scale, y_scale);
    }
    painter.write_mask(codes);
  }

  DrawnMasks run(size_t threads) const {
    constexpr size_t kStep = 256;
    DrawnMasks out{{}, Column<int64_t>(rows)};
    std::vector<Column<uint8_t>> parts((rows + kStep - 1) / kStep);
    parallel_for(parts.size(), threads, [&](size_t part, size_t) {
      PolygonPainter painter;
      Column<uint8_t> codes;
      for (size_t row = part * kStep; row < std::min(rows, (part + 1) * kStep); ++row) {
        const size_t before = codes.size();
        draw(row, painter, codes);
        out.code_length[row] = static_cast<int64_t>(codes.size() - before);
      }
      parts[part] = std::move(codes);
    });
    for (Column<uint8_t>& part : parts) out.codes.append(Column<uint8_t>(std::move(part)));
    return out;
  }
};

}  // namespace detecteval
