// Exact splits at nearly the cost of binned ones.
//
// The scan gives the gain at each bin edge, and a bound on the gains of the thresholds inside each
// bin (class_gains.hpp, gradient_gains.hpp). Only a bin whose bound beats the best edge is opened.
// If the best edge gains 0.050, and three of 5,000 bins have bounds above that, the rows of those
// three are all that is sorted. They are scanned in runs, and a run is scanned row by row only if
// its own bound is high enough. Pruning intervals by a convex bound goes back to CLOUDS (Alsabti,
// Ranka and Singh 1998).
#pragma once

#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "data/sorted_bins.hpp"
#include "tree/split/bound_cache.hpp"
#include "tree/split/sub_bins.hpp"

namespace adaboost_cpp {

class Refiner {
 public:
  /// A threshold between two rows of a bin.
  struct Cut {
    double gain = -1;
    std::size_t position = 0;  ///< How many of the node's rows in the bin go left.
    Row below = 0, above = 0;
    std::vector<Fixed> left{};
  };

  Refiner(const Binned& binned, Threads& threads);

  void enter(const RowStatistics& statistics, const CarriedRoot& root, const NodeStatistics& stats,
             const Histogram& histogram, Rows rows);
  void score_by(const SplitRules& rules) {
    rules_ = rules;
    for (Scratch& own : scratch_) own.bound = false;
  }
  /// Lowers those bounds that it is quicker to lower than to open their bins. Reorders the list.
  void tighten(std::vector<BoundedBin>& bins);

  /// Must precede any of the calls below on these bins. Returns a rough cost of opening them.
  std::size_t prepare(std::span<const BinRef> bins);

  /// The best gain in the bin if it reaches `floor`, else -1. `start` is what lies left of it.
  double best_gain(BinRef bin, const Fixed* start, double floor, std::size_t thread);
  /// The lowest threshold in the bin whose gain reaches `floor`.
  std::optional<Cut> first_cut(BinRef bin, const Fixed* start, double floor);

  /// The least or greatest value that the node has in a bin. Needs no `prepare`.
  double extreme(BinRef bin, bool greatest);
  double value_of(std::size_t slot, Row row) const;

 private:
  struct Level {
    Buffer<Fixed> runs, cells, prefix;
    Scores scores;
  };
  struct alignas(64) Scratch {
    Scorer scorer;
    bool bound = false;  ///< Whether the scorer has the node's rules and statistics.
    Level levels[2];
    Buffer<Entry> entries;
    Buffer<Code> codes, marks;
    Buffer<std::uint64_t> mask;
    Buffer<Row> grouped;
    std::array<Row, 258> start;
    std::pair<std::size_t, std::uint32_t> grouped_for;  ///< A node and a slot.
  };
  struct Query {
    double floor;
    bool first;
    BinRef bin;
    Cut found{};
  };

  bool has_all_rows() const { return rows_.size() == binned_.table().rows(); }
  bool searches_own_rows(BinRef bin) const;
  std::span<const Entry> own_entries(BinRef bin, std::size_t thread);
  std::span<const Entry> entries(BinRef bin, std::size_t thread);
  Cut search(const Fixed* start, Query query, std::size_t thread);
  bool descend(std::span<const Entry> entries, const Fixed* start, std::size_t depth, Query& query,
               Scratch& own);

  const Binned& binned_;
  SortedBins sorted_;
  SubBins sub_bins_;
  BoundCache bound_cache_;
  std::vector<Scratch> scratch_;
  std::vector<BinRef> wanted_;
  std::vector<std::uint8_t> stamps_;  ///< `stamp_` at the node's rows, once `stamped_`.
  std::uint8_t stamp_ = 0;
  bool stamped_ = false;
  bool in_subtree_ = false;
  std::size_t nodes_entered_ = 0;

  SplitRules rules_{};
  const RowStatistics* statistics_ = nullptr;
  const NodeStatistics* stats_ = nullptr;
  Rows rows_;
};

}  // namespace adaboost_cpp
