// The rows and weights that a round's learner is fitted on.
#pragma once

#include <vector>

#include "runtime/random.hpp"
#include "tree/statistics/row_statistics.hpp"

namespace adaboost_cpp {

inline bool draws_rows(const Options& options) {
  return options.sampling != Sampling::none || options.subsample < 1;
}

inline Random random_for(const Options& options, std::size_t round, std::size_t attempt) {
  return {options.random_state, round << 8 | attempt};
}

class Sampler {
 public:
  Sampler(const Examples& examples, const Options& options, Threads& threads)
      : examples_(examples), options_(options), threads_(threads) {}

  /// A sample of `all`, or `all` itself if the options ask for none.
  RowStatistics& draw(RowStatistics& all, Random& random);
  /// What the last sample's weights should add up to: its rows, or a bootstrap's draws.
  std::size_t size() const { return size_; }

 private:
  std::size_t share_of(std::size_t rows) const;
  void choose(RowRange range, std::size_t count, Random& random);
  void bootstrap(Random& random);
  void balance(Random& random);
  double influence_threshold(const RowStatistics& all, double share);
  void draw_by_influence(const RowStatistics& all, double share, Random& random);

  const Examples& examples_;
  const Options& options_;
  Threads& threads_;
  std::vector<Row> rows_;
  std::vector<double> multipliers_;  ///< While rows are drawn by weight: their shares of it.
  std::vector<double> gaps_;
  Buffer<Row> drawn_;
  std::size_t size_ = 0;
};

}  // namespace adaboost_cpp
