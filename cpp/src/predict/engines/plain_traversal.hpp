// The engine that can run any tree on any rows: the textbook walk from root to leaf (Breiman et al.
// 1984), with nothing to prepare for a call. Many rows walk one tree, or one row walks many trees,
// and all take one step before any takes the next.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

class PlainTraversal {
 public:
  /// For the trees from `first` up to `last`. `trees` must outlive it.
  PlainTraversal(const Trees& trees, std::size_t first, std::size_t last);

  /// The leaf, as a position in the model's node arrays, for each of some rows.
  void find_leaves(const Reader& reader, std::size_t tree, std::size_t begin, std::size_t count,
                   std::int32_t* leaves) const;
  /// The same for one row and up to `block_rows` trees.
  void find_row_leaves(const Reader& reader, std::span<const std::size_t> trees, std::size_t row,
                       std::int32_t* leaves) const;

 private:
  struct Node {
    double threshold;
    std::int32_t feature;
    /// Right, left, and for missing values. A leaf is written as the complement of its position.
    std::int32_t next[3];

    std::int32_t after(double value) const {
      return next[std::size_t{!(value > threshold)} + std::size_t{value != value}];
    }
  };

  template <class RootOf, class RowOf>
  void walk(const Reader& reader, bool numeric, std::size_t count, RootOf root_of, RowOf row_of,
            std::int32_t* leaves) const;

  const Trees& trees_;
  std::int32_t offset_;
  std::vector<Node> nodes_;
};

}  // namespace adaboost_cpp
