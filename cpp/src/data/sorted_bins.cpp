#include "data/sorted_bins.hpp"

#include <array>

namespace adaboost_cpp {

SortedBins::SortedBins(const Binned& binned, Threads& threads)
    : binned_(binned),
      threads_(threads),
      features_(binned.features().size()),
      scratch_(threads.count()) {
  const Table& table = binned.table();
  const auto size_of = [&](const Feature& feature) {
    return feature.openable ? table.stored_rows(feature.index).size() : 0;
  };
  std::size_t size = 0;
  for (const Feature& feature : binned.features()) size += size_of(feature);
  // Pages that are never written cost no memory.
  Entry* next = storage_.reserve(size);
  for (std::size_t slot = 0; slot < features_.size(); ++slot) {
    features_[slot].entries = next;
    next += size_of(binned.features()[slot]);
  }
}

void SortedBins::prepare(std::span<const BinRef> bins) {
  const Table& table = binned_.table();
  unsorted_.clear();
  ungrouped_.clear();
  std::size_t rows = 0;
  for (const BinRef bin : bins) {
    const Feature& feature = binned_.features()[bin.slot];
    std::vector<bool>& sorted = features_[bin.slot].sorted;
    if (sorted.empty()) {
      sorted.resize(feature.bins.size());
      ungrouped_.push_back(bin.slot);
    }
    if (sorted[bin.bin]) continue;
    sorted[bin.bin] = true;
    unsorted_.push_back(bin);
    rows += feature.bins[bin.bin].rows;
  }
  const std::size_t length = table.sparse() ? table.stored() / table.features() : table.rows();
  threads_.run(ungrouped_.size(), ungrouped_.size() * length * 2,
               [&](std::size_t task, std::size_t) { group(ungrouped_[task]); });
  threads_.run(unsorted_.size(), rows * 15, [&](std::size_t task, std::size_t thread) {
    const auto [slot, bin] = unsorted_[task];
    const Grouped& grouped = features_[slot];
    sort(slot, {grouped.entries + grouped.start[bin], grouped.entries + grouped.start[bin + 1]},
         thread);
  });
}

void SortedBins::prepare_sub_bins(std::span<const BinRef> bins) {
  prepare(bins);
  std::vector<BinRef> fresh;
  std::size_t rows = 0;
  for (const BinRef bin : bins) {
    Grouped& grouped = features_[bin.slot];
    grouped.subdivided.resize(grouped.sorted.size());
    if (grouped.subdivided[bin.bin]) continue;
    grouped.subdivided[bin.bin] = true;
    grouped.sub_codes.reserve(binned_.table().rows());
    fresh.push_back(bin);
    rows += entries(bin).size();
  }
  threads_.run(fresh.size(), rows * 3, [&](std::size_t task, std::size_t) {
    const std::span<const Entry> own = entries(fresh[task]);
    Code* codes = features_[fresh[task].slot].sub_codes.data();
    for (std::size_t sub = 0, i = 0; sub < sub_bins; ++sub)
      for (const std::size_t end = own.size() * (sub + 1) / sub_bins; i < end; ++i)
        codes[row_of(own[i])] = static_cast<Code>(sub);
  });
}

std::span<const Entry> SortedBins::entries(BinRef bin) const {
  const Grouped& grouped = features_[bin.slot];
  return {grouped.entries + grouped.start[bin.bin], grouped.entries + grouped.start[bin.bin + 1]};
}

void SortedBins::group(std::size_t slot) {
  const Table& table = binned_.table();
  const Feature& feature = binned_.features()[slot];
  const Rows rows = table.stored_rows(feature.index);
  Grouped& grouped = features_[slot];
  // Missing values come first, and fill whatever room the other bins leave.
  grouped.start.assign(feature.bins.size() + 1, static_cast<Row>(rows.size()));
  for (std::size_t bin = feature.bins.size() - 1; bin > 0; --bin)
    grouped.start[bin] =
        grouped.start[bin + 1] - (bin == feature.zero_code ? 0 : feature.bins[bin].rows);
  grouped.start[0] = 0;
  std::array<Entry*, 256> next;
  for (std::size_t bin = 0; bin < feature.bins.size(); ++bin)
    next[bin] = grouped.entries + grouped.start[bin];
  const Code* codes = binned_.column(slot);
  for (std::size_t i = 0; i < rows.size(); ++i) *next[codes[i]]++ = rows[i];
}

void SortedBins::sort(std::size_t slot, std::span<Entry> rows, std::size_t thread) {
  if (rows.empty()) return;
  Scratch& own = scratch_[thread];
  double* values = own.values.reserve(rows.size());
  Valued* items = own.items.reserve(rows.size());
  binned_.table().gather(binned_.features()[slot].index, rows, values);
  const Bin& bin = binned_.features()[slot].bins[*binned_.codes_of(slot, rows.first(1), own.codes)];
  bool inside = true;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    items[i] = {values[i], rows[i]};
    inside &= (bin.low <= values[i]) & (values[i] <= bin.high);
  }
  require_unchanged(inside);
  own.sorter.sort({items, rows.size()});
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = items[i].row | (i > 0 && items[i - 1].value < items[i].value ? new_value : 0);
}

}  // namespace adaboost_cpp
