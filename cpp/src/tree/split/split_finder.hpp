// Finds a node's split: draws the features, has their cells searched, and turns the chosen bins
// into a threshold or a set of categories.
#pragma once

#include <optional>
#include <vector>

#include "runtime/random.hpp"
#include "tree/constraints.hpp"
#include "tree/histogram/drawn_features.hpp"
#include "tree/histogram/small_node.hpp"
#include "tree/split/methods.hpp"
#include "tree/split/presorted.hpp"
#include "tree/split/search.hpp"
#include "tree/split/split.hpp"

namespace adaboost_cpp {

struct FoundSplit {
  Split split;
  double gain;              ///< As a share of the node's weight; 0 if it may be rounding alone.
  double tolerance;         ///< Gains this close to it tie.
  std::vector<Fixed> left;  ///< One per sum of the node's statistics.
};

class SplitFinder {
 public:
  SplitFinder(const Binned& binned, const TreeOptions& options, Threads& threads);

  void start_tree(const RowStatistics& statistics, double root_weight, CarriedRoot root,
                  Random random, std::size_t number);
  bool needs_histogram(const NodeStatistics& stats) const {
    return methods_.of(stats) == SplitMethod::histogram;
  }
  /// The histogram is empty if the node needs none.
  std::optional<FoundSplit> find(const Node& node, Rows rows, const Histogram& histogram,
                                 bool last_level);

 private:
  using Slots = std::span<const std::uint32_t>;

  std::optional<FoundSplit> find_among(Slots slots, const NodeStatistics& stats, Rows rows,
                                       const Histogram& histogram, bool last_level);
  OwnBins* make_own_bins(SplitMethod method, Slots slots, const std::uint8_t* allowed,
                         const NodeStatistics& stats, Rows rows);
  Slots with_non_zeros(Rows rows, const std::uint8_t* allowed);
  Split describe_threshold(const NodeCells& node, Choice& choice, OwnBins* own);
  Split describe_categories(const NodeCells& node, Choice& choice, OwnBins* own);

  const Binned& binned_;
  const TreeOptions& options_;
  Threads& threads_;
  Search search_;
  Categories categories_;
  SmallNode small_;
  DrawnFeatures drawn_features_;
  std::optional<Refiner> refiner_;
  std::optional<PresortedSearch> presorted_;
  std::size_t drawn_;  ///< Features per draw.
  Methods methods_;
  Interactions interactions_;

  const RowStatistics* statistics_ = nullptr;
  CarriedRoot root_;
  SplitRules rules_{};
  Random random_{0, 0};
  std::size_t number_ = 0, depth_ = 0;  ///< Of the tree in its model, and of the node.
  std::vector<std::uint32_t> feature_order_;
  std::vector<std::uint32_t> present_;
  std::vector<std::uint8_t> allowed_;
};

}  // namespace adaboost_cpp
