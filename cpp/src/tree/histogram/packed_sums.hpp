// Histograms of packed gradient pairs. Rows are taken some thousands at a time: their words are
// added into one small plane that stays in the first cache, which is then unpacked into the
// histogram. So a row costs one addition a feature, and the sums are exact however many there are.
#pragma once

#include <array>
#include <vector>

#include "data/binned.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {

class PackedSums {
 public:
  /// Hessians, gradients, and counts or null.
  using Planes = std::array<Fixed*, 3>;

  explicit PackedSums(const Binned& binned) : binned_(binned) {}

  /// Overwrites the planes, in some blocks, with the sums over some rows.
  void sum(const GradientPairs& pairs, Rows rows, std::size_t first_block, std::size_t last_block,
           const Planes& planes);

 private:
  const Binned& binned_;
  Buffer<Fixed> words_;
  Buffer<Fixed> cells_;  ///< All zero between calls.
};

}  // namespace adaboost_cpp
