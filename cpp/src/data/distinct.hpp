// The number of different rows: the size of the data, however often a row is repeated.
#pragma once

#include <bit>

#include "data/binned.hpp"

namespace adaboost_cpp {

struct DistinctRows {
  std::size_t rows = 0;
  std::size_t labelled = 0;  ///< A row counts once for each class that it occurs with.
  double observations = 0;   ///< From `count_observations`.
};

/// How many rows were observed. Small whole weights count as repeats. Under any others, such as a
/// survey's, each row of positive weight counts once. The count is over all shards.
double count_observations(const Dataset& data, Reducer& reducer);

DistinctRows count_distinct_rows(const Table& table, Threads& threads);
/// The same. It is quicker where the bins alone tell all rows apart.
DistinctRows count_distinct_rows(const Binned& binned, Threads& threads);

// Hashing and counting as separate steps, for rows that lie on several machines.

using Hash = std::uint64_t;

/// The same for equal values and for all NaNs, and 0 for a zero.
inline Hash canonical_bits(double value) {
  return value == value ? std::bit_cast<Hash>(value + 0.0) : 1;
}

/// One hash per row of a dense table, from its values alone.
void hash_values(const Table& table, Hash* hashes, Threads& threads);
/// Bits 34 to 47 do not affect a hash's place in the table, so a caller may partition by them.
std::size_t count_distinct(const Hash* hashes, std::size_t size, Threads& threads);

}  // namespace adaboost_cpp
