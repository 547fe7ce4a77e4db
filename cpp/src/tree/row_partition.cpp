#include "tree/row_partition.hpp"

#include <algorithm>
#include <utility>

namespace adaboost_cpp {
namespace {

bool is_identity(Rows rows) { return !rows.empty() && rows.back() == rows.size() - 1; }

std::size_t position_of(Rows rows, Row row) {
  if (rows.empty() || row <= rows.front()) return 0;
  if (row > rows.back()) return rows.size();
  if (is_identity(rows)) return row;
  const Row* first = rows.data();
  for (std::size_t size = rows.size(); size > 1; size -= size / 2)
    first += first[size / 2] < row ? size / 2 : 0;
  return static_cast<std::size_t>(first - rows.data()) + 1;
}

}  // namespace

Rows within(Rows rows, RowRange range) {
  const std::size_t begin = position_of(rows, range.begin);
  return rows.subspan(begin, position_of(rows, range.end) - begin);
}

void RowPartition::reset(Rows root, Threads& threads) {
  threads_ = threads.count() > 1 ? &threads : nullptr;
  nodes_.assign(1, {root.data(), 0, root.size(), 0, 0, false, false});
  mask_words_ = 0;
  Row* storage = storage_.reserve(2 * root.size());
  buffers_ = {storage, storage + root.size()};
}

void RowPartition::start_subtree(RowPartition& tree, std::size_t node) {
  tree.list_with_sibling(node);
  nodes_.assign(1, tree.nodes_[node]);
  mask_words_ = 0;
  buffers_ = tree.buffers_;
}

void RowPartition::list_leaves() {
  for (std::size_t node = 0; node < nodes_.size(); ++node) rows(node);
}

void RowPartition::attach(const RowPartition& subtree) {
  nodes_.insert(nodes_.end(), subtree.nodes_.begin() + 1, subtree.nodes_.end());
}

// A node's children overwrite its parent's list, which the sibling's comes from.
void RowPartition::list_with_sibling(std::size_t node) {
  rows(node);
  if (node > 0) rows(node % 2 ? node + 1 : node - 1);
}

void RowPartition::assign(std::span<const std::size_t> node_of, std::size_t nodes) {
  Row* lists = storage_.reserve(node_of.size());
  nodes_.assign(nodes, {});
  for (const std::size_t node : node_of) ++nodes_[node].size;
  std::size_t offset = 0;
  for (Node& node : nodes_) {
    node.list = lists + offset;
    node.offset = offset;
    offset += std::exchange(node.size, 0);
  }
  for (std::size_t row = 0; row < node_of.size(); ++row) {
    Node& node = nodes_[node_of[row]];
    lists[node.offset + node.size++] = static_cast<Row>(row);
  }
}

Rows RowPartition::rows(std::size_t index) {
  Node& node = nodes_[index];
  if (!node.list && is_large(node.parent)) list_children(index - 1 + index % 2);
  if (!node.list) {
    Row* list = buffers_[node.odd] + node.offset;
    copy(index, {0, ~Row{0}}, list);
    node.list = list;
  }
  return {node.list, node.size};
}

void RowPartition::list_children(std::size_t left) {
  const Node& parent = nodes_[nodes_[left].parent];
  const std::uint64_t* mask = masks_.data() + parent.mask;
  const Row* source = is_identity({parent.list, parent.size}) ? nullptr : parent.list;
  marked_before_.assign(1, 0);
  for (std::size_t begin = 0; begin + range_rows < parent.size; begin += range_rows)
    marked_before_.push_back(marked_before_.back() +
                             kernels().count_bits(mask, begin, begin + range_rows));
  const std::span children(&nodes_[left], 2);
  threads_->run_ranges(parent.size, range_rows, parent.size / 2,
                       [&](std::size_t begin, std::size_t end, std::size_t) {
                         const std::size_t marked = marked_before_[begin / range_rows];
                         for (const Node& child : children)
                           kernels().select_rows(mask, child.marked, begin, end, source,
                                                 buffers_[child.odd] + child.offset +
                                                     (child.marked ? marked : begin - marked));
                       });
  for (Node& child : children) child.list = buffers_[child.odd] + child.offset;
}

Rows RowPartition::begin_division(std::size_t node) {
  list_with_sibling(node);
  const Rows own = rows(node);
  if (node > 0 && node + 2 >= nodes_.size()) mask_words_ = nodes_[nodes_[node].parent].mask;
  nodes_[node].mask = mask_words_;
  mask_words_ += ceil_div(own.size(), 64);
  if (masks_.size() < mask_words_) masks_.resize(mask_words_);
  return own;
}

std::size_t RowPartition::add_children(std::size_t index) {
  const Node node = nodes_[index];
  const std::size_t left = kernels().count_bits(masks_.data() + node.mask, 0, node.size);
  nodes_.push_back({nullptr, node.offset, left, index, 0, true, !node.odd});
  nodes_.push_back({nullptr, node.offset + left, node.size - left, index, 0, false, !node.odd});
  return nodes_.size() - 2;
}

void RowPartition::swap_siblings(std::size_t left) {
  std::swap(nodes_[left], nodes_[left + 1]);
  global_counts_.swap(left, left + 1);
}

RowRange RowPartition::positions(const Node& node, RowRange range) const {
  const Rows part = within({node.list, node.size}, range);
  const auto begin = static_cast<Row>(part.data() - node.list);
  return {begin, static_cast<Row>(begin + part.size())};
}

std::size_t RowPartition::count(std::size_t index, RowRange range) const {
  const Node& node = nodes_[index];
  if (node.list) return within({node.list, node.size}, range).size();
  const Node& parent = nodes_[node.parent];
  const auto [begin, end] = positions(parent, range);
  const std::size_t left = kernels().count_bits(masks_.data() + parent.mask, begin, end);
  return node.marked ? left : end - begin - left;
}

std::size_t RowPartition::copy(std::size_t index, RowRange range, Row* out) const {
  const Node& node = nodes_[index];
  if (node.list) {
    const Rows part = within({node.list, node.size}, range);
    std::ranges::copy(part, out);
    return part.size();
  }
  const Node& parent = nodes_[node.parent];
  const auto [begin, end] = positions(parent, range);
  const Row* source = is_identity({parent.list, parent.size}) ? nullptr : parent.list;
  return kernels().select_rows(masks_.data() + parent.mask, node.marked, begin, end, source, out);
}

void RowPartition::queue_global_counts(const Examples& examples,
                                       std::span<const std::size_t> leaves) {
  if (!examples.reducer.distributed()) return;
  const std::vector<Row>& start = examples.class_start;
  global_counts_.resize(start.size() - 1, nodes_.size());
  for (const std::size_t leaf : leaves) {
    const std::span<Fixed> counts = global_counts_.of(leaf);
    for (std::size_t k = 0; k < counts.size(); ++k)
      counts[k] = static_cast<Fixed>(count(leaf, {start[k], start[k + 1]}));
    examples.reducer.add(counts);
  }
}

}  // namespace adaboost_cpp
