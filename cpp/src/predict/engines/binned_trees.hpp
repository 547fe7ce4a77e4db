// The engine for small trees. A block of rows is binned once, to one byte a value. Each row keeps
// the number of its node in a byte too, and every split, parents first, is applied to all the rows
// with vector compares: those that are at the split move to a child, and the others stay.
//
//   node  0 0 0 0   split 0: bin of a <= 3, children 1 and 2   bins of a  1 5 3 9
//   node  1 2 1 2   split 2: bin of b <= 0, children 3 and 4   bins of b  7 0 0 2
//   node  1 3 1 4
//
// That is more comparisons than a walk makes, but 32 or more to an instruction, and no branch.
// V-QuickScorer (Lucchese et al. 2016) makes the same trade, with bit masks of leaves.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "predict/contributions.hpp"
#include "predict/engines/quantizer.hpp"

namespace adaboost_cpp {

class BinnedTrees {
 public:
  /// A node's number must fit a byte.
  static bool can_run(const Trees& trees, std::size_t tree) {
    return count_nodes(trees, tree) <= 255;
  }

  BinnedTrees(const Trees& trees, std::span<const std::size_t> small, const History& history,
              const Contributions& contributions);

  const Quantizer& quantizer() const { return quantizer_; }
  /// The quantizer's columns, and room after them for one tree's splits on categories. They last
  /// until the thread's next call.
  Code* code_block(const Reader& reader, std::size_t begin, std::size_t count) const;

  void find_leaves(std::size_t tree, Code* codes, std::size_t count, std::int32_t* leaves) const;
  /// Scalar trees of many outputs must come output by output.
  void add_scores(std::span<const std::size_t> trees, Code* codes, std::size_t count,
                  const Contributions& contributions, double* scores) const;

 private:
  // Marks column `to` with 1 where a category of column `from` goes left.
  struct Membership {
    std::size_t from, to;
    std::array<Code, 256> member;
  };
  struct CompiledTree {
    std::size_t first_node, first_split, last_split, first_membership, last_membership, subsets;
  };

  CodedSplit code_split(const Trees& trees, std::int32_t node, CompiledTree& compiled);
  void route(const CompiledTree& compiled, Code* codes, Code* ends) const;
  void add_amounts(std::span<const std::size_t> trees, Code* codes, std::size_t count,
                   double* scores) const;

  Quantizer quantizer_;
  std::size_t coded_columns_, columns_;
  std::size_t trees_per_round_, width_;
  std::vector<CompiledTree> compiled_;  ///< By tree.
  std::vector<Membership> memberships_;
  std::vector<CodedSplit> splits_;
  std::vector<std::int32_t> nodes_;  ///< The model's node for each of ours.
  std::vector<double> amounts_;      ///< Their contributions, `width_` each.
};

}  // namespace adaboost_cpp
