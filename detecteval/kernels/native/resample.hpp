// Accumulates under many weightings of the images at once. The twin is twins/resample.py.
#pragma once

#include "accumulate.hpp"
#include "vectors.hpp"

namespace detecteval {

struct Resampled {
  Column<double> total, highest, found, called, objects;
};

struct Resampler {
  Outcomes in;
  const int32_t* image;
  const int64_t* object_starts;
  const int32_t* object_image;
  const uint8_t* weights;  // [image, resample]
  size_t images, resamples;
  double steps, slack, epsilon;
  bool strict;

  // Each lane is one resample. Loops over lanes are simple enough for the compiler to vectorise.
  static constexpr size_t kLanes = 32;
  struct Sums {
    int32_t lane[kLanes] = {};
    DETECTEVAL_INLINE void add(const uint8_t* weight, int32_t times = 1) {
      for (size_t i = 0; i < kLanes; ++i) lane[i] += times * weight[i];
    }
  };
  // A paired row that, at one threshold, is a hit or is not judged the way `counts` assumes.
  struct Event {
    int32_t pair, image, correction;
    bool hit;
  };
  using Events = std::vector<std::vector<Event>>;  // per IoU threshold

  Events events_of(size_t k) const {
    Events events(in.levels);
    const auto [first, last] = in.pairs_of(k);
    for (size_t pair = first; pair < last; ++pair) {
      const int32_t row = in.paired[pair];
      for (size_t level = 0; level < in.levels && in.within_cap[row]; ++level) {
        const uint8_t outcome = in.outcome[pair * in.levels + level];
        const int32_t correction = (outcome != kIgnored) - in.counts[row];
        if (outcome == kHit || correction)
          events[level].push_back({static_cast<int32_t>(pair - first), image[row], correction, outcome == kHit});
      }
    }
    return events;
  }

  // How many recall samples these hits reach; without samples, the recall itself.
  template <bool kSampled>
  DETECTEVAL_INLINE static double reached(double hits, double objects, double steps, double step, double slack, double on_tie) {
    const double recall = hits / objects;
    if (!kSampled) return recall;
    const double nearest = (recall * steps + 0x1p52) - 0x1p52, sample = nearest * step, limit = recall + slack;
    const double count = nearest + (sample < limit ? 1.0 : 0.0) + (sample == limit ? on_tie : 0.0);
    return hits > 0 ? count : 0.0;
  }

  template <bool kSampled>
  DETECTEVAL_INLINE void sweep(size_t k, size_t block, const uint8_t* weight, const Events& events,
                               Column<Sums>& counted_to, Resampled& out) const {
    const auto weight_of = [weight](int32_t at) { return weight + static_cast<size_t>(at) * kLanes; };
    Sums objects, counted;
    for (int64_t i = object_starts[k]; i < object_starts[k + 1]; ++i) objects.add(weight_of(object_image[i]));
    // One running sum serves every threshold.
    const auto [first, last] = in.pairs_of(k);
    counted_to.resize(last - first + 1);
    int64_t row = in.starts[k];
    for (size_t pair = first; pair <= last; ++pair) {
      for (const int64_t stop = pair < last ? in.paired[pair] + 1 : in.starts[k + 1]; row < stop; ++row)
        if (in.counts[row]) counted.add(weight_of(image[row]));
      counted_to[pair - first] = counted;
    }

    const size_t lane0 = block * kLanes, lanes = std::min(kLanes, resamples - lane0);
    const double count = steps, step = kSampled ? 1 / steps : 0, loose = slack, tie = strict ? 0 : 1, tiny = epsilon;
    double divisor[kLanes];
    for (size_t i = 0; i < kLanes; ++i) divisor[i] = std::max(objects.lane[i], 1);
    for (size_t i = 0; i < lanes; ++i) out.objects[k * resamples + lane0 + i] = objects.lane[i];

    for (size_t level = 0; level < in.levels; ++level) {
      Sums hits, corrections;
      for (const Event& event : events[level]) {
        if (event.hit) hits.add(weight_of(event.image));
        if (event.correction) corrections.add(weight_of(event.image), event.correction);
      }
      const size_t cell = (k * in.levels + level) * resamples + lane0;
      for (size_t i = 0; i < lanes; ++i)
        out.found[cell + i] = hits.lane[i], out.called[cell + i] = counted.lane[i] + corrections.lane[i];

      // Backwards, so that the envelope is a running maximum.
      double total[kLanes] = {}, highest[kLanes] = {}, after[kLanes];
      for (size_t i = 0; i < kLanes; ++i) after[i] = reached<kSampled>(hits.lane[i], divisor[i], count, step, loose, tie);
      for (auto event = events[level].rbegin(); event != events[level].rend(); ++event) {
        if (event->hit) {
          const Sums judged = counted_to[static_cast<size_t>(event->pair)], found = hits;
          hits.add(weight_of(event->image), -1);
          for (size_t i = 0; i < kLanes; ++i) {
            const int32_t called = judged.lane[i] + corrections.lane[i];
            const double precision = found.lane[i] / ((called > 1 ? called : 1) + tiny);
            highest[i] = precision > highest[i] ? precision : highest[i];
            const double before = reached<kSampled>(hits.lane[i], divisor[i], count, step, loose, tie);
            total[i] += highest[i] * (after[i] - before);
            after[i] = before;
          }
        }
        if (event->correction) corrections.add(weight_of(event->image), -event->correction);
      }
      for (size_t i = 0; i < lanes; ++i) out.total[cell + i] = total[i], out.highest[cell + i] = highest[i];
    }
  }

  Resampled run(size_t threads) const {
    const size_t cells = in.classes * in.levels * resamples, blocks = (resamples + kLanes - 1) / kLanes;
    Resampled out{Column<double>(cells), Column<double>(cells), Column<double>(cells), Column<double>(cells),
                  Column<double>(in.classes * resamples)};
    // One block's weights lie together, so that they stay in the cache.
    std::vector<uint8_t> blocked(blocks * images * kLanes);
    for (size_t at = 0; at < images; ++at)
      for (size_t block = 0; block < blocks; ++block)
        std::memcpy(&blocked[(block * images + at) * kLanes], weights + at * resamples + block * kLanes,
                    std::min(kLanes, resamples - block * kLanes));
    std::vector<Events> events(in.classes);
    parallel_for(in.classes, threads, [&](size_t k, size_t) { events[k] = events_of(k); });
    std::vector<Column<Sums>> scratch(threads);
    parallel_for(blocks * in.classes, threads, [&](size_t task, size_t worker) {
      const size_t block = task / in.classes, k = task % in.classes;
      const uint8_t* const weight = blocked.data() + block * images * kLanes;
      with_widest_vectors([&]() DETECTEVAL_ALWAYS_INLINE {
        steps ? sweep<true>(k, block, weight, events[k], scratch[worker], out)
              : sweep<false>(k, block, weight, events[k], scratch[worker], out);
      });
    });
    return out;
  }
};

}  // namespace detecteval
