// Finds the objects that each predicted box overlaps. The twin is twins/overlaps.py.
#pragma once

#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "box_tree.hpp"
#include "column.hpp"
#include "parallel.hpp"
#include "vectors.hpp"

namespace detecteval {

constexpr size_t kPairsAlwaysAllowed = 10000000, kPairsPerRow = 50;

struct Pairs {
  Column<int32_t> row, object;
  Column<double> iou;
};

// What a stretch of predictions meets, in their order.
struct Met {
  Column<int32_t> object;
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
  size_t images;
  const int32_t* object_label;
  const double* object_box;
  const bool* crowd;
  double pixel, least_iou;

  // The operations and their order are those of the COCO reference, which fixes the last bit.
  DETECTEVAL_INLINE double iou(const double* a, const double* b, bool is_crowd) const {
    const double width = std::min(a[0] + a[2], b[0] + b[2]) - std::max(a[0], b[0]) + pixel;
    const double height = std::min(a[1] + a[3], b[1] + b[3]) - std::max(a[1], b[1]) + pixel;
    const double shared = width * height, own = (a[2] + pixel) * (a[3] + pixel);
    const double value = shared / (is_crowd ? own : own + (b[2] + pixel) * (b[3] + pixel) - shared);
    return std::min(width, height) > 0 ? value : 0;
  }

  using Range = std::pair<int64_t, int64_t>;  // where some objects begin and end

  // The edges of a range of objects, one array each, with room to read a whole batch past the last.
  static constexpr int64_t kBatch = 8;
  static constexpr int64_t kBits[kBatch] = {1, 2, 4, 8, 16, 32, 64, 128};
  struct Edges {
    Range held{0, 0};
    std::vector<double> left, top, right, bottom, needed;
  };
  // A little under the area that a box must share for the least IoU, whatever the other box is.
  double needed_of(const double* own) const {
    return least_iou > 0 ? 0.999 * least_iou * (own[2] + pixel) * (own[3] + pixel) : -HUGE_VAL;
  }
  void load(Edges& edges, Range range) const {
    edges.held = range;
    const auto count = static_cast<size_t>(range.second - range.first);
    if (edges.left.size() < count + kBatch)
      for (auto* side : {&edges.left, &edges.top, &edges.right, &edges.bottom, &edges.needed}) side->resize(count + kBatch);
    for (size_t i = 0, object = static_cast<size_t>(range.first); i < count; ++i, ++object) {
      const double* const b = object_box + 4 * object;
      edges.left[i] = b[0], edges.top[i] = b[1], edges.right[i] = b[0] + b[2], edges.bottom[i] = b[1] + b[3];
      edges.needed[i] = crowd[object] ? -HUGE_VAL : needed_of(b);
    }
  }

  // The objects of a prediction's image and label.
  DETECTEVAL_INLINE Range objects_to_meet(size_t at) const {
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
    return {first, last};
  }

  // Comparing all pairs is faster than asking a tree of few objects, and than making one for few rows.
  static constexpr int64_t kFewObjects = 768, kFewRows = 512;
  // An IoU of 0 is met by every pair, so no tree helps.
  bool is_crowded(int64_t objects) const { return objects > kFewObjects && least_iou > 0; }

  // A tree for each crowded range that many rows meet.
  using Trees = std::map<Range, std::optional<BoxTree>>;
  Trees trees_of(size_t threads) const {
    Trees trees;
    bool any_crowded = false;
    for (size_t i = 0; i < images; ++i) any_crowded |= is_crowded(image_starts[i + 1] - image_starts[i]);
    if (!any_crowded) return trees;
    std::map<Range, int64_t> rows_meeting;
    for (size_t row = 0; row < rows; ++row) {
      const size_t at = static_cast<size_t>(source[row]);
      if (!is_crowded(image_starts[image[at] + 1] - image_starts[image[at]])) continue;
      const Range range = objects_to_meet(at);
      if (is_crowded(range.second - range.first)) ++rows_meeting[range];
    }
    std::vector<Trees::iterator> wanted;
    for (const auto& [range, count] : rows_meeting)
      if (count > kFewRows) wanted.push_back(trees.try_emplace(range).first);
    parallel_for(wanted.size(), threads, [&](size_t index, size_t) {
      auto& [range, tree] = *wanted[index];
      tree.emplace(object_box, range.first, range.second, pixel);
    });
    return trees;
  }

  void search_tree(const BoxTree& tree, size_t at, Met& out) const {
    const double* const a = box + 4 * at;
    const auto iou_with = [&](int32_t object) { return iou(a, object_box + 4 * int64_t{object}, crowd[object]); };
    const size_t earlier = out.object.size();
    tree.visit_near(a, needed_of(a), [&](int32_t object) {
      if (iou_with(object) >= least_iou) out.object.push(object);
    });
    std::sort(out.object.data() + earlier, out.object.data() + out.object.size());
    for (size_t i = earlier; i < out.object.size(); ++i) out.iou.push(iou_with(out.object[i]));
  }

