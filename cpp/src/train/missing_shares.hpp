// A stump's cover counts the missing values in with one side. To give the share of the rows in each
// step of a scorecard, a model of stumps also needs the share that was missing.
#pragma once

#include <map>

#include "data/binned.hpp"

namespace adaboost_cpp {

class MissingShares {
 public:
  /// Counts nothing unless the options ask for stumps. With shards, all must call it.
  MissingShares(const Binned& binned, const Options& options);

  /// Replaces the lists of levels by one for each feature of numbers that a split reads.
  void write(Trees& trees) const;

 private:
  const Binned& binned_;
  bool stumps_;
  std::map<std::size_t, double> shares_;  ///< By column, for those that have missing values.
};

}  // namespace adaboost_cpp
