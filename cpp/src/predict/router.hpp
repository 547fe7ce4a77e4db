// Shallow trees without branches: every split of a tree is applied to a whole block of codes.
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

  Router() = default;
  Router(const Trees& trees, std::span<const std::size_t> shallow, const Coder& coder,
         const Contributions& contributions);

  /// A split on categories gets a column of its own after the coder's: 1 for left, 0 for right.
  std::size_t columns() const { return coded_columns_ + subsets_; }
  void mark_subsets(Code* codes) const;

  /// For the k-th of the shallow trees.
  void find_leaves(std::size_t k, const Code* codes, std::int32_t* leaves) const;
  void add_scores(const Code* codes, std::size_t count, const Contributions& contributions,
                  double* scores) const;

 private:
  struct Membership {
    std::size_t from, to;
    std::array<Code, 256> member;
  };

  CodedSplit code_split(const Trees& trees, std::int32_t node, const Coder& coder);
  void route(std::size_t k, const Code* codes, Code* ends) const;

  std::size_t coded_columns_ = 0;
  std::size_t subsets_ = 0;
  std::vector<Membership> memberships_;
  std::vector<CodedSplit> splits_;
  std::vector<std::size_t> split_start_{0};
  std::vector<std::size_t> node_start_;
  std::vector<std::int32_t> nodes_;  ///< The model's node for each of ours.
  std::vector<double> amounts_;      ///< Their contributions, unless leaves vote among many.
};

}  // namespace adaboost_cpp
