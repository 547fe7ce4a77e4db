#include "tree/histogram/small_node.hpp"

#include <algorithm>
#include <numeric>

namespace adaboost_cpp {

void SmallNode::build(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows,
                      std::span<const std::uint32_t> slots) {
  rows_ = rows;
  layout_.slots.assign(slots.begin(), slots.end());
  layout_.arrange([&](std::size_t) { return rows.size() + 1; });
  make_planes(stats.sums.size());
  codes_.reserve(layout_.blocks.size() * rows.size() * lanes);
  Row* places = places_.reserve(stats.sums.size() * rows.size());
  Fixed* fixed = fixed_.reserve(stats.sums.size() * rows.size());
  start_.assign(1, 0);
  for (const Sum& sum : stats.sums) {
    std::size_t end = start_.back();
    for (const RowRange range : statistics.ranges(sum.channel)) {
      const Rows part = within(rows, range);
      std::iota(places + end, places + end + part.size(),
                static_cast<Row>(part.data() - rows.data()));
      statistics.quantize(sum, part, fixed + end);
      end += part.size();
    }
    start_.push_back(end);
  }
  threads_.run(
      layout_.blocks.size(), layout_.cells * (3 + rows.size() / 16),
      [&](std::size_t block, std::size_t thread) { build_block(block, scratch_[thread]); });
}

void SmallNode::build_block(std::size_t index, Scratch& own) {
  const Block& block = layout_.blocks[index];
  double* keys = own.keys.reserve(rows_.size() * lanes);
  if (block.used < lanes) std::fill_n(keys, rows_.size() * lanes, 0);
  for (std::size_t lane = 0; lane < block.used; ++lane)
    gather_keys(layout_.slots[block.first + lane], rows_, keys + lane, lanes, own.codes);
  Code* codes = codes_.data() + index * rows_.size() * lanes;
  kernels().rank(keys, rows_.size(), codes);
  for (std::size_t k = 0; k < histogram_.size(); ++k) {
    Fixed* cells = histogram_[k].cells + block.offset;
    std::fill_n(cells, block.bins * lanes, 0);
    kernels().add_rows({codes, lanes, places_.data() + start_[k], start_[k + 1] - start_[k],
                        fixed_.data() + start_[k], 1, block.used, block.bins, cells});
  }
}

double SmallNode::key_of(std::size_t position, std::size_t bin, bool) {
  const Code* codes = codes_.data() + position / lanes * rows_.size() * lanes + position % lanes;
  std::size_t place = 0;
  while (codes[place * lanes] != bin) ++place;
  return key_of_row(position, rows_[place]);
}

}  // namespace adaboost_cpp
