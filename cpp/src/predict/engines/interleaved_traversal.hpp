// The engine for deep trees on many rows. Eight rows descend together, so that their cache misses
// overlap, and a step is arithmetic with no branch (VPred; Asadi, Lin and de Vries 2014). Values
// become integer keys of the same order, siblings are neighbours, and a leaf leads to itself:
//
//   next = left + (key > limit)
//
// At the node {limit 5, left 8}, the keys 2, 5 and 9 go to the nodes 8, 8 and 9.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "predict/reader.hpp"
#include "runtime/index_map.hpp"

namespace adaboost_cpp {

class InterleavedTraversal {
 public:
  using Key = std::uint64_t;
  static constexpr std::size_t most_rows = 2048;

  /// Some rows as keys: for each group of eight rows, one column after the other.
  struct Keys {
    std::size_t rows;
    bool missing;
    Buffer<Key> values;
  };

  /// Takes the trees, but for lone leaves and those whose sets of categories would need too much
  /// memory.
  InterleavedTraversal(const Trees& trees, std::span<const std::size_t> deep);

  bool can_run(std::size_t tree) const { return compiled_[tree].depth > 0; }
  /// The keys of a row.
  std::size_t columns() const { return columns_.size(); }
  /// How many rows to convert at a time: their keys should stay in the cache.
  std::size_t rows_at_once() const;

  void convert(const Reader& reader, std::size_t begin, std::size_t rows, Keys& keys) const;
  void find_leaves(std::size_t tree, const Keys& keys, std::int32_t* leaves) const;

 private:
  static constexpr std::size_t group = 8;

  /// What a step has to allow for. Each kind costs more than the one before.
  enum class Kind { plain, missing, categories };

  struct Column {
    std::int32_t feature;
    /// If not 0, a key is a category below this number, or the number itself for any other value.
    std::uint32_t categories;
    std::int32_t encoding;
  };
  // A row goes to `left`, or to the node after it where its key is above the limit, once the node's
  // bias is added to both. The key of NaN is the greatest, and a bias of 1 wraps it round. For a
  // split on categories, the bias is the start of its set, which decides instead. A leaf leads to
  // itself.
  struct Node {
    Key limit;
    std::uint32_t offset;  ///< Of the column's keys, within a group.
    std::uint32_t left;
  };
  struct CompiledTree {
    std::uint32_t root, size;
    std::uint32_t depth;  ///< By which most rows are at a leaf; 0 for a tree that was left out.
    bool categories;
  };

  void list_columns(const Trees& trees, std::span<const std::size_t> deep);
  std::uint32_t column_of(const Trees& trees, std::int32_t node) const;
  bool sets_fit(const Trees& trees, std::size_t tree) const;
  CompiledTree add_tree(const Trees& trees, std::size_t tree);
  std::uint32_t add_set(std::span<const std::int32_t> left, std::uint32_t categories);

  /// Both return whether a value is missing.
  bool convert_dense(const Reader& reader, std::size_t begin, std::size_t rows, Key* out) const;
  bool convert_sparse(const Reader& reader, std::size_t begin, std::size_t rows, Key* out) const;
  std::size_t place_of(std::size_t row) const {
    return row / group * group * columns() + row % group;
  }

  template <Kind kind, class StartOf>
  void advance(std::uint32_t* positions, std::size_t times, StartOf start_of) const;
  template <Kind kind>
  void descend(const CompiledTree& compiled, const Keys& keys, std::int32_t* leaves) const;

  std::vector<Column> columns_;     ///< By feature.
  IndexMap numeric_, categorical_;  ///< Their columns.
  IndexMap encoded_;                ///< By feature, the first column that has an encoding.
  std::vector<std::uint32_t> column_of_encoding_;
  const Trees& trees_;
  std::vector<CompiledTree> compiled_;  ///< By tree.
  /// For each split on categories, by key: 1 to go right. The first and the last entry are spare.
  std::vector<std::uint8_t> sets_{0};
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> biases_;  ///< By node.
  std::vector<std::int32_t> leaves_;   ///< By node: the model's node, or -1 for a split.
};

}  // namespace adaboost_cpp
