// Sorts predictions by class, falling score, image and file order. The twin is twins/rank.py.
#pragma once

#include <numeric>

#include "column.hpp"
#include "parallel.hpp"

namespace detecteval {

struct Ranking {
  Column<int64_t> starts;
  Column<int32_t> source, image, rank;
  Column<double> score;
};

// The top 32 bits of a key that rises as the score falls.
inline uint64_t coarse_key(double score) {
  uint64_t bits;
  score += 0.0;  // -0 ties with 0
  std::memcpy(&bits, &score, 8);
  return (bits >> 63 ? bits : ~bits & ~(uint64_t{1} << 63)) & 0xFFFFFFFF00000000;
}

// Sorts words by their top halves, keeping the order of equal ones, whose low halves must rise.
inline void sort_by_top_half(uint64_t* words, size_t count, Column<uint64_t>& spare) {
  if (count < 96) return std::sort(words, words + count);
  spare.resize(count);
  uint32_t offsets[4][256] = {};
  for (size_t i = 0; i < count; ++i)
    for (int pass = 0; pass < 4; ++pass) ++offsets[pass][words[i] >> (32 + 8 * pass) & 255];
  uint64_t *from = words, *to = spare.data();
  for (int pass = 0; pass < 4; ++pass, std::swap(from, to)) {
    uint32_t total = 0;
    for (uint32_t& offset : offsets[pass]) total += std::exchange(offset, total);
    for (size_t i = 0; i < count; ++i) to[offsets[pass][from[i] >> (32 + 8 * pass) & 255]++] = from[i];
  }
}

class ClassSorter {
 public:
  // Sorts one class's rows, which arrive in file order, and numbers them within their images.
  void sort(int32_t* source, int32_t* image, double* score, int32_t* rank, size_t count, size_t images) {
    rows_.resize(count);
    words_.resize(count);
    for (size_t i = 0; i < count; ++i) {
      rows_[i] = {score[i], image[i], source[i]};
      words_[i] = coarse_key(score[i]) | i;
    }
    sort_by_top_half(words_.data(), count, spare_);
    const auto row_of = [&](uint64_t word) -> const Row& { return rows_[word & 0xFFFFFFFF]; };
    const auto before = [&](uint64_t left, uint64_t right) {
      const Row &a = row_of(left), &b = row_of(right);
      return a.score != b.score ? a.score > b.score : a.image != b.image ? a.image < b.image : left < right;
    };
    for (uint64_t *run = words_.data(), *const end = run + count, *past; run < end; run = past) {
      for (past = run + 1; past < end && *past >> 32 == *run >> 32;) ++past;
      if (past - run > 1 && !std::is_sorted(run, past, before)) std::sort(run, past, before);
    }
    seen_.resize(images);
    for (size_t i = 0; i < count; ++i) {
      const Row& row = row_of(words_[i]);
      source[i] = row.source, image[i] = row.image, score[i] = row.score;
      rank[i] = seen_[static_cast<size_t>(row.image)]++;
    }
    for (size_t i = 0; i < count; ++i) seen_[static_cast<size_t>(image[i])] = 0;
  }

 private:
  struct Row {
    double score;
    int32_t image, source;
  };
  Column<Row> rows_;
  Column<uint64_t> words_, spare_;
  std::vector<int32_t> seen_;
};

inline Ranking rank(const int32_t* image, const int32_t* label, const double* score, size_t count, size_t images,
                    size_t classes, size_t threads) {
  Ranking out{Column<int64_t>(classes + 1), Column<int32_t>(count), Column<int32_t>(count), Column<int32_t>(count),
              Column<double>(count)};
  // Each thread deals one slice of the file out to the classes.
  const size_t slices = std::min(threads, count / 20000 + 1);
  const auto edge = [&](size_t slice) { return count * slice / slices; };
  std::vector<std::vector<size_t>> next(slices, std::vector<size_t>(classes));
  parallel_for(slices, threads, [&](size_t slice, size_t) {
    for (size_t i = edge(slice), end = edge(slice + 1); i < end; ++i) ++next[slice][static_cast<size_t>(label[i])];
  });
  size_t total = 0;
  for (size_t k = 0; k < classes; ++k) {
    out.starts[k] = static_cast<int64_t>(total);
    for (auto& slice : next) total += std::exchange(slice[k], total);
  }
  out.starts[classes] = static_cast<int64_t>(total);
  parallel_for(slices, threads, [&](size_t slice, size_t) {
    for (size_t i = edge(slice), end = edge(slice + 1); i < end; ++i) {
      const size_t at = next[slice][static_cast<size_t>(label[i])]++;
      out.source[at] = static_cast<int32_t>(i), out.image[at] = image[i], out.score[at] = score[i];
    }
  });

  std::vector<ClassSorter> sorters(threads);
  parallel_for(classes, slices, [&](size_t k, size_t worker) {
    const int64_t at = out.starts[k];
    sorters[worker].sort(out.source.data() + at, out.image.data() + at, out.score.data() + at, out.rank.data() + at,
                         static_cast<size_t>(out.starts[k + 1] - at), images);
  });
  return out;
}

}  // namespace detecteval
