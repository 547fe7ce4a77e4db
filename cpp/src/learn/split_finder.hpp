// Finds a node's split: draws the features, has their cells searched, and turns the chosen bins
// into a threshold or a set of categories.
#pragma once

#include <optional>
#include <vector>

#include "learn/drawn_node.hpp"
#include "learn/methods.hpp"
#include "learn/search.hpp"
#include "learn/sieve.hpp"
#include "learn/small_node.hpp"
#include "learn/split.hpp"
#include "runtime/random.hpp"

namespace adaboost_cpp {

struct FoundSplit {
  Split split;
  double gain;              ///< As a share of the node's weight; 0 if it may be rounding alone.
  double tolerance;         ///< Gains this close to it tie.
  std::vector<Ticks> left;  ///< One per sum of the node's tally.
};

class SplitFinder {
 public:
  SplitFinder(const Binned& binned, const Options& options, Threads& threads);

  void start_tree(const Statistics& statistics, double root_weight, CarriedRoot root,
                  Random random);
  bool needs_histogram(const Tally& tally) const { return methods_.of(tally) == Method::table; }
  /// The histogram is empty if the node needs none.
  std::optional<FoundSplit> find(const Tally& tally, Rows rows, const Histogram& histogram,
                                 bool last_level);

 private:
  using Slots = std::span<const std::uint32_t>;

  std::optional<FoundSplit> find_among(Slots slots, const Tally& tally, Rows rows,
                                       const Histogram& histogram, bool last_level);
  OwnBins* make_own_bins(Method method, Slots slots, const std::uint8_t* allowed,
                         const Tally& tally, Rows rows);
  Slots with_non_zeros(Rows rows, const std::uint8_t* allowed);
  Split describe_threshold(const NodeCells& node, Choice& choice, OwnBins* own);
  Split describe_categories(const NodeCells& node, Choice& choice, OwnBins* own);

  const Binned& binned_;
  const Options& options_;
  Threads& threads_;
  Search search_;
  Categories categories_;
  SmallNode small_;
  DrawnNode drawn_node_;
  std::optional<Refiner> refiner_;
  std::optional<Sieve> sieve_;
  std::size_t drawn_;  ///< Features per draw.
  Methods methods_;

  const Statistics* statistics_ = nullptr;
  CarriedRoot root_;
  Objective objective_{};
  Random random_{0, 0};
  std::vector<std::uint32_t> deck_;
  std::vector<std::uint32_t> present_;
  std::vector<std::uint8_t> allowed_;
};

}  // namespace adaboost_cpp
