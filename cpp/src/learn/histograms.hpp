// Histograms: a node's ticks per channel, feature and bin. The root's is carried from round to
// round. Below it, each channel is built for the child with fewer of its rows and subtracted for
// the other.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "data/binned.hpp"
#include "learn/gradient_pairs.hpp"
#include "learn/weights.hpp"

namespace adaboost_cpp {

/// One channel's cells, in the order of a Layout.
struct Plane {
  Ticks* cells;
  bool owned;  ///< The root's planes outlive the tree, so nodes only borrow them.
};

/// The planes of the node's tally. Bins that are never opened need no squares.
using Histogram = std::vector<Plane>;

/// The root's histogram, and the class weights that it is carried for, if it is.
struct CarriedRoot {
  const Weights* weights = nullptr;
  Histogram histogram;
};

class Histograms {
 public:
  Histograms(const Binned& binned, Threads& threads) : binned_(binned), threads_(threads) {}

  /// Brings the root's histogram up to date with the weights' changes.
  Histogram root(Weights& weights);
  Histogram build(const Statistics& statistics, const Tally& tally, Rows rows);

  struct Child {
    const Tally* tally;  ///< In the parent's ticks. Null if the child needs no histogram.
    Rows rows;
  };
  /// Uses up the parent's histogram.
  std::array<Histogram, 2> divide(const Statistics& statistics, const Tally& tally,
                                  Histogram& histogram, const std::array<Child, 2>& children);

  void release(Histogram& histogram);
  /// Whether so many planes are in use that nodes should give theirs up while they wait.
  bool crowded() const;

 private:
  // Adds rows to `cells`, and then sets `rest` to `whole - cells` if there is a whole.
  struct Update {
    Ticks* cells;
    std::optional<Sum> sum;  ///< What to fill the plane with afresh; empty to add `ticks` to it.
    std::array<Rows, 2> rows;
    Ticks* ticks = nullptr;
    const Ticks* whole = nullptr;
    Ticks* rest = nullptr;
    Ticks total = 0;  ///< What `cells` adds up to afterwards, in each feature.
  };

  Ticks* acquire();
  void plan(const Statistics& statistics, const Sum& sum, Rows rows, Ticks* cells);
  void run(const Statistics& statistics, const Tally& tally);
  void run_by_channel(const Statistics& statistics);
  void run_by_output(const GradientPairs& pairs, const Tally& tally);
  void add_sparse(const Update& update) const;
  void fill_block(const Update& update, std::size_t block) const;
  void subtract_block(const Update& update, std::size_t block) const;

  const Binned& binned_;
  Threads& threads_;
  std::vector<Buffer<Ticks>> planes_;
  std::vector<Ticks*> idle_;
  std::vector<Ticks*> carried_;
  std::vector<Update> updates_;
  Buffer<Ticks> ticks_;
  Buffer<GradientPair> pairs_;
};

}  // namespace adaboost_cpp
