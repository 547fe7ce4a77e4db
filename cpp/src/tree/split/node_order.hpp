// A node's rows in the order of each feature, taken from the table's Ranking without sorting.
#pragma once

#include <span>
#include <vector>

#include "data/binned.hpp"

namespace adaboost_cpp {

class NodeOrder {
 public:
  /// Without `small_nodes`, every node costs as much as the root, which spares some memory.
  NodeOrder(const Binned& binned, bool small_nodes, Threads& threads)
      : binned_(binned),
        ranking_(binned.ranking(small_nodes, threads)),
        threads_(threads),
        filtered_(threads.count()),
        listers_(threads.count()) {}

  /// `allowed` is by slot, and null if `slots` are all of them.
  void enter(Rows rows, std::span<const std::uint32_t> slots, const std::uint8_t* allowed);

  /// Some features are left out if all the rows are in their gaps.
  std::size_t features() const { return columns_.size(); }
  std::uint32_t slot(std::size_t feature) const { return columns_[feature].slot; }
  std::uint32_t gap_rank(std::size_t feature) const { return ranking_.gap_rank[slot(feature)]; }
  /// Holds until the thread's next call.
  std::span<const Ranked> items(std::size_t feature, std::size_t thread);
  /// About how many there are in all the features.
  std::size_t size() const { return size_; }

 private:
  struct Column {
    std::uint32_t slot;
    std::span<const Ranked> items;
  };

  /// One task's part of listing a small node.
  struct alignas(64) Lister {
    /// A bit per item of the ranking, and a bit per word of those. All clear between calls.
    std::vector<std::uint64_t> marks, marked_words;
    Buffer<Ranked> listed;
    std::vector<Column> columns;
  };

  void mark(Rows rows, std::span<const std::uint32_t> slots, Lister& own) const;
  void list_marked(const std::uint8_t* allowed, Lister& own) const;

  const Binned& binned_;
  const Ranking& ranking_;
  Threads& threads_;
  std::vector<Column> columns_;
  std::size_t size_ = 0;
  bool filters_ = false;  ///< Whether the columns still have other nodes' rows.
  std::vector<std::uint8_t> is_member_;
  std::vector<Buffer<Ranked>> filtered_;  ///< By thread.
  std::vector<Lister> listers_;
};

}  // namespace adaboost_cpp
