// Histograms: a node's ticks per channel, feature and bin. The root's is carried from round to
// round. Below it, each channel is built for the child with fewer of its rows and subtracted for
// the other.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "data/binned.hpp"
#include "tree/statistics/class_weights.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {

/// One channel's cells, in the order of a Layout.
struct Plane {
  Fixed* cells;
  bool owned;  ///< The root's planes outlive the tree, so nodes only borrow them.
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
  Histograms(const Binned& binned, Threads& threads) : binned_(binned), threads_(threads) {}

  /// Brings the root's histogram up to date with the weights' changes.
  Histogram root(ClassWeights& weights);
  Histogram build(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows);

  struct Child {
    const NodeStatistics* stats;  ///< In the parent's ticks. Null if the child needs no histogram.
    Rows rows;
  };
  /// Uses up the parent's histogram.
  std::array<Histogram, 2> divide(const RowStatistics& statistics, const NodeStatistics& stats,
                                  Histogram& histogram, const std::array<Child, 2>& children);

  void release(Histogram& histogram);
  /// Whether so many planes are in use that nodes should give theirs up while they wait.
  bool crowded() const;

 private:
  // Adds rows to `cells`, and then sets `rest` to `whole - cells` if there is a whole.
  struct Update {
    Fixed* cells;
    std::optional<Sum> sum;  ///< What to fill the plane with afresh; empty to add `ticks` to it.
    std::array<Rows, 2> rows;
    Fixed* fixed = nullptr;
    const Fixed* whole = nullptr;
    Fixed* rest = nullptr;
    Fixed total = 0;  ///< What `cells` adds up to afterwards, in each feature.
  };

  Fixed* acquire();
  void plan(const RowStatistics& statistics, const Sum& sum, Rows rows, Fixed* cells);
  void run(const RowStatistics& statistics, const NodeStatistics& stats);
  void run_by_channel(const RowStatistics& statistics);
  void run_by_output(const GradientPairs& pairs, const NodeStatistics& stats);
  void add_sparse(const Update& update) const;
  void fill_block(const Update& update, std::size_t block) const;
  void subtract_block(const Update& update, std::size_t block) const;

  const Binned& binned_;
  Threads& threads_;
  std::vector<Buffer<Fixed>> planes_;
  std::vector<Fixed*> idle_;
  std::vector<Fixed*> carried_;
  std::vector<Update> updates_;
  Buffer<Fixed> fixed_;
  Buffer<GradientPair> pairs_;
};

}  // namespace adaboost_cpp
