// One thread's part in filling dense histograms: some rows, in some blocks of features.
//
// Rows are taken a chunk at a time. Their values are gathered once and then added block by block,
// while the next chunk's codes and values are fetched from memory.
#pragma once

#include <array>

#include "data/binned.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {

struct BlockRange {
  std::size_t first, last;
};

class alignas(64) RowAdder {
 public:
  /// Hessians, gradients, counts and squares. The last two may be null.
  using PairPlanes = std::array<Fixed*, 4>;

  explicit RowAdder(const Binned& binned) : binned_(binned) {}

  // These two add to a plane: given values, or a channel's.
  void add_values(Rows rows, const Fixed* values, BlockRange blocks, Fixed* plane) const;
  void add_channel(const RowStatistics& statistics, const Sum& sum, Rows rows, BlockRange blocks,
                   Fixed* plane);
  /// Adds packed words to a plane of them. Their total must fit.
  void add_words(const GradientPairs& pairs, Rows rows, BlockRange blocks, Fixed* plane);

  // These two overwrite the planes. The first adds packed words for as long as they fit, and then
  // unpacks them, so that a row costs one addition a feature however many rows there are.
  void sum_packed(const GradientPairs& pairs, Rows rows, BlockRange blocks, PairPlanes planes);
  void sum_wide(const GradientPairs& pairs, std::size_t output, double square_scale, Rows rows,
                BlockRange blocks, PairPlanes planes);

 private:
  static constexpr std::size_t chunk = 2048;

  template <class Body>
  void each_band(BlockRange blocks, Body body) const;
  /// Adds the first `count` rows. Cell 0 of `cells` is the first of the first block.
  void add_chunk(Rows rows, std::size_t count, const Fixed* values, std::size_t words,
                 BlockRange blocks, Fixed* cells, Lookahead sources) const;
  std::size_t offset(std::size_t block) const;

  const Binned& binned_;
  Buffer<Fixed> values_{4 * chunk};
  Buffer<Fixed> cells_;
};

}  // namespace adaboost_cpp
