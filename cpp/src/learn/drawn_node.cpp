#include "learn/drawn_node.hpp"

#include <algorithm>

namespace adaboost_cpp {

void DrawnNode::build(const Statistics& statistics, const Tally& tally, Rows rows,
                      std::span<const std::uint32_t> slots) {
  const bool sparse = binned_.table().sparse();
  layout_.slots.assign(slots.begin(), slots.end());
  if (sparse) drop_all_zero_slots(rows);
  // Later slots have fewer bins.
  std::ranges::sort(layout_.slots);
  layout_.arrange([&](std::size_t position) {
    return binned_.features()[layout_.slots[position]].bins.size();
  });
  Ticks* cells = cells_.reserve(tally.planes() * layout_.cells);
  std::fill_n(cells, tally.planes() * layout_.cells, 0);
  Ticks* ticks = ticks_.reserve(rows.size());
  histogram_.clear();
  for (std::size_t k = 0; k < tally.planes(); ++k) {
    const Sum sum = tally.plane(k);
    for (const RowRange range : statistics.ranges(sum.channel)) {
      const Rows part = within(rows, range);
      if (part.empty()) continue;
      const Ticks total = statistics.quantize(sum, part, ticks);
      sparse ? add_sparse(part, ticks, total, cells) : add_dense(part, ticks, cells);
    }
    histogram_.push_back({cells, false});
    cells += layout_.cells;
  }
}

void DrawnNode::drop_all_zero_slots(Rows rows) {
  by_row_.resize(binned_.table().rows());
  for (const Row row : rows) by_row_[row] = 1;
  std::erase_if(layout_.slots, [&](std::uint32_t slot) {
    return std::ranges::none_of(entries_of(slot).rows, [&](Row row) { return by_row_[row] != 0; });
  });
  for (const Row row : rows) by_row_[row] = 0;
}

void DrawnNode::add_dense(Rows rows, const Ticks* ticks, Ticks* cells) const {
  for (const Block& block : layout_.blocks)
    // Two features at a time keep two chains of additions going.
    for (std::size_t lane = 0; lane < block.used; lane += 2) {
      const bool both = lane + 1 < block.used;
      const Code* first = binned_.column(layout_.slots[block.first + lane]);
      const Code* second = binned_.column(layout_.slots[block.first + lane + both]);
      Ticks* own = cells + block.offset + lane;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const Row row = rows[i];
        const Ticks amount = ticks[i];
        own[first[row] * lanes] += amount;
        if (both) own[second[row] * lanes + 1] += amount;
      }
    }
}

// The rows that are not stored hold whatever the others leave of the total.
void DrawnNode::add_sparse(Rows rows, const Ticks* ticks, Ticks total, Ticks* cells) {
  for (std::size_t i = 0; i < rows.size(); ++i) by_row_[rows[i]] = ticks[i];
  for (std::size_t position = 0; position < layout_.slots.size(); ++position) {
    const std::size_t slot = layout_.slots[position];
    const Rows all = entries_of(slot).rows;
    const Rows stored = within(all, {rows.front(), rows.back() + 1});
    const Code* codes = binned_.column(slot) + (stored.data() - all.data());
    Ticks* own = cells + layout_.cell(position, 0);
    Ticks rest = total;
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const Ticks amount = by_row_[stored[i]];
      own[codes[i] * lanes] += amount;
      rest -= amount;
    }
    own[binned_.features()[slot].zero_code * lanes] += rest;
  }
  for (const Row row : rows) by_row_[row] = 0;
}

}  // namespace adaboost_cpp
