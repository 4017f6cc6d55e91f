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
    const auto [first, last] = in.pairs_of(k);
    std::vector<int64_t> unpaired_before(last - first + 1);
    int64_t row = in.starts[k], unpaired = 0;
    for (size_t pair = first; pair <= last; ++pair, ++row) {
      for (const int64_t stop = pair < last ? in.paired[pair] : in.starts[k + 1]; row < stop; ++row)
        unpaired += in.counts[row];
      unpaired_before[pair - first] = unpaired;
    }

    // The fewest hits whose recall reaches each sample; a recall of 0 takes the first hit's envelope.
    const double total = static_cast<double>(objects[k]);
    std::vector<size_t> needed(samples);
    for (size_t sample = 0, hits = 1; sample < samples; needed[sample++] = hits)
      while (static_cast<double>(hits) <= total && static_cast<double>(hits) / total < recalls[sample]) ++hits;

    std::vector<double> precision;
    for (size_t level = 0; level < in.levels; ++level) {
      precision.clear();
      int64_t judged = 0;
      for (size_t pair = first; pair < last; ++pair) {
        if (!in.within_cap[in.paired[pair]]) continue;
        const uint8_t outcome = in.outcome[pair * in.levels + level];
        judged += outcome != kIgnored;
        if (outcome == kHit)
          precision.push_back(static_cast<double>(precision.size() + 1) /
                              (static_cast<double>(judged + unpaired_before[pair - first]) + epsilon));
      }
      double highest = 0, area = 0;
      for (size_t hit = precision.size(); hit--;) area += precision[hit] = highest = std::max(highest, precision[hit]);
      const size_t cell = k * in.levels + level;
      for (size_t sample = 0; sample < samples; ++sample)
        out.sampled[cell * samples + sample] = needed[sample] <= precision.size() ? precision[needed[sample] - 1] : 0;
      out.area[cell] = area / std::max(total, 1.0);
      out.found[cell] = static_cast<int64_t>(precision.size());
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
