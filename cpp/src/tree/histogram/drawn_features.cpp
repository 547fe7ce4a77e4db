#include "tree/histogram/drawn_features.hpp"

#include <algorithm>

namespace adaboost_cpp {

void DrawnFeatures::build(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows,
                          std::span<const std::uint32_t> slots) {
  const bool sparse = binned_.table().sparse();
  layout_.slots.assign(slots.begin(), slots.end());
  if (sparse) drop_all_zero_slots(rows);
  // Later slots have fewer bins.
  std::ranges::sort(layout_.slots);
  layout_.arrange([&](std::size_t position) {
    return binned_.features()[layout_.slots[position]].bins.size();
  });
  Fixed* cells = cells_.reserve(stats.planes() * layout_.cells);
  std::fill_n(cells, stats.planes() * layout_.cells, 0);
  Fixed* fixed = fixed_.reserve(rows.size());
  histogram_.clear();
  for (std::size_t k = 0; k < stats.planes(); ++k) {
    const Sum sum = stats.plane(k);
    for (const RowRange range : statistics.ranges(sum.channel)) {
      const Rows part = within(rows, range);
      if (part.empty()) continue;
      const Fixed total = statistics.quantize(sum, part, fixed);
      sparse ? add_sparse(part, fixed, total, cells) : add_dense(part, fixed, cells);
    }
    histogram_.push_back({cells, false});
    cells += layout_.cells;
  }
}

void DrawnFeatures::drop_all_zero_slots(Rows rows) {
  by_row_.resize(binned_.table().rows());
  for (const Row row : rows) by_row_[row] = 1;
  std::erase_if(layout_.slots, [&](std::uint32_t slot) {
    return std::ranges::none_of(entries_of(slot).rows, [&](Row row) { return by_row_[row] != 0; });
  });
  for (const Row row : rows) by_row_[row] = 0;
}

void DrawnFeatures::add_dense(Rows rows, const Fixed* fixed, Fixed* cells) const {
  for (const Block& block : layout_.blocks)
    // Two features at a time keep two chains of additions going.
    for (std::size_t lane = 0; lane < block.used; lane += 2) {
      const bool both = lane + 1 < block.used;
      const Code* first = binned_.column(layout_.slots[block.first + lane]);
      const Code* second = binned_.column(layout_.slots[block.first + lane + both]);
      Fixed* own = cells + block.offset + lane;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Row row = rows[i];
        const Fixed amount = fixed[i];
        own[first[row] * lanes] += amount;
        if (both) own[second[row] * lanes + 1] += amount;
      }
    }
}

// The rows that are not stored hold whatever the others leave of the total.
void DrawnFeatures::add_sparse(Rows rows, const Fixed* fixed, Fixed total, Fixed* cells) {
  for (std::size_t i = 0; i < rows.size(); ++i) by_row_[rows[i]] = fixed[i];
  for (std::size_t position = 0; position < layout_.slots.size(); ++position) {
    const std::size_t slot = layout_.slots[position];
    const Rows all = entries_of(slot).rows;
    const Rows stored = within(all, {rows.front(), rows.back() + 1});
    const Code* codes = binned_.column(slot) + (stored.data() - all.data());
    Fixed* own = cells + layout_.cell(position, 0);
    Fixed rest = total;
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const Fixed amount = by_row_[stored[i]];
      own[codes[i] * lanes] += amount;
      rest -= amount;
    }
    own[binned_.features()[slot].zero_code * lanes] += rest;
  }
  for (const Row row : rows) by_row_[row] = 0;
}

}  // namespace adaboost_cpp
