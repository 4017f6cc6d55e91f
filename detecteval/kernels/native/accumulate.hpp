// Turns outcomes into precision envelopes, one per class and IoU threshold. The twin is twins/accumulate.py.
#pragma once

#include "assign.hpp"

namespace detecteval {

// Sorted predictions and their outcomes in one size range.
struct Outcomes {
  const int64_t* starts;
  size_t classes;
  const bool *within_cap, *counts;  // per row; `counts`: it is false unless `paired` says otherwise
  const int32_t* paired;
  const uint8_t* outcome;
  size_t pairs, levels;

  std::pair<size_t, size_t> pairs_of(size_t k) const {
    const auto at = [&](int64_t row) { return static_cast<size_t>(std::lower_bound(paired, paired + pairs, row) - paired); };
    return {at(starts[k]), at(starts[k + 1])};
  }
};

struct Envelopes {
  Column<double> sampled, area;
  Column<int64_t> found, called;
};

struct Accumulator {
  Outcomes in;
  const int64_t* objects;
  const double* recalls;  // rising
  size_t samples;
  double epsilon;

  void accumulate_class(size_t k, Envelopes& out) const {
    // Rows that overlap nothing are false at every threshold, so one running count serves all.
    struct Pair {
      const uint8_t* outcomes;
      int64_t unpaired_before;
    };
    const auto [first, last] = in.pairs_of(k);
    Column<Pair> pairs(last - first + 1);
    size_t usable = 0;
    int64_t row = in.starts[k], unpaired = 0;
    for (size_t pair = first; pair <= last; ++pair, ++row) {
      for (const int64_t stop = pair < last ? in.paired[pair] : in.starts[k + 1]; row < stop; ++row)
        unpaired += in.counts[row];
      pairs[usable] = {in.outcome + pair * in.levels, unpaired};
      usable += pair < last && in.within_cap[row];
    }

    // The fewest hits whose recall reaches each sample; a recall of 0 takes the first hit's envelope.
    const double total = static_cast<double>(objects[k]);
    std::vector<size_t> needed(samples);
    for (size_t sample = 0, hits = 1; sample < samples; needed[sample++] = hits)
      while (static_cast<double>(hits) <= total && static_cast<double>(hits) / total < recalls[sample]) ++hits;

    Column<int64_t> called_at(pairs.size());
    std::vector<double> precision(usable);
    for (size_t level = 0; level < in.levels; ++level) {
      // Every pair is written and only hits are kept, since a branch here would often be guessed wrong.
      size_t hits = 0;
      int64_t judged = 0;
      for (size_t pair = 0; pair < usable; ++pair) {
        const uint8_t outcome = pairs[pair].outcomes[level];
        judged += outcome != kIgnored;
        called_at[hits] = judged + pairs[pair].unpaired_before;
        hits += outcome == kHit;
      }
      double highest = 0, area = 0;
      for (auto hit = static_cast<int64_t>(hits); hit > 0; --hit) {
        const auto at = static_cast<size_t>(hit - 1);
        highest = std::max(highest, static_cast<double>(hit) / (static_cast<double>(called_at[at]) + epsilon));
        area += precision[at] = highest;
      }
      const size_t cell = k * in.levels + level;
      for (size_t sample = 0; sample < samples; ++sample)
        out.sampled[cell * samples + sample] = needed[sample] <= hits ? precision[needed[sample] - 1] : 0;
      out.area[cell] = area / std::max(total, 1.0);
      out.found[cell] = static_cast<int64_t>(hits);
      out.called[cell] = judged + unpaired;
    }
  }

  Envelopes run(size_t threads) const {
    const size_t cells = in.classes * in.levels;
    Envelopes out{Column<double>(cells * samples), Column<double>(cells), Column<int64_t>(cells), Column<int64_t>(cells)};
    parallel_for(in.classes, in.pairs > 2000 ? threads : 1, [&](size_t k, size_t) { accumulate_class(k, out); });
    return out;
  }
};

}  // namespace detecteval
