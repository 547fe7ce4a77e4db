// The number of different rows: the size of the data, however often a row is repeated.
#pragma once

#include "data/binned.hpp"

namespace adaboost_cpp {

struct DistinctRows {
  std::size_t rows = 0;
  std::size_t labelled = 0;  ///< A row counts once for each class that it occurs with.
  double observations = 0;   ///< From `count_observations`.
};

/// How many rows were observed. Small whole weights count as repeats. Under any others, such as a
/// survey's, each row of positive weight counts once. With `shards`, the count is over all shards.
double count_observations(const Dataset& data, Reducer& reducer);

DistinctRows count_distinct_rows(const Table& table, Threads& threads);
/// The same, but mostly quicker.
DistinctRows count_distinct_rows(const Binned& binned, Threads& threads);

// Its two halves, for rows that lie on several machines.

using Hash = std::uint64_t;

/// One hash per row of a dense table, from its values alone.
void hash_values(const Table& table, Hash* hashes, Threads& threads);
/// Reads bits 0 to 33, and 48 and up, to place a hash.
std::size_t count_distinct(const Hash* hashes, std::size_t size, Threads& threads);

}  // namespace adaboost_cpp
