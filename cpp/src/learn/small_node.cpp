#include "learn/small_node.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace adaboost_cpp {

void SmallNode::build(const Weights& weights, const Tally& tally, Rows rows,
                      std::span<const std::uint32_t> slots) {
  rows_ = rows;
  layout_.slots.assign(slots.begin(), slots.end());
  layout_.arrange([&](std::size_t) { return rows.size() + 1; });
  Ticks* cells = cells_.reserve(tally.sums.size() * layout_.cells);
  codes_.reserve(layout_.blocks.size() * rows.size() * lanes);
  Row* places = places_.reserve(tally.sums.size() * rows.size());
  Ticks* ticks = ticks_.reserve(tally.sums.size() * rows.size());
  histogram_.clear();
  start_.assign(1, 0);
  for (const Sum& sum : tally.sums) {
    std::size_t end = start_.back();
    for (const RowRange range : weights.ranges(sum.channel)) {
      const Rows part = within(rows, range);
      std::iota(places + end, places + end + part.size(),
                static_cast<Row>(part.data() - rows.data()));
      weights.quantize(sum, part, ticks + end);
      end += part.size();
    }
    start_.push_back(end);
    histogram_.push_back({cells + histogram_.size() * layout_.cells, false});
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
    Ticks* cells = histogram_[k].cells + block.offset;
    std::fill_n(cells, block.bins * lanes, 0);
    kernels().add_rows(codes, places_.data() + start_[k], ticks_.data() + start_[k],
                       start_[k + 1] - start_[k], block.used, cells);
  }
}

void SmallNode::gather_keys(std::size_t slot, Rows rows, double* out, std::size_t stride,
                            Buffer<Code>& scratch) const {
  const Feature& feature = binned_.features()[slot];
  if (exact_ && !feature.categorical)
    return binned_.table().gather(feature.index, rows, out, stride);
  const Code* codes = binned_.codes_of(slot, rows, scratch);
  for (std::size_t i = 0; i < rows.size(); ++i)
    out[i * stride] = codes[i] ? codes[i] : std::numeric_limits<double>::quiet_NaN();
}

double SmallNode::key_of(std::size_t position, std::size_t bin) {
  const Code* codes = codes_.data() + position / lanes * rows_.size() * lanes + position % lanes;
  std::size_t place = 0;
  while (codes[place * lanes] != bin) ++place;
  double key;
  gather_keys(layout_.slots[position], rows_.subspan(place, 1), &key, 1, scratch_[0].codes);
  return key;
}

}  // namespace adaboost_cpp
