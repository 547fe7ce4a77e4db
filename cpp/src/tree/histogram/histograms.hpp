// Histograms: a node's sums per channel, feature and bin. With class weights, the root's is carried
// from round to round. Below it, each channel is built for the child with fewer of its rows, and
// subtracted from the parent's for the other. On shards, a histogram covers the rows of all.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "data/binned.hpp"
#include "tree/histogram/filler.hpp"
#include "tree/statistics/class_weights.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {

/// One channel's cells, in the order of a Layout.
struct Plane {
  Fixed* cells;
  bool owned;  ///< The root's planes outlive the tree, so nodes only borrow them.
  /// The cells are packed words, and this is the histogram's only plane. That makes a small node a
  /// third as much work to clear, subtract and scan.
  bool packed = false;
};

/// The planes of the node's statistics. Bins that are never opened need no squares.
using Histogram = std::vector<Plane>;

/// The root's histogram, and the class weights that it is carried for, if it is.
struct CarriedRoot {
  const ClassWeights* weights = nullptr;
  Histogram histogram;
};

class Histograms {
 public:
  Histograms(const Binned& binned, Threads& threads)
      : binned_(binned), filler_(binned, threads), reducer_(binned.table().examples().reducer) {}

  /// Brings the root's histogram up to date with the weights' changes.
  Histogram root(ClassWeights& weights);
  Histogram build(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows);

  struct Child {
    /// In the parent's fixed point. Null if the child needs no histogram.
    const NodeStatistics* stats;
    Rows rows;
  };
  /// Uses up the parent's histogram. `left` has the left child's sums. The results can be read
  /// after the reducer's next exchange and `finish_divisions`.
  std::array<Histogram, 2> divide(const RowStatistics& statistics, const NodeStatistics& stats,
                                  std::span<const Fixed> left, Histogram& histogram,
                                  const std::array<Child, 2>& children);
  void finish_divisions();

  void release(Histogram& histogram);
  /// Whether so many planes are in use that nodes should give theirs up while they wait.
  bool crowded() const;
  /// How many nodes like this one can be divided together without too much memory.
  std::size_t most_at_once(const NodeStatistics& stats) const;

 private:
  Fixed* acquire();
  Histogram carry(ClassWeights& weights);
  void queue_root(ClassWeights& weights);
  void plan(const RowStatistics& statistics, const Sum& sum, Rows rows, Fixed* cells);
  void run(const RowStatistics& statistics, const NodeStatistics& stats);
  bool fits_words(const RowStatistics& statistics, const NodeStatistics& stats,
                  std::array<Rows, 2> rows) const;
  void pack(Histogram& histogram);

  const Binned& binned_;
  Filler filler_;
  Reducer& reducer_;
  std::vector<Buffer<Fixed>> planes_;
  std::vector<Fixed*> idle_;
  std::vector<Fixed*> carried_;
  std::vector<PlaneUpdate> updates_;
  Histogram reduced_root_;              ///< On a shard: the sum of all shards' carried histograms.
  std::vector<PlaneUpdate> postponed_;  ///< Subtractions that wait for an exchange.
  Histogram spent_;
};

}  // namespace adaboost_cpp
