// An estimate of the number of distinct hashes on all shards, to about 2% (HyperLogLog; Flajolet et
// al. 2007). It does not depend on the order of the hashes, or on which shard has which.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "distributed/reducer.hpp"
#include "runtime/random.hpp"

namespace adaboost_cpp {

class DistinctSketch {
 public:
  void add(std::uint64_t key) {
    const std::uint64_t hash = scramble(key + 1);
    double& longest = runs_[hash % size];
    longest = std::max<double>(longest, std::countl_zero(hash) + 1);
  }

  /// Every shard must call it.
  double count(Reducer& reducer) {
    reducer.maximize(runs_);
    reducer.exchange();
    const auto empty = static_cast<double>(std::ranges::count(runs_, 0.0));
    if (empty > size / 12) return size * std::log(size / empty);
    double sum = 0;
    for (const double run : runs_) sum += std::ldexp(1, -static_cast<int>(run));
    return 0.7211 * size * size / sum;
  }

 private:
  static constexpr int size = 4096;
  std::vector<double> runs_ = std::vector<double>(size);  ///< Of leading zeros, by bucket.
};

}  // namespace adaboost_cpp
