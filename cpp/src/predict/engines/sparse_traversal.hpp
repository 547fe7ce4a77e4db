// The engine for deep trees on sparse rows, whose paths are mostly runs of zeros. From each node,
// zeros lead to one leaf, so a row is taken to be bound for that leaf until a stored value diverts
// it. Each split, parents first, looks at the values that are stored in its feature, or at the rows
// on its path if those are fewer. This is to prediction what XGBoost's sparsity-aware search is to
// training (Chen and Guestrin 2016).
//
//   a <= 0 ? (b <= 0 ? A : B) : C     All rows start bound for A. The split on a diverts those
//                                     with a > 0 to C, and that on b the rest with b > 0 to B.
//                                     A row that stores neither is never touched.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "predict/reader.hpp"
#include "runtime/index_map.hpp"

namespace adaboost_cpp {

class SparseTraversal {
 public:
  /// A row among those at hand, or an entry within a column.
  using Index = std::uint16_t;
  static constexpr std::size_t most_rows = 8192;

  /// The stored values of some rows, by the features that the trees use. Entry 0 of each is a zero.
  struct Columns {
    std::size_t rows;
    std::vector<std::size_t> starts;
    Buffer<Index> row;
    Buffer<double> value;
    /// For each column that is not very sparse, the entry of every row; null for the others.
    std::vector<Index*> entry_of;
    std::vector<Index> entries;
  };

  static bool can_run(const Reader& reader) { return reader.sparse(); }

  /// `trees` must outlive it.
  SparseTraversal(const Trees& trees, std::span<const std::size_t> deep);

  void gather(const Reader& reader, std::size_t begin, std::size_t rows, Columns& out) const;
  void find_leaves(std::size_t tree, const Columns& columns, std::int32_t* leaves) const;

 private:
  struct Split {
    std::uint32_t column;
    std::int32_t node;
    std::int32_t from, to;  ///< The leaves that zeros reach from this node, and its other child.
    bool left;              ///< Whether that child is the left one.
  };
  struct CompiledTree {
    std::int32_t leaf;  ///< That of a row of zeros.
    std::size_t first_split, last_split;
  };

  /// Both list the rows that they divert in `diverted`, and return their number. The second also
  /// drops the rows that are no longer on the path from its list.
  std::size_t divert_stored(Split split, const Columns& columns, std::int32_t* leaves,
                            Index* diverted) const;
  std::size_t divert_listed(Split split, const Columns& columns, Index* listed, std::size_t& count,
                            std::int32_t* leaves, Index* diverted) const;

  const Trees& trees_;
  IndexMap column_of_;
  std::size_t columns_ = 0;
  std::vector<CompiledTree> compiled_;  ///< By tree.
  std::vector<Split> splits_;
};

}  // namespace adaboost_cpp
