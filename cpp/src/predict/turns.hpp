// Deep trees on sparse rows, without a step for any zero. From each node, zeros lead to one leaf,
// so a row is taken to be bound for that leaf until a stored value turns it off the path. Each
// split, parents first, therefore looks only at the values that are stored in its feature.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "predict/feature_map.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

class Turns {
 public:
  /// The stored values of some rows, by the features that the trees use.
  struct Columns {
    std::size_t rows;
    std::vector<std::size_t> starts;
    Buffer<std::uint32_t> row;
    Buffer<double> value;
  };

  /// `trees` must outlive it.
  Turns(const Trees& trees, std::span<const std::size_t> deep);

  std::size_t columns() const { return uses_.size(); }

  /// Returns how many values all the trees together would look at.
  std::size_t count(const Reader& reader, std::size_t begin, std::size_t rows, Columns& out) const;
  /// Completes the columns that were counted for the same rows.
  void gather(const Reader& reader, std::size_t begin, Columns& out) const;
  void find_leaves(std::size_t tree, const Columns& columns, std::int32_t* leaves) const;

 private:
  struct Turn {
    std::uint32_t column;
    std::int32_t node;
    std::int32_t from, to;  ///< The leaves that zeros reach from this node, and its other child.
    bool left;              ///< Whether that child is the left one.
  };
  struct Program {
    std::int32_t leaf;  ///< That of a row of zeros.
    std::size_t first_turn, last_turn;
  };

  const Trees& trees_;
  FeatureMap column_of_;
  std::vector<std::size_t> uses_;  ///< By column: the number of its splits.
  std::vector<Program> programs_;  ///< By tree.
  std::vector<Turn> turns_;
};

}  // namespace adaboost_cpp
