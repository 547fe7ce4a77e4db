#include "tree/split/sub_bins.hpp"

#include <algorithm>

#include "runtime/costs.hpp"

namespace adaboost_cpp {

void SubBins::tighten(const RowStatistics& statistics, const NodeStatistics& stats, Rows rows,
                      const SplitRules& rules, std::vector<BoundedBin>& bins) {
  const std::size_t planes = stats.planes();
  choose_groups(rows.size(), planes, bins);
  if (groups_.empty()) return;
  sorted_.prepare_sub_bins(distinct_);

  for (Scratch& own : scratch_) own.used = false;
  const std::size_t size = distinct_.size() * sub_bins * planes;
  const std::size_t chunks = ceil_div(rows.size(), chunk);
  threads_.run(chunks * groups_.size(), rows.size() * groups_.size() * 2,
               [&](std::size_t task, std::size_t thread) {
                 Scratch& own = scratch_[thread];
                 if (!std::exchange(own.used, true)) std::fill_n(own.sums.reserve(size), size, 0);
                 const Rows rest = rows.subspan(task / groups_.size() * chunk);
                 add_rows(statistics, stats, groups_[task % groups_.size()],
                          rest.first(std::min(chunk, rest.size())), own);
               });
  threads_.run(ceil_div(chosen_.size(), lanes), size * 2,
               [&](std::size_t task, std::size_t thread) {
                 scratch_[thread].scorer.bind(rules, stats);
                 scan(stats, task * lanes, scratch_[thread]);
               });
}

void SubBins::choose_groups(std::size_t rows, std::size_t planes, std::vector<BoundedBin>& bins) {
  groups_.clear();
  distinct_.clear();
  chosen_.clear();
  std::ranges::sort(bins, {}, &BoundedBin::bin);
  for (auto first = bins.begin(), last = first; first != bins.end(); first = last) {
    const std::uint32_t slot = first->bin.slot;
    double saving = -costs::sub_bin_row * static_cast<double>(rows);
    for (; last != bins.end() && last->bin.slot == slot; ++last)
      saving += costs::opened_row * binned_.features()[slot].bins[last->bin.bin].rows -
                costs::sub_bin_cell * static_cast<double>(sub_bins * planes);
    // Some bins have to be opened even so.
    if (saving < 3 * costs::opened_row * binned_.features()[slot].bins[first->bin.bin].rows)
      continue;
    Group& group = groups_.emplace_back(
        Group{slot, static_cast<Code>(first->bin.bin), static_cast<Code>(last[-1].bin.bin)});
    for (const BoundedBin& own : std::span(first, last)) {
      if (!std::exchange(group.wanted[own.bin.bin], Code{1})) {
        group.first_cell[own.bin.bin] = static_cast<std::uint32_t>(distinct_.size() * sub_bins);
        distinct_.push_back(own.bin);
      }
      chosen_.emplace_back(own, distinct_.size() - 1);
    }
  }
}

void SubBins::add_rows(const RowStatistics& statistics, const NodeStatistics& stats,
                       const Group& group, Rows rows, Scratch& own) const {
  const Code* codes = binned_.column(group.slot);
  const Code* sub_codes = sorted_.sub_codes(group.slot);
  Row* inside = own.rows.data();
  std::uint64_t mask[chunk / 64];
  kernels().mask_codes(binned_.codes_of(group.slot, rows, own.codes), rows.size(), group.first_bin,
                       group.last_bin, mask);
  const Rows between(inside,
                     kernels().select_rows(mask, true, 0, rows.size(), rows.data(), inside));
  std::size_t count = 0;
  for (const Row row : between) {
    __builtin_prefetch(sub_codes + row);
    inside[count] = row;
    count += group.wanted[codes[row]];
  }
  std::uint32_t* __restrict cells = own.cells.data();
  for (std::size_t i = 0; i < count; ++i)
    cells[i] = group.first_cell[codes[inside[i]]] + sub_codes[inside[i]];
  statistics.add_to_cells(stats, {inside, count}, cells, own.sums.data());
}

// Each lane takes one bin.
void SubBins::scan(const NodeStatistics& stats, std::size_t first, Scratch& own) const {
  const std::size_t planes = stats.planes(), used = std::min(lanes, chosen_.size() - first);
  Fixed* cells = own.scanned.reserve(planes * sub_bins * lanes);
  std::fill_n(cells, planes * sub_bins * lanes, 0);
  for (std::size_t k = 0; k < planes; ++k, cells += sub_bins * lanes) {
    ScanChannel& channel = own.scorer.channel(k);
    channel.cells = cells;
    std::ranges::fill(channel.start, 0);
    for (std::size_t lane = 0; lane < used; ++lane) {
      const auto& [entry, place] = chosen_[first + lane];
      if (k < stats.sums.size()) channel.start[lane] = entry.start[k];
      for (const Scratch& filled : scratch_)
        for (std::size_t sub = 0; filled.used && sub < sub_bins; ++sub)
          cells[sub * lanes + lane] += filled.sums[(place * sub_bins + sub) * planes + k];
    }
  }
  own.scorer.scan(sub_bins, (1u << used) - 1, Scorer::bounds_alone, own.scores);
  for (std::size_t lane = 0; lane < used; ++lane) {
    double& bound = *chosen_[first + lane].first.bound;
    bound = std::min(bound, own.scores.best_bound[lane]);
  }
}

}  // namespace adaboost_cpp
