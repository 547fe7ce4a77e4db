// The rows in each node of the current tree, in ascending order. Dividing a node only records a
// bit per row; a child's list is written when someone asks for it. A stump's leaves never are.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "data/examples.hpp"
#include "runtime/threads.hpp"
#include "tree/global_counts.hpp"

namespace adaboost_cpp {

/// Rows `begin` to `end - 1`.
struct RowRange {
  Row begin, end;
};

/// Those of some ascending rows that lie in a range.
Rows within(Rows rows, RowRange range);

class RowPartition {
 public:
  /// Starts a tree whose node 0 holds these rows. They must outlive it. Large nodes are divided and
  /// listed on the threads.
  void reset(Rows root, Threads& threads);
  /// Starts a flat tree in which node k holds the rows with `node_of[row] == k`.
  void assign(std::span<const std::size_t> node_of, std::size_t nodes);

  /// Starts a tree whose node 0 is a leaf of another tree, and that works within that leaf's share
  /// of the other's memory. Subtrees from different leaves can grow at the same time.
  void start_subtree(RowPartition& tree, std::size_t node);
  /// Writes the leaves' lists, which `attach` needs.
  void list_leaves();
  /// Appends the subtree's nodes, but for its first. Only its leaves' rows can then be read.
  void attach(const RowPartition& subtree);

  /// Adds a left and a right child, and returns the first. `mark(rows, mask, thread)` sets a bit
  /// for each row that goes left. After that, only the children's rows can be read.
  template <class Mark>
  std::size_t divide(std::size_t node, Mark&& mark) {
    const Rows own = begin_division(node);
    std::uint64_t* mask = masks_.data() + nodes_[node].mask;
    if (!threads_ || own.size() <= 2 * marked_rows) {
      mark(own, mask, std::size_t{0});
      return add_children(node);
    }
    threads_->run_ranges(own.size(), are_consecutive(own) ? range_rows : marked_rows,
                         marking_cost(own),
                         [&](std::size_t begin, std::size_t end, std::size_t thread) {
                           mark(own.subspan(begin, end - begin), mask + begin / 64, thread);
                         });
    return add_children(node);
  }

  /// Exchanges the rows of a left child, which has no children, and its sibling.
  void swap_siblings(std::size_t left);

  std::size_t size(std::size_t node) const { return nodes_[node].size; }
  Rows rows(std::size_t node);
  /// These two are safe to call from several threads.
  std::size_t count(std::size_t node, RowRange range) const;
  std::size_t copy(std::size_t node, RowRange range, Row* out) const;

  /// The global counts of these leaves are right after the reducer's next exchange.
  void queue_global_counts(const Examples& examples, std::span<const std::size_t> leaves);
  const GlobalCounts& global_counts() const { return global_counts_; }
  std::size_t global_size(std::size_t node) const {
    return global_counts_.empty() ? size(node) : global_counts_.rows(node);
  }

 private:
  struct Node {
    const Row* list;  ///< Null until it is written.
    std::size_t offset, size;
    std::size_t parent;
    std::size_t mask;  ///< Once divided: where its bits start.
    bool marked;       ///< Whether its rows are those whose bits are set.
    bool odd;          ///< Children use the other of the two buffers, within their parent's range.
  };

  /// Rows to a task, in listing and in marking scattered rows.
  static constexpr std::size_t range_rows = 4096, marked_rows = 1024;

  /// Consecutive rows' codes are read in place, and those of rows far apart miss the cache.
  static std::size_t marking_cost(Rows rows) {
    const std::size_t span = rows.back() - rows.front();
    return are_consecutive(rows) ? span / 16
           : span < 200'000      ? rows.size() / 2
                                 : std::min(rows.size() / 2 + span / 32, 3 * rows.size());
  }

  bool is_large(std::size_t node) const { return threads_ && size(node) > 2 * range_rows; }
  void list_children(std::size_t left);
  void list_with_sibling(std::size_t node);
  Rows begin_division(std::size_t node);
  std::size_t add_children(std::size_t node);
  RowRange positions(const Node& node, RowRange range) const;

  Threads* threads_ = nullptr;
  std::vector<Node> nodes_;
  std::vector<std::size_t> marked_before_;  ///< By range of rows.
  std::vector<std::uint64_t> masks_;
  std::size_t mask_words_ = 0;
  Buffer<Row> storage_;
  std::array<Row*, 2> buffers_{};
  GlobalCounts global_counts_;
};

}  // namespace adaboost_cpp
