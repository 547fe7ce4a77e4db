#include "predict/engines/binned_trees.hpp"

#include <algorithm>

#include "model/splits.hpp"
#include "runtime/per_thread.hpp"

namespace adaboost_cpp {

// Nodes are renumbered breadth first, which makes siblings neighbours.
BinnedTrees::BinnedTrees(const Trees& trees, std::span<const std::size_t> small,
                         const History& history, const Contributions& contributions)
    : quantizer_(trees, small),
      coded_columns_(quantizer_.columns().size()),
      columns_(coded_columns_),
      trees_per_round_(history.trees_per_round()),
      width_(contributions.have_one_amount() ? 1 : contributions.outputs()),
      compiled_(trees.count()) {
  for (const std::size_t tree : small) {
    const std::int32_t root = trees.tree_start[tree];
    const std::size_t first = nodes_.size();
    CompiledTree& compiled =
        compiled_[tree] = {first, splits_.size(), 0, memberships_.size(), 0, 0};
    nodes_.push_back(root);
    for (std::size_t own = first; own < nodes_.size(); ++own) {
      const std::int32_t node = nodes_[own];
      if (trees.feature[node] < 0) continue;
      CodedSplit split = code_split(trees, node, compiled);
      split.node = static_cast<std::uint8_t>(own - first);
      split.left = static_cast<std::uint8_t>(nodes_.size() - first);
      splits_.push_back(split);
      nodes_.push_back(root + trees.left[node]);
      nodes_.push_back(root + trees.right[node]);
    }
    compiled.last_split = splits_.size();
    compiled.last_membership = memberships_.size();
    columns_ = std::max(columns_, coded_columns_ + compiled.subsets);
  }
  amounts_.resize(nodes_.size() * width_);
  contributions.each(nodes_.data(), nodes_.size(),
                     [&](std::size_t i, std::size_t k, double amount) {
                       amounts_[width_ == 1 ? i : i * width_ + k] += amount;
                     });
}

CodedSplit BinnedTrees::code_split(const Trees& trees, std::int32_t node, CompiledTree& compiled) {
  if (!is_categorical(trees, node)) {
    const auto [column, code] = quantizer_.place_of(node, trees.threshold[node]);
    const std::uint8_t bias = trees.missing_left[node] ? 0 : 255;
    return {static_cast<std::uint32_t>(column), 0, 0, bias, static_cast<std::uint8_t>(code + bias)};
  }
  const std::size_t own = coded_columns_ + compiled.subsets++;
  const std::size_t first = memberships_.size();
  for (const std::int32_t category : categories_of(trees, node)) {
    const auto [column, code] = quantizer_.place_of(node, category);
    if (memberships_.size() == first || memberships_.back().from != column)
      memberships_.push_back({column, own, {}});
    memberships_.back().member[code] = 1;
  }
  return {static_cast<std::uint32_t>(own), 0, 0, 255, 0};
}

Code* BinnedTrees::code_block(const Reader& reader, std::size_t begin, std::size_t count) const {
  auto& storage = per_thread<Buffer<Code>, struct BlockCodes>();
  Code* codes = storage.reserve(columns_ * block_rows);
  quantizer_.code_block(reader, begin, count, codes);
  return codes;
}

void BinnedTrees::route(const CompiledTree& compiled, Code* codes, Code* ends) const {
  std::fill_n(codes + coded_columns_ * block_rows, compiled.subsets * block_rows, 0);
  for (std::size_t k = compiled.first_membership; k < compiled.last_membership; ++k) {
    const Membership& membership = memberships_[k];
    const Code* __restrict from = codes + membership.from * block_rows;
    Code* __restrict to = codes + membership.to * block_rows;
    for (std::size_t i = 0; i < block_rows; ++i) to[i] |= membership.member[from[i]];
  }
  kernels().route(codes, splits_.data() + compiled.first_split,
                  compiled.last_split - compiled.first_split, ends);
}

void BinnedTrees::find_leaves(std::size_t tree, Code* codes, std::size_t count,
                              std::int32_t* leaves) const {
  alignas(64) Code ends[block_rows];
  route(compiled_[tree], codes, ends);
  const std::int32_t* nodes = nodes_.data() + compiled_[tree].first_node;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) leaves[i] = nodes[ends[i]];
}

void BinnedTrees::add_scores(std::span<const std::size_t> trees, Code* codes, std::size_t count,
                             const Contributions& contributions, double* scores) const {
  if (!contributions.have_one_amount()) return add_amounts(trees, codes, count, scores);
  if (trees_per_round_ == 1) {
    std::int32_t leaves[block_rows];
    for (const std::size_t tree : trees) {
      find_leaves(tree, codes, count, leaves);
      contributions.add(leaves, count, scores);
    }
    return;
  }
  const std::size_t outputs = trees_per_round_;
  for (auto first = trees.begin(); first != trees.end();) {
    const std::size_t output = *first % outputs;
    const auto last = std::partition_point(
        first, trees.end(), [=](std::size_t tree) { return tree % outputs == output; });
    double column[block_rows];
    for (std::size_t i = 0; i < count; ++i) column[i] = scores[i * outputs + output];
    add_amounts({std::exchange(first, last), last}, codes, count, column);
    for (std::size_t i = 0; i < count; ++i) scores[i * outputs + output] = column[i];
  }
}

void BinnedTrees::add_amounts(std::span<const std::size_t> trees, Code* codes, std::size_t count,
                              double* scores) const {
  alignas(64) Code ends[lookup_group][block_rows];
  Lookup lookups[lookup_group];
  for (std::size_t first = 0; first < trees.size(); first += lookup_group) {
    const std::size_t size = std::min(lookup_group, trees.size() - first);
    for (std::size_t k = 0; k < size; ++k) {
      const CompiledTree& compiled = compiled_[trees[first + k]];
      route(compiled, codes, ends[k]);
      lookups[k] = {ends[k], amounts_.data() + compiled.first_node * width_};
    }
    kernels().add_tables(lookups, size, count, width_, scores);
  }
}

}  // namespace adaboost_cpp
