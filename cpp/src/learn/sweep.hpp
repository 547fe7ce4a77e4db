// Bounds on Gini's gain at each threshold of a feature, at a cost that does not grow with the
// classes.
//
// Let class k have the share T_k of the node's weight, and N_k of it on the near side, and let n be
// the sum of the N_k. The gain is |N - n T|^2 / (n (1 - n)). A row that comes over changes one N_k,
// so |N|^2, N.T and n are running sums. They are rounded, which the bounds allow for.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "data/ranking.hpp"
#include "learn/tally.hpp"

namespace adaboost_cpp {

struct SweptNode {
  const Tally* tally;
  const std::uint16_t* labels;  ///< By row.
  Buffer<double> shares;        ///< By row.
  std::vector<double> totals;   ///< By class: T.
  double squares;               ///< |T|^2
  double largest_share;
  double rounding;  ///< The relative error of a running sum is less.
  std::size_t min_rows;
  double min_share;
};

struct Prospect {
  std::uint32_t feature;
  std::uint32_t top;  ///< The highest rank that goes left. 0 for the missing against the rest.
  double bound;
};

/// One thread's part of a node's sweeps.
class alignas(64) Sweep {
 public:
  void start(const SweptNode& node);
  /// Lists the thresholds that may tie with `best`, or with a better gain in this feature.
  void run(std::size_t feature, std::span<const Ranked> items, std::uint32_t gap_rank, double best);

  /// An allowed split gains at least this.
  double best() const { return best_; }
  const std::vector<Prospect>& prospects() const { return prospects_; }

 private:
  struct Sums {
    double weight, squares, product;  ///< n, |N|^2 and N.T
  };

  template <int step>
  void from_end(std::span<const Ranked> along, std::span<const Ranked> items, bool others_beyond);
  auto bringer(Sums& sums);
  Sums bring_over(std::span<const Ranked> items);
  void send_back(std::span<const Ranked> items);
  void consider(double near, double squares, double product, std::size_t rows, std::uint32_t top);

  const SweptNode* node_ = nullptr;
  std::vector<double> near_;  ///< N. All zero between sweeps.
  std::uint32_t feature_ = 0;
  double best_ = 0;
  std::vector<Prospect> prospects_;
};

}  // namespace adaboost_cpp
