#include "predict/router.hpp"

#include <algorithm>

namespace adaboost_cpp {

// Nodes are renumbered breadth first, which makes siblings neighbours.
Router::Router(const Trees& trees, std::span<const std::size_t> shallow, const Coder& coder,
               const Contributions& contributions)
    : coded_columns_(coder.columns().size()) {
  for (const std::size_t tree : shallow) {
    const std::int32_t root = trees.tree_start[tree];
    const std::size_t first = nodes_.size();
    node_start_.push_back(first);
    nodes_.push_back(root);
    for (std::size_t own = first; own < nodes_.size(); ++own) {
      const std::int32_t node = nodes_[own];
      if (trees.feature[node] < 0) continue;
      CodedSplit split = code_split(trees, node, coder);
      split.node = static_cast<std::uint8_t>(own - first);
      split.left = static_cast<std::uint8_t>(nodes_.size() - first);
      splits_.push_back(split);
      nodes_.push_back(root + trees.left[node]);
      nodes_.push_back(root + trees.right[node]);
    }
    split_start_.push_back(splits_.size());
  }
  if (contributions.votes || contributions.amounts.empty()) return;
  amounts_.resize(nodes_.size() * contributions.outputs);
  contributions.add(nodes_.data(), nodes_.size(), amounts_.data());
}

CodedSplit Router::code_split(const Trees& trees, std::int32_t node, const Coder& coder) {
  const std::int32_t feature = trees.feature[node];
  if (trees.category_start[node] == trees.category_start[node + 1]) {
    const auto [column, code] = coder.place_of(feature, false, trees.threshold[node]);
    const std::uint8_t bias = trees.missing_left[node] ? 0 : 255;
    return {static_cast<std::uint32_t>(column), 0, 0, bias, static_cast<std::uint8_t>(code + bias)};
  }
  const std::size_t own = coded_columns_ + subsets_++;
  for (std::int32_t k = trees.category_start[node]; k < trees.category_start[node + 1]; ++k) {
    const auto [column, code] = coder.place_of(feature, true, trees.categories[k]);
    if (memberships_.empty() || memberships_.back().to != own || memberships_.back().from != column)
      memberships_.push_back({column, own, {}});
    memberships_.back().member[code] = 1;
  }
  return {static_cast<std::uint32_t>(own), 0, 0, 255, 0};
}

void Router::mark_subsets(Code* codes) const {
  std::fill_n(codes + coded_columns_ * block_rows, subsets_ * block_rows, 0);
  for (const Membership& membership : memberships_) {
    const Code* __restrict from = codes + membership.from * block_rows;
    Code* __restrict to = codes + membership.to * block_rows;
    for (std::size_t i = 0; i < block_rows; ++i) to[i] |= membership.member[from[i]];
  }
}

void Router::route(std::size_t k, const Code* codes, Code* ends) const {
  kernels().route(codes, splits_.data() + split_start_[k], split_start_[k + 1] - split_start_[k],
                  ends);
}

void Router::find_leaves(std::size_t k, const Code* codes, std::int32_t* leaves) const {
  alignas(64) Code ends[block_rows];
  route(k, codes, ends);
  const std::int32_t* nodes = nodes_.data() + node_start_[k];
  for (std::size_t i = 0; i < block_rows; ++i) leaves[i] = nodes[ends[i]];
}

void Router::add_scores(const Code* codes, std::size_t count, const Contributions& contributions,
                        double* scores) const {
  const std::size_t trees = node_start_.size();
  if (contributions.votes) {
    std::int32_t leaves[block_rows];
    for (std::size_t k = 0; k < trees; ++k) {
      find_leaves(k, codes, leaves);
      contributions.add(leaves, count, scores);
    }
    return;
  }
  alignas(64) Code ends[lookup_group][block_rows];
  Lookup lookups[lookup_group];
  for (std::size_t first = 0; first < trees; first += lookup_group) {
    const std::size_t size = std::min(lookup_group, trees - first);
    for (std::size_t k = 0; k < size; ++k) {
      route(first + k, codes, ends[k]);
      lookups[k] = {ends[k], amounts_.data() + node_start_[first + k] * contributions.outputs};
    }
    kernels().add_tables(lookups, size, count, contributions.outputs, scores);
  }
}

}  // namespace adaboost_cpp
