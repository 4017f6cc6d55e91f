// Gives objects to predictions, best score first, at every IoU threshold and size range.
// The twin is twins/assign.py.
#pragma once

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

enum Outcome : uint8_t { kFalse = 0, kHit = 1, kIgnored = 2 };

struct Assignment {
  Column<int32_t> rows, partner;
  Column<uint8_t> outcome;
};

struct Assigner {
  // Candidate pairs, sorted by row.
  const int32_t *row, *object;
  const double* iou;
  size_t pairs;
  const uint8_t* excused;  // per row; bit a: unmatched, it is ignored in size range a
  const uint8_t* ignored;  // per object; bit a: it does not count in size range a
  const bool* reusable;
  size_t objects;
  const double* thresholds;  // rising
  size_t levels, ranges;
  bool second_choice;

  // COCO: the closest free object, a counted one before any ignored one; the last of equals.
  int32_t closest_free(size_t first, size_t last, size_t range, size_t level, const uint8_t* taken) const {
    int32_t best[2] = {-1, -1};
    double closest[2] = {thresholds[level], thresholds[level]};
    for (size_t pair = first; pair < last; ++pair) {
      const int32_t candidate = object[pair];
      const int kind = ignored[candidate] >> range & 1;
      if (iou[pair] >= closest[kind] && !taken[static_cast<size_t>(candidate) * levels + level])
        closest[kind] = iou[pair], best[kind] = candidate;
    }
    return best[0] >= 0 ? best[0] : best[1];
  }

  void assign_range(size_t range, const Column<size_t>& bounds, Assignment& out) const {
    const size_t count = out.rows.size(), steps = levels;
    std::vector<uint8_t> taken(objects * steps);
    for (size_t i = 0; i < count; ++i) {
      const size_t first = bounds[i], last = bounds[i + 1];
#if defined(__GNUC__)
      if (last + 8 < pairs) __builtin_prefetch(&taken[static_cast<size_t>(object[last + 8]) * steps], 1);
#endif
      const size_t top = static_cast<size_t>(std::max_element(iou + first, iou + last) - iou);
      const uint8_t unmatched = excused[out.rows[i]] >> range & 1 ? kIgnored : kFalse;
      uint8_t* const outcome = &out.outcome[(range * count + i) * steps];
      const auto outcome_of = [&](int32_t partner) -> uint8_t { return ignored[partner] >> range & 1 ? kIgnored : kHit; };

      if (second_choice && last - first > 1) {
        for (size_t level = 0; level < steps; ++level) {
          const int32_t partner = iou[top] >= thresholds[level] ? closest_free(first, last, range, level, taken.data()) : -1;
          if (partner >= 0) taken[static_cast<size_t>(partner) * steps + level] = !reusable[partner];
          outcome[level] = partner < 0 ? unmatched : outcome_of(partner);
          if (range == 0 && level == 0) out.partner[i] = partner;
        }
        continue;
      }
      // One candidate, as most rows have. Arithmetic in place of branches, which would be guessed wrong half the time.
      const int32_t only = object[top];
      const double overlap = iou[top];
      uint8_t* const its = &taken[static_cast<size_t>(only) * steps];
      const uint8_t keeps = !reusable[only], change = outcome_of(only) ^ unmatched;
      if (range == 0) out.partner[i] = overlap >= thresholds[0] && !its[0] ? only : -1;
      for (size_t level = 0; level < steps; ++level) {
        const uint8_t gets = (overlap >= thresholds[level]) & (its[level] ^ 1);
        its[level] |= gets & keeps;
        outcome[level] = unmatched ^ (change * gets);
      }
    }
  }

  Assignment run(size_t threads) const {
    Assignment out;
    Column<size_t> bounds;
    for (size_t pair = 0; pair < pairs; ++pair)
      if (pair == 0 || row[pair] != row[pair - 1]) out.rows.push(row[pair]), bounds.push(pair);
    bounds.push(pairs);
    out.outcome.resize(ranges * out.rows.size() * levels);
    out.partner.resize(out.rows.size());
    parallel_for(ranges, pairs > 2000 ? threads : 1, [&](size_t range, size_t) { assign_range(range, bounds, out); });
    return out;
  }
};

}  // namespace detecteval
