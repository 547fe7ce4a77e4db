// Every feature's rows in order, for the presorted search (tree/split/presorted.hpp).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

struct Ranked {
  Row row;
  std::uint32_t rank;  ///< 0 if missing. Rows that no threshold can part have the same.
};

struct Ranking {
  std::span<const Ranked> column(std::size_t slot) const {
    return {items.data() + start[slot], items.data() + start[slot + 1]};
  }

  /// Slot after slot, by rank. The rows of one bin, the gap, are left out: a sparse column's
  /// zeros, or else its most common value.
  Buffer<Ranked> items;
  std::vector<std::uint32_t> start;
  std::vector<std::uint32_t> gap_rank;  ///< By slot. Above all others if there is no gap.
  /// For each code of each row: its place in `items`, or their end if it is in a gap. Optional.
  Buffer<std::uint32_t> places;
};

}  // namespace adaboost_cpp
