// Small trees without branches: every split of a tree is applied to a whole block of codes.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "predict/coder.hpp"
#include "predict/contributions.hpp"

namespace adaboost_cpp {

class Router {
 public:
  /// A node's number must fit a byte.
  static constexpr std::int32_t most_nodes = 255;

  Router(const Trees& trees, std::span<const std::size_t> small, const History& history,
         const Contributions& contributions);

  const Coder& coder() const { return coder_; }
  /// The coder's columns, and room after them for one tree's splits on categories. They last until
  /// the thread's next call.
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
  struct Program {
    std::size_t first_node, first_split, last_split, first_membership, last_membership, subsets;
  };

  CodedSplit code_split(const Trees& trees, std::int32_t node, Program& program);
  void route(const Program& program, Code* codes, Code* ends) const;
  void add_amounts(std::span<const std::size_t> trees, Code* codes, std::size_t count,
                   double* scores) const;

  Coder coder_;
  std::size_t coded_columns_, columns_;
  std::size_t trees_per_round_, width_;
  std::vector<Program> programs_;  ///< By tree.
  std::vector<Membership> memberships_;
  std::vector<CodedSplit> splits_;
  std::vector<std::int32_t> nodes_;  ///< The model's node for each of ours.
  std::vector<double> amounts_;      ///< Their contributions, unless leaves vote among many.
};

}  // namespace adaboost_cpp
