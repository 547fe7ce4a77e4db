// The rows of a bin in value order, for the exact splitter. A feature's rows are grouped by bin,
// and a bin is sorted, the first time that each is asked for. Most never are.
#pragma once

#include <span>
#include <vector>

#include "data/binned.hpp"

namespace adaboost_cpp {

/// A row, with `new_value` set if its value is above that of the entry before it.
using Entry = Row;
inline constexpr Entry new_value = Entry{1} << 31;
inline constexpr Row row_of(Entry entry) { return entry & ~new_value; }

/// A sorted bin is cut into this many sub-bins of equally many rows.
inline constexpr std::size_t sub_bins = 32;

struct BinRef {
  std::uint32_t slot;
  std::uint32_t bin;

  auto operator<=>(const BinRef&) const = default;
};

class SortedBins {
 public:
  SortedBins(const Binned& binned, Threads& threads);

  /// Makes these bins readable. Each must hold several values.
  void prepare(std::span<const BinRef> bins);
  std::span<const Entry> entries(BinRef bin) const;

  /// For a dense table: prepares the bins, and gives their rows the codes of their sub-bins.
  void prepare_sub_bins(std::span<const BinRef> bins);
  /// By row.
  const Code* sub_codes(std::size_t slot) const { return features_[slot].sub_codes.data(); }

  /// Turns rows of one of the feature's bins into entries, in place.
  void sort(std::size_t slot, std::span<Entry> rows, std::size_t thread);

 private:
  struct Grouped {
    Entry* entries = nullptr;
    std::vector<Row> start;
    std::vector<bool> sorted, subdivided;
    Buffer<Code> sub_codes;
  };
  struct alignas(64) Scratch {
    Buffer<Code> codes;
    Buffer<double> values;
    Buffer<Valued> items;
    ValueSorter sorter;
  };

  void group(std::size_t slot);

  const Binned& binned_;
  Threads& threads_;
  Buffer<Entry> storage_;
  std::vector<Grouped> features_;
  std::vector<Scratch> scratch_;
  std::vector<BinRef> unsorted_;
  std::vector<std::uint32_t> ungrouped_;
};

}  // namespace adaboost_cpp