  DETECTEVAL_INLINE void search(size_t at, Edges& edges, const Trees& trees, Met& out) const {
    auto [first, last] = objects_to_meet(at);
    if (first == last) return;
    if (is_crowded(last - first)) {
      const auto tree = trees.find({first, last});
      if (tree != trees.end()) return search_tree(*tree->second, at, out);
    }
    // In a file that goes image by image, one load serves all of an image's labels.
    if (first < edges.held.first || last > edges.held.second) {
      const bool image_goes_on = at + 1 < predictions && image[at + 1] == image[at];
      const Range of_image{image_starts[image[at]], image_starts[image[at] + 1]};
      load(edges, image_goes_on && !is_crowded(of_image.second - of_image.first) ? of_image : Range{first, last});
    }
    const double* const a = box + 4 * at;
    const double left = a[0], top = a[1], right = a[0] + a[2], bottom = a[1] + a[3];
    const double needed = needed_of(a), extra = pixel;
    for (; first < last; first += kBatch) {
      // The shared area alone rules out nearly every pair, a batch at a time.
      const size_t i0 = static_cast<size_t>(first - edges.held.first);
      int64_t hopeful = 0;
#if defined(__GNUC__)
#pragma GCC unroll 1  // unrolled, it would not be vectorised
#endif
      for (size_t i = 0; i < kBatch; ++i) {
        const double l = edges.left[i0 + i], t = edges.top[i0 + i], r = edges.right[i0 + i], b = edges.bottom[i0 + i];
        const double width = (r < right ? r : right) - (l > left ? l : left) + extra;
        const double height = (b < bottom ? b : bottom) - (t > top ? t : top) + extra;
        const double theirs = edges.needed[i0 + i];
        hopeful |= -static_cast<int64_t>((width > 0 ? width : 0) * height >= (theirs > needed ? theirs : needed)) & kBits[i];
      }
      for (int64_t object = first; hopeful && object < last; ++object, hopeful >>= 1) {
        if (!(hopeful & 1)) continue;
        const double value = iou(a, object_box + 4 * object, crowd[object]);
        if (value >= least_iou) out.object.push(static_cast<int32_t>(object)), out.iou.push(value);
      }
    }
  }

  Pairs run(size_t threads) const {
    const Trees trees = trees_of(threads);
    Column<bool> wanted(predictions);
    // Where nearly all predictions are rows, searching the others too is faster than telling them apart.
    if (rows >= predictions - predictions / 8) {
      std::fill_n(wanted.data(), predictions, true);
      try {
        return search_among(wanted, trees, threads);
      } catch (const std::overflow_error&) {
        if (rows == predictions) throw;  // otherwise the others' pairs, which do not count, may be to blame
      }
    }
    std::fill_n(wanted.data(), predictions, false);
    for (size_t row = 0; row < rows; ++row) wanted[static_cast<size_t>(source[row])] = true;
    return search_among(wanted, trees, threads);
  }

  // Searches in file order, in which an image's predictions usually lie together, and gathers the rows afterwards.
  // Of the predictions that `may_meet` an object, only those that do stay marked.
  static constexpr size_t kStep = 4096;
  Pairs search_among(Column<bool>& may_meet, const Trees& trees, size_t threads) const {
    std::vector<Met> parts((predictions + kStep - 1) / kStep);
    Column<uint32_t> ends(predictions);  // where each prediction's objects end in its part
    std::vector<Edges> edges(threads);
    std::atomic<size_t> total{0};
    const size_t most = kPairsAlwaysAllowed + kPairsPerRow * rows;
    parallel_for(parts.size(), threads, [&](size_t part, size_t worker) {
      Met met;
      Edges own = std::move(edges[worker]);  // side by side, the threads would write to one line of the cache
      const size_t earlier = total, end = std::min(predictions, (part + 1) * kStep);
      with_widest_vectors([&]() DETECTEVAL_ALWAYS_INLINE {
        for (size_t at = part * kStep; at < end && earlier + met.object.size() <= most; ++at) {
          const size_t before = met.object.size();
          if (may_meet[at]) search(at, own, trees, met);
          may_meet[at] = met.object.size() > before;
          ends[at] = static_cast<uint32_t>(met.object.size());
        }
      });
      if ((total += met.object.size()) > most) throw std::overflow_error("too many overlapping pairs");
      parts[part] = std::move(met);
      edges[worker] = std::move(own);
    });
    return by_row(parts, ends, may_meet, threads);
  }

  Pairs by_row(const std::vector<Met>& parts, const Column<uint32_t>& ends, const Column<bool>& meets, size_t threads) const {
    const auto begin_of = [&](size_t at) { return at % kStep ? ends[at - 1] : 0; };
    const size_t slices = std::min(threads, rows / 20000 + 1);
    std::vector<Column<int32_t>> meeting(slices);
    std::vector<size_t> starts(slices + 1);
    parallel_for(slices, threads, [&](size_t slice, size_t) {
      meeting[slice] = rows_among(meets, rows * slice / slices, rows * (slice + 1) / slices);
      size_t count = 0;
      for (const int32_t row : meeting[slice]) {
        const auto at = static_cast<size_t>(source[row]);
        count += ends[at] - begin_of(at);
      }
      starts[slice + 1] = count;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    Pairs pairs{Column<int32_t>(starts.back()), Column<int32_t>(starts.back()), Column<double>(starts.back())};
    parallel_for(slices, threads, [&](size_t slice, size_t) {
      size_t next = starts[slice];
      for (const int32_t row : meeting[slice]) {
        const auto at = static_cast<size_t>(source[row]);
        const Met& met = parts[at / kStep];
        for (uint32_t i = begin_of(at); i < ends[at]; ++i, ++next)
          pairs.row[next] = row, pairs.object[next] = met.object[i], pairs.iou[next] = met.iou[i];
      }
    });
    return pairs;
  }

  // Every row is written and only those that are wanted are kept, since a branch here would often be guessed wrong.
  Column<int32_t> rows_among(const Column<bool>& wanted, size_t first, size_t last) const {
    Column<int32_t> kept(last - first);
    size_t count = 0;
    for (size_t row = first; row < last; ++row) {
      kept[count] = static_cast<int32_t>(row);
      count += wanted[static_cast<size_t>(source[row])];
    }
    kept.resize(count);
    return kept;
  }
};

}  // namespace detecteval
