// Carries out the updates of histogram planes, and shares that work out.
//
// Many rows are divided into ranges, each with planes of its own that are added up afterwards, so
// that any number of threads have work however few the features are. Few rows are divided by
// blocks of features. The sums are integers, so neither choice can change them.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "tree/histogram/row_adder.hpp"

namespace adaboost_cpp {

/// Adds rows to `cells`, and then sets `rest` to `whole - cells` if there is a whole.
struct PlaneUpdate {
  Fixed* cells;
  std::optional<Sum> sum;  ///< What to fill the plane with afresh; empty to add `values` to it.
  std::array<Rows, 2> rows;
  const Fixed* values = nullptr;
  const Fixed* whole = nullptr;
  Fixed* rest = nullptr;
  Fixed total = 0;  ///< With `values`: what `cells` adds up to afterwards, in each feature.

  std::size_t size() const { return rows[0].size() + rows[1].size(); }
};

class Filler {
 public:
  Filler(const Binned& binned, Threads& threads);

  /// For gradients, there is an update for each plane of the node, or one for its packed words.
  void run(const RowStatistics& statistics, const NodeStatistics& stats,
           std::span<PlaneUpdate> updates);

 private:
  /// `add(adder, item, rows, blocks, plane_of)` fills the planes of item k, which are the updates
  /// that `item_of` maps to k, with a part of that item's rows.
  template <class ItemOf, class Add>
  void share_out(std::span<PlaneUpdate> updates, std::size_t items, ItemOf item_of, Add add);
  void run_channels(const RowStatistics& statistics, bool words, std::span<PlaneUpdate> updates);
  void run_pairs(const GradientPairs& pairs, const NodeStatistics& stats,
                 std::span<PlaneUpdate> updates);
  void run_sparse(const RowStatistics& statistics, std::span<PlaneUpdate> updates);
  void subtract(const PlaneUpdate& update, BlockRange blocks) const;
  std::span<Fixed> cells_in(Fixed* plane, BlockRange blocks) const;

  const Binned& binned_;
  Threads& threads_;
  std::vector<RowAdder> adders_;  ///< By thread.
  Buffer<Fixed> partial_;         ///< The planes of all ranges of rows but the first.
  Buffer<Fixed> values_;          ///< For sparse rows.
};

}  // namespace adaboost_cpp
