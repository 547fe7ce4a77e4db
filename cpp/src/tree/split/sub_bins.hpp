// Tighter bounds for the bins that the exact splitter would open.
//
// A bin's bound allows for the worst order of its rows, so near the best threshold dozens of bins
// pass it, and opening one reads all of the table's rows in it, however few the node has. Each bin
// is therefore cut into sub-bins of equally many rows. One pass over the node's rows fills a
// histogram of those, whose bounds leave that many times less room. Few bins pass them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/sorted_bins.hpp"
#include "tree/split/scorer.hpp"
#include "tree/statistics/row_statistics.hpp"

namespace adaboost_cpp {

/// A bin that may hold the best threshold.
struct BoundedBin {
  BinRef bin;
  const Fixed* start;  ///< The node's sums to the left of it.
  double* bound;
};

class SubBins {
 public:
  SubBins(const Binned& binned, SortedBins& sorted, Threads& threads)
      : binned_(binned), sorted_(sorted), threads_(threads), scratch_(threads.count()) {}

  /// Lowers the bounds in those features where that is quicker than opening the bins.
  void tighten(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows,
               const SplitRules& rules, std::vector<BoundedBin>& bins);

 private:
  static constexpr std::size_t chunk = 4096;

  // The bins of one feature.
  struct Group {
    std::uint32_t slot;
    Code first_bin, last_bin;
    std::array<Code, 256> wanted{};
    std::array<std::uint32_t, 256> first_cell{};
  };
  struct alignas(64) Scratch {
    Buffer<Fixed> sums;  ///< By bin, sub-bin and plane.
    bool used;
    Buffer<Row> rows{chunk};
    Buffer<Code> codes;
    Buffer<std::uint32_t> cells{chunk};
    Buffer<Fixed> scanned;
    Scorer scorer;
    Scores scores;
  };

  void choose_groups(std::size_t rows, std::size_t planes, std::vector<BoundedBin>& bins);
  void add_rows(const RowStatistics& statistics, const NodeStatistics& stats, const Group& group,
                Rows rows, Scratch& own) const;
  void scan(const NodeStatistics& stats, std::size_t first, Scratch& own) const;

  const Binned& binned_;
  SortedBins& sorted_;
  Threads& threads_;
  std::vector<Scratch> scratch_;
  std::vector<Group> groups_;
  std::vector<BinRef> distinct_;  ///< Missing values on either side make two entries of one bin.
  /// The entries whose bounds are lowered, each with its place in `distinct_`.
  std::vector<std::pair<BoundedBin, std::size_t>> chosen_;
};

}  // namespace adaboost_cpp
