// Sweeps ranked cases under many weightings of their clusters at once. The twin is twins/resample_sweep.py.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "column.hpp"
#include "parallel.hpp"
#include "vectors.hpp"

namespace detecteval {

struct SweepResampler {
  const int64_t* starts;
  size_t blocks, scored_blocks;
  const bool* positive;
  const int32_t* cluster;
  const uint8_t* weights;  // [cluster, resample]
  const double* budgets;   // [rate, resample]
  size_t resamples, rates;
  bool linear;

  static constexpr size_t kLanes = 256;  // each is one resample
  enum Total { kPositives, kNegatives, kScoredPositives, kPairsLost, kPrecision, kFound };

  struct Counts {
    int32_t tp[kLanes] = {}, fp[kLanes] = {};
    int32_t gain[kLanes], fp_above[kLanes];  // of the present block
  };

  DETECTEVAL_INLINE static void add(int32_t* __restrict sums, const uint8_t* __restrict weight, size_t lanes) {
    for (size_t i = 0; i < lanes; ++i) sums[i] += weight[i];
  }

  DETECTEVAL_INLINE void add_found(const Counts& at, const double* __restrict budget, double* __restrict found, size_t lanes) const {
    if (!linear) {
      for (size_t i = 0; i < lanes; ++i) found[i] += at.gain[i] * (at.fp[i] <= budget[i] ? 1.0 : 0.0);
      return;
    }
    for (size_t i = 0; i < lanes; ++i) {
      const double tied = std::max(at.fp[i] - at.fp_above[i], 1), spare = std::max(budget[i] - at.fp_above[i], 0.0);
      found[i] += at.gain[i] * (at.fp[i] <= budget[i] ? 1.0 : spare / tied);
    }
  }

  // The budgets of one rate, over some lanes. Until one of them is exceeded, the hits found are simply all hits.
  struct Reach {
    double least, most;
    bool is_exceeded = false;
  };

  std::vector<Reach> reaches_of(size_t lane0, size_t lanes) const {
    std::vector<Reach> reaches;
    for (size_t rate = 0; rate < rates; ++rate) {
      const double* budget = budgets + rate * resamples + lane0;
      const auto [least, most] = std::minmax_element(budget, budget + lanes);
      reaches.push_back({*least, *most});
    }
    return reaches;
  }

  DETECTEVAL_INLINE void add_to_rates(const Counts& at, std::vector<Reach>& reaches, size_t lane0, size_t lanes, double* out) const {
    int32_t fewest = INT32_MAX, most = 0;
    for (size_t i = 0; i < lanes; ++i) fewest = std::min(fewest, at.fp_above[i]), most = std::max(most, at.fp[i]);
    for (size_t rate = 0; rate < rates; ++rate) {
      Reach& reach = reaches[rate];
      double* found = out + (kFound + rate) * resamples + lane0;
      if (most <= reach.least) continue;
      if (!reach.is_exceeded)
        for (size_t i = 0; i < lanes; ++i) found[i] = at.tp[i] - at.gain[i];
      reach.is_exceeded = true;
      if (fewest <= reach.most) add_found(at, budgets + rate * resamples + lane0, found, lanes);
    }
  }

  DETECTEVAL_INLINE void add_to_areas(const Counts& at, bool is_scored, size_t lane0, size_t lanes, double* out) const {
    const auto total = [&](size_t row) { return out + row * resamples + lane0; };
    double *__restrict lost = total(kPairsLost), *__restrict precision = total(kPrecision);
    for (size_t i = 0; i < lanes; ++i) lost[i] += at.gain[i] * ((1.0 * at.fp_above[i] + at.fp[i]) / 2);
    if (!is_scored) return;
    for (size_t i = 0; i < lanes; ++i) precision[i] += at.gain[i] * (1.0 * at.tp[i] / std::max(at.tp[i] + at.fp[i], 1));
  }

  DETECTEVAL_INLINE void sweep(size_t lane0, double* out) const {
    const size_t lanes = std::min(kLanes, resamples - lane0);
    const auto store = [&](size_t row, const int32_t* sums) { std::copy_n(sums, lanes, out + row * resamples + lane0); };
    Counts at;
    std::vector<Reach> reaches = reaches_of(lane0, lanes);
    for (size_t block = 0; block < blocks; ++block) {
      const bool has_positives = std::any_of(positive + starts[block], positive + starts[block + 1], [](bool is) { return is; });
      if (has_positives) std::fill_n(at.gain, lanes, 0), std::copy_n(at.fp, lanes, at.fp_above);
      for (int64_t row = starts[block]; row < starts[block + 1]; ++row)
        add(positive[row] ? at.gain : at.fp, weights + static_cast<size_t>(cluster[row]) * resamples + lane0, lanes);
      if (has_positives) {
        for (size_t i = 0; i < lanes; ++i) at.tp[i] += at.gain[i];
        if (!rates) add_to_areas(at, block < scored_blocks, lane0, lanes, out);
        else if (block < scored_blocks) add_to_rates(at, reaches, lane0, lanes, out);
      }
      if (block + 1 != scored_blocks) continue;
      store(kScoredPositives, at.tp);
      for (size_t rate = 0; rate < rates; ++rate)
        if (!reaches[rate].is_exceeded) store(kFound + rate, at.tp);
    }
    store(kPositives, at.tp);
    store(kNegatives, at.fp);
  }

  Column<double> run(size_t threads) const {
    Column<double> out((kFound + rates) * resamples);
    std::fill_n(out.data(), out.size(), 0.0);
    parallel_for((resamples + kLanes - 1) / kLanes, threads, [&](size_t task, size_t) {
      with_widest_vectors([&]() DETECTEVAL_ALWAYS_INLINE { sweep(task * kLanes, out.data()); });
    });
    return out;
  }
};

}  // namespace detecteval
