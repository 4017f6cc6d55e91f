// Finds the objects that each predicted box overlaps. The twin is twins/overlaps.py.
#pragma once

#include <stdexcept>

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

constexpr size_t kPairsAlwaysAllowed = 10000000, kPairsPerRow = 50;

struct Pairs {
  Column<int32_t> row, object;
  Column<double> iou;
};

struct OverlapSearch {
  // Predictions, by row; `source` leads to a row's box.
  const int32_t *image, *label, *source;
  const double* box;
  size_t rows;
  // Objects, sorted by image and then by label.
  const int64_t* image_starts;
  const int32_t* object_label;
  const double* object_box;
  const bool* crowd;
  double pixel, least_iou;

  // The operations and their order are those of the COCO reference, which fixes the last bit.
  double iou(const double* a, const double* b, bool is_crowd) const {
    const double width = std::min(a[0] + a[2], b[0] + b[2]) - std::max(a[0], b[0]) + pixel;
    const double height = std::min(a[1] + a[3], b[1] + b[3]) - std::max(a[1], b[1]) + pixel;
    if (std::min(width, height) <= 0) return 0;
    const double shared = width * height, own = (a[2] + pixel) * (a[3] + pixel);
    return shared / (is_crowd ? own : own + (b[2] + pixel) * (b[3] + pixel) - shared);
  }

  void search(size_t row, Pairs& out) const {
    const int32_t *first = object_label + image_starts[image[row]], *last = object_label + image_starts[image[row] + 1];
    if (label[row] >= 0) std::tie(first, last) = std::equal_range(first, last, label[row]);
    const double* const own = box + 4 * static_cast<size_t>(source[row]);
    for (auto object = first - object_label; object < last - object_label; ++object) {
      const double value = iou(own, object_box + 4 * object, crowd[object]);
      if (value >= least_iou) {
        out.row.push(static_cast<int32_t>(row));
        out.object.push(static_cast<int32_t>(object));
        out.iou.push(value);
      }
    }
  }

  Pairs run(size_t threads) const {
    constexpr size_t kStep = 4096, kAhead = 12;
    std::vector<Pairs> parts((rows + kStep - 1) / kStep);
    std::atomic<size_t> total{0};
    const size_t most = kPairsAlwaysAllowed + kPairsPerRow * rows;
    parallel_for(parts.size(), threads, [&](size_t part, size_t) {
      Pairs found;
      for (size_t row = part * kStep; row < std::min(rows, (part + 1) * kStep); ++row) {
#if defined(__GNUC__)
        if (row + kAhead < rows) __builtin_prefetch(box + 4 * static_cast<size_t>(source[row + kAhead]));
#endif
        search(row, found);
        if (found.row.size() + total.load(std::memory_order_relaxed) > most) break;
      }
      if ((total += found.row.size()) > most) throw std::overflow_error("too many overlapping pairs");
      parts[part] = std::move(found);
    });
    Pairs all;
    for (const Pairs& part : parts) all.row.append(part.row), all.object.append(part.object), all.iou.append(part.iou);
    return all;
  }
};

}  // namespace detecteval
