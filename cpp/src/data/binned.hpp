// The training rows as one-byte codes, laid out for histograms. Features with similar numbers of
// bins share a block, and a feature's place in that order is its slot.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "data/binning.hpp"
#include "data/ranking.hpp"
#include "data/table.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {

/// Up to `lanes` features whose cells are interleaved.
struct Block {
  std::size_t offset;  ///< Of its first cell in a histogram.
  std::size_t bins;    ///< With the bin of missing values.
  std::size_t first;   ///< Position of its first feature in `Layout::slots`.
  std::size_t used;    ///< Lanes that hold a feature.
};

/// Where the cells of some features lie in a histogram.
struct Layout {
  std::vector<std::uint32_t> slots;
  std::vector<Block> blocks;
  std::size_t cells = 0;

  std::size_t cell(std::size_t position, std::size_t bin) const {
    return blocks[position / lanes].offset + bin * lanes + position % lanes;
  }

  /// Makes blocks for `slots`. `bins_of(position)` must not grow within a block.
  template <class BinsOf>
  void arrange(BinsOf bins_of) {
    blocks.clear();
    cells = 0;
    for (std::size_t first = 0; first < slots.size(); first += lanes) {
      blocks.push_back({cells, bins_of(first), first, std::min(lanes, slots.size() - first)});
      cells += blocks.back().bins * lanes;
    }
  }
};

/// The greatest weight in fixed point: so small that the sum over all rows fits.
Fixed fixed_point_one(const Examples& examples);
/// The caller's weights in fixed point. Empty where the rows weigh the same, unless `always`.
std::vector<Fixed> fixed_point_weights(const Examples& examples, bool always = false);

/// The table's features, without bins as yet.
std::vector<Feature> blank_features(const Table& table, const Options& options);

class Binned {
 public:
  Binned(const Table& table, const Options& options, Threads& threads);
  /// Takes a dense table's finished bins, and its codes column after column.
  Binned(const Table& table, std::vector<Feature> features, Buffer<Code> codes,
         const Options& options, Threads& threads);

  const Table& table() const { return table_; }
  const Layout& layout() const { return layout_; }
  /// By slot. A feature that cannot be split is left out.
  const std::vector<Feature>& features() const { return features_; }
  bool has_categories() const { return has_categories_; }
  /// The slots in the order of the caller's columns.
  const std::vector<std::uint32_t>& slots_by_column() const { return slots_by_column_; }
  std::optional<std::size_t> slot_of(std::size_t column) const;

  /// The caller's weight of all rows and of some, in fixed point. `rows()` is called only if the
  /// weights differ.
  Fixed sample_weight() const { return total_weight_; }
  Fixed sample_weight(Row row) const { return weights_.empty() ? unit_weight_ : weights_[row]; }
  template <class ListRows>
  Fixed sample_weight(std::size_t count, ListRows rows) const {
    if (weights_.empty()) return static_cast<Fixed>(count) * unit_weight_;
    Fixed total = 0;
    for (const Row row : rows()) total += weights_[row];
    return total;
  }

  /// A feature's codes: one per row if dense, one per entry if sparse.
  const Code* column(std::size_t slot) const;
  /// The codes of some ascending rows, in `scratch` unless they can be read in place.
  const Code* codes_of(std::size_t slot, Rows rows, Buffer<Code>& scratch) const;

  /// Dense: the `lanes` codes that row r has in a block start at
  /// `block_codes(block) + r * code_stride(block)`. A deep tree's nodes have few rows in a cache
  /// line, so a row's codes of several blocks, a band, lie together. For stumps a band is one
  /// block.
  const Code* block_codes(std::size_t block) const {
    return block_codes_.data() + (block / band_ * band_ * table_.rows() + block % band_) * lanes;
  }
  std::size_t code_stride(std::size_t block) const {
    return std::min(band_, layout_.blocks.size() - block / band_ * band_) * lanes;
  }
  std::size_t band() const { return band_; }
  /// Sparse: the histogram cells of a row's non-zeros.
  std::span<const std::uint32_t> row_cells(Row row) const {
    return {row_cells_.data() + row_start_[row], row_start_[row + 1] - row_start_[row]};
  }
  std::size_t slot_of_cell(std::size_t cell) const;

  /// How many codes the earlier rows have.
  std::size_t row_start(Row row) const {
    return table_.sparse() ? row_start_[row] : row * features_.size();
  }
  /// Made at the first call, for fewer than 2^32 codes.
  const Ranking& ranking(bool with_places, Threads& threads) const;

 private:
  template <class Value>
  void bin_dense(const Options& options, Threads& threads);
  void bin_sparse(const Options& options, Threads& threads);
  void arrange();
  void interleave(const Options& options, Threads& threads);
  void list_row_cells();

  const Table& table_;
  Fixed unit_weight_ = fixed_point_one(table_.examples());
  std::vector<Fixed> weights_ = fixed_point_weights(table_.examples());
  Fixed total_weight_ = sample_weight(table_.rows(), [&] { return table_.examples().all(); });
  std::vector<Feature> features_;
  std::vector<std::uint32_t> slots_by_column_;
  Layout layout_;
  bool has_categories_ = false;
  Buffer<Code> column_codes_;
  Buffer<Code> block_codes_;
  std::size_t band_ = 1;
  std::vector<std::size_t> row_start_;
  Buffer<std::uint32_t> row_cells_;
  mutable std::mutex ranking_mutex_;
  mutable std::optional<Ranking> ranking_;
};

}  // namespace adaboost_cpp
