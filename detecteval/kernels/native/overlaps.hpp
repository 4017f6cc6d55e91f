// Finds the objects that each predicted box overlaps. The twin is twins/overlaps.py.
#pragma once

#include <cmath>
#include <stdexcept>

#include "column.hpp"
#include "parallel.hpp"
#include "rank.hpp"

namespace detecteval {

constexpr size_t kPairsAlwaysAllowed = 10000000, kPairsPerRow = 50;

struct Pairs {
  Column<int32_t> row, object;
  Column<double> iou;
};

struct OverlapSearch {
  // Predictions in file order, and those of them that are rows.
  const int32_t *image, *label;
  const double* box;
  size_t predictions;
  const int32_t* source;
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

  void search(size_t at, int32_t row, Pairs& out) const {
    int64_t first = image_starts[image[at]], last = image_starts[image[at] + 1];
    if (label[at] >= 0) {
      // Most images hold few objects, and counting those has no branch to guess wrong.
      if (last - first <= 24) {
        int64_t lower = 0, higher = 0;
        for (int64_t i = first; i < last; ++i) lower += object_label[i] < label[at], higher += object_label[i] > label[at];
        first += lower, last -= higher;
      } else {
        const auto found = std::equal_range(object_label + first, object_label + last, label[at]);
        first = found.first - object_label, last = found.second - object_label;
      }
    }
    const double* const a = box + 4 * at;
    const double left = a[0], top = a[1], right = a[0] + a[2], bottom = a[1] + a[3];
    const double needed = least_iou > 0 ? 0.999 * least_iou * (a[2] + pixel) * (a[3] + pixel) : -HUGE_VAL;
    for (int64_t object = first; object < last; ++object) {
      // The shared area alone rules out nearly every pair, in one predictable test.
      const double* const b = object_box + 4 * object;
      const double width = std::min(right, b[0] + b[2]) - std::max(left, b[0]) + pixel;
      const double height = std::min(bottom, b[1] + b[3]) - std::max(top, b[1]) + pixel;
      if ((width + std::abs(width)) * height < 2 * needed) continue;
      const double value = iou(a, b, crowd[object]);
      if (value >= least_iou) out.row.push(row), out.object.push(static_cast<int32_t>(object)), out.iou.push(value);
    }
  }

  // Searches in file order, in which an image's predictions usually lie together, and sorts by row afterwards.
  Pairs run(size_t threads) const {
    constexpr size_t kStep = 4096;
    Column<int32_t> row_of(predictions);
    if (rows < predictions) std::fill_n(row_of.data(), predictions, -1);
    const size_t slices = std::min(threads, rows / 20000 + 1);
    parallel_for(slices, threads, [&](size_t slice, size_t) {
      for (size_t row = rows * slice / slices, end = rows * (slice + 1) / slices; row < end; ++row)
        row_of[static_cast<size_t>(source[row])] = static_cast<int32_t>(row);
    });
    std::vector<Pairs> parts((predictions + kStep - 1) / kStep);
    std::atomic<size_t> total{0};
    const size_t most = kPairsAlwaysAllowed + kPairsPerRow * rows;
    parallel_for(parts.size(), threads, [&](size_t part, size_t) {
      Pairs found;
      const size_t earlier = total, end = std::min(predictions, (part + 1) * kStep);
      for (size_t at = part * kStep; at < end && earlier + found.row.size() <= most; ++at)
        if (row_of[at] >= 0) search(at, row_of[at], found);
      if ((total += found.row.size()) > most) throw std::overflow_error("too many overlapping pairs");
      parts[part] = std::move(found);
    });
    row_of = Column<int32_t>();
    return by_row(parts);
  }

  static Pairs by_row(std::vector<Pairs>& parts) {
    Pairs all;
    for (Pairs& part : parts) {
      const Pairs taken = std::move(part);
      all.row.append(taken.row), all.object.append(taken.object), all.iou.append(taken.iou);
    }
    const size_t count = all.row.size();
    Column<uint64_t> words(count), spare;
    for (size_t i = 0; i < count; ++i) words[i] = static_cast<uint64_t>(all.row[i]) << 32 | i;
    sort_by_top_half(words.data(), count, spare);
    spare = Column<uint64_t>();
    Pairs sorted{std::move(all.row), Column<int32_t>(count), Column<double>(count)};
    for (size_t i = 0; i < count; ++i) {
      const size_t from = words[i] & 0xFFFFFFFF;
      sorted.row[i] = static_cast<int32_t>(words[i] >> 32), sorted.object[i] = all.object[from], sorted.iou[i] = all.iou[from];
    }
    return sorted;
  }
};

}  // namespace detecteval
