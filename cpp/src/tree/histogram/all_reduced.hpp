// A histogram over all shards. Each shard builds, carries and subtracts histograms of its own rows
// as one machine would, and only the copy that the split search reads is added up.
#pragma once

#include <algorithm>

#include "tree/histogram/histograms.hpp"

namespace adaboost_cpp {

class AllReducedHistogram {
 public:
  /// `histogram()` is the sum of every shard's `own` after the shards' next exchange.
  void queue(const Histogram& own, std::size_t cells, Reducer& reducer) {
    Fixed* copy = cells_.reserve(own.size() * cells);
    histogram_.clear();
    for (std::size_t k = 0; k < own.size(); ++k) {
      std::copy_n(own[k].cells, cells, copy + k * cells);
      histogram_.push_back({copy + k * cells, false});
    }
    reducer.add({copy, own.size() * cells});
  }

  const Histogram& histogram() const { return histogram_; }

 private:
  Buffer<Fixed> cells_;
  Histogram histogram_;
};

}  // namespace adaboost_cpp
