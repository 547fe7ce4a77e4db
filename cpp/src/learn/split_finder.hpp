// Finds a node's split: draws the features, has their cells searched, and turns the chosen bins
// into a threshold or a set of categories.
#pragma once

#include <optional>
#include <vector>

#include "learn/drawn_node.hpp"
#include "learn/search.hpp"
#include "learn/small_node.hpp"
#include "learn/split.hpp"
#include "runtime/random.hpp"

namespace adaboost_cpp {

struct FoundSplit {
  Split split;
  double gain;              ///< As a share of the node's weight.
  std::vector<Ticks> left;  ///< One per sum of the node's tally.
};

class SplitFinder {
 public:
  SplitFinder(const Binned& binned, const Options& options, Threads& threads);

  void start_tree(const Weights& weights, double root_weight, const Histogram& root, Random random);
  bool needs_histogram(std::size_t rows) const {
    return (!selective_ && rows > small_rows_) || binned_.table().examples().peers;
  }
  /// An empty histogram stands for a node that needs none.
  std::optional<FoundSplit> find(const Tally& tally, Rows rows, const Histogram& histogram);

 private:
  using Slots = std::span<const std::uint32_t>;

  std::optional<FoundSplit> find_among(Slots slots, const Tally& tally, Rows rows,
                                       const Histogram& histogram);
  Slots with_non_zeros(Rows rows, const std::uint8_t* allowed);
  FoundSplit describe_threshold(const NodeCells& node, Choice& choice, bool small);
  FoundSplit describe_categories(const NodeCells& node, Choice& choice, bool small);

  const Binned& binned_;
  const Options& options_;
  Search search_;
  SmallNode small_;
  DrawnNode drawn_node_;
  std::optional<Refiner> refiner_;
  std::size_t drawn_;  ///< Features per draw.
  bool selective_;     ///< Whether nodes build histograms of their drawn features alone.
  std::size_t small_rows_;

  const Weights* weights_ = nullptr;
  Histogram root_;
  Objective objective_{};
  Random random_{0, 0};
  std::vector<std::uint32_t> deck_;
  std::vector<std::uint32_t> present_;
  std::vector<std::uint8_t> allowed_;
};

}  // namespace adaboost_cpp
