// A categorical feature's bins in a node, and the orders in which they are cut. With two classes or
// one target, the best subset is a prefix of the order by one class's share of their weight (Fisher
// 1958). With more, the prefixes of each class's order are tried, for the heaviest classes.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "tree/split/node_cells.hpp"

namespace adaboost_cpp {

class Categories {
 public:
  void read(const NodeCells& node, std::size_t position);

  /// The bins that hold rows.
  std::span<const Code> bins() const { return {bins_.data(), count_}; }
  /// Sum k in each of them.
  const Fixed* fixed(std::size_t k) const { return fixed_.data() + k * count_; }
  /// No subset gains more than this, by squared error or by Gini's impurity.
  double bound(const NodeStatistics& stats) const;

  std::size_t orderings() const { return tried_.size(); }
  /// Places in `bins()`, by rising share.
  void order(std::size_t ordering, std::vector<Code>& places) const;

 private:
  void choose_orderings(std::size_t all);

  std::array<Code, 256> bins_;
  std::size_t count_ = 0;
  std::vector<std::size_t> tried_;  ///< The classes or outputs whose orders are cut, ascending.
  std::size_t problems_ = 0;        ///< All classes or outputs.
  bool by_mean_ = false;
  Buffer<Fixed> fixed_;
  Buffer<double> own_, others_;  ///< By ordering and bin: weights, or gradient and hessian.
};

}  // namespace adaboost_cpp
