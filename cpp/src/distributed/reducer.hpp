// All that training knows about other machines. When the rows are divided into shards, every shard
// runs the same code, and wherever that sums over rows, the shards add up their parts (an
// all-reduce). As all decisions follow from such sums, the shards decide alike, and each ends with
// the whole model. On one machine a part is already the whole, and the reducer does nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace adaboost_cpp {

/// Its arrays have the same lengths on every shard.
struct Message {
  std::vector<std::int64_t> counts;  ///< To be added up, modulo 2^64.
  std::vector<double> sums;          ///< To be added up.
  std::vector<double> peaks;         ///< The greatest is to be kept.
};

/// Thrown by an exchange that cannot be completed.
struct ShardLost : std::exception {
  const char* what() const noexcept override { return "A shard of the fit was lost."; }
};

class Reducer {
 public:
  /// Replaces this shard's message by the combination of all. Every shard must get the same bits.
  using Combine = std::function<void(Message&)>;

  /// For one machine. It has no state, so any thread may call it.
  Reducer() = default;
  Reducer(std::size_t rank, std::size_t count, Combine combine)
      : rank_(rank), count_(count), combine_(std::move(combine)) {}

  /// Whether exchanges cost a round trip, and so are worth batching.
  bool distributed() const { return static_cast<bool>(combine_); }
  std::size_t rank() const { return rank_; }
  std::size_t count() const { return count_; }

  /// These only queue their values, which the next `exchange` reads and overwrites.
  void add(std::span<std::int64_t> values) { push(counts_, values); }
  void add(std::span<double> values) { push(sums_, values); }
  void maximize(std::span<double> values) { push(peaks_, values); }

  /// One round trip, unless nothing is queued.
  void exchange() {
    if (counts_.empty() && sums_.empty() && peaks_.empty()) return;
    pack(counts_, message_.counts);
    pack(sums_, message_.sums);
    pack(peaks_, message_.peaks);
    combine_(message_);
    unpack(message_.counts, counts_);
    unpack(message_.sums, sums_);
    unpack(message_.peaks, peaks_);
  }

  double sum(double value) {
    add({&value, 1});
    exchange();
    return value;
  }

  /// The records of all shards, one after the other in the order of their ranks.
  std::vector<double> gather(std::vector<double> own) {
    if (!distributed()) return own;
    std::vector<std::int64_t> sizes(count_);
    sizes[rank_] = std::ssize(own);
    add(sizes);
    exchange();
    std::vector<double> all(std::reduce(sizes.begin(), sizes.end()));
    std::ranges::copy(own, all.begin() + std::reduce(sizes.begin(), sizes.begin() + rank_));
    add(all);
    exchange();
    return all;
  }

 private:
  template <class T>
  using Queue = std::vector<std::span<T>>;

  template <class T>
  void push(Queue<T>& queue, std::span<T> values) {
    if (distributed()) queue.push_back(values);
  }
  template <class T>
  static void pack(const Queue<T>& queue, std::vector<T>& flat) {
    flat.clear();
    for (const std::span<T> part : queue) flat.insert(flat.end(), part.begin(), part.end());
  }
  template <class T>
  static void unpack(const std::vector<T>& flat, Queue<T>& queue) {
    const T* next = flat.data();
    for (const std::span<T> part : queue)
      std::copy_n(std::exchange(next, next + part.size()), part.size(), part.begin());
    queue.clear();
  }

  std::size_t rank_ = 0, count_ = 1;
  Combine combine_;
  Queue<std::int64_t> counts_;
  Queue<double> sums_, peaks_;
  Message message_;
};

}  // namespace adaboost_cpp
