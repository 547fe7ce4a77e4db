// A column's buckets over all shards, found without any row leaving its own. The shards count their
// values into the same cells. Each cell in which an edge may fall is then cut into a few equal
// parts, and those are counted, again and again until such buckets are single values.
#pragma once

#include <vector>

#include "data/value_buckets.hpp"
#include "distributed/reducer.hpp"

namespace adaboost_cpp {

template <class Value>
class SharedBuckets {
 public:
  /// `count` and `open` each leave counts to be queued, exchanged and then absorbed.
  void count(const Column<Value>& column, const CellMap& map);
  /// Returns whether any bucket was wanted.
  /// `ever_wanted` must cover every bucket of which this or a later pass opens a part.
  bool open(const Opener& wanted, const Opener& ever_wanted);
  void queue(Reducer& reducer);
  void absorb();
  /// Gives each of this shard's values its bucket's code.
  void write_codes(Code* out);

  /// The same on every shard.
  std::span<ValueBucket> buckets() { return buckets_; }
  bool has_missing() const { return missing_ > 0; }

 private:
  void clear_parts(std::size_t count);
  void add_to_part(std::size_t part, const ValueBucket& bucket);
  std::vector<std::size_t> select(const Opener& wanted) const;
  void sort_cells(const std::vector<std::size_t>& cells);

  ValueBuckets<Value> own_;
  bool sorted_ = false;
  double missing_ = 0;
  std::vector<ValueBucket> buckets_;
  std::vector<std::size_t> opened_;  ///< Positions in `buckets_`.
  std::vector<Fixed> totals_;        ///< Per part: its rows and its weight.
  std::vector<double> ends_;         ///< Per part: minus its least value, and its greatest.
};

}  // namespace adaboost_cpp
