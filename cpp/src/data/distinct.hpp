// The number of different rows: the size of the data, however often a row is repeated.
#pragma once

#include "data/binned.hpp"

namespace adaboost_cpp {

struct DistinctRows {
  std::size_t rows = 0;
  std::size_t labelled = 0;  ///< A row counts once for each class that it occurs with.
};

DistinctRows count_distinct_rows(const Binned& binned, Threads& threads);

// Its two halves, for rows that lie on several machines.

using Hash = std::uint64_t;

/// One hash per row of a dense table, from its values alone.
void hash_values(const Table& table, Hash* hashes, Threads& threads);
/// Reads bits 0 to 33, and 48 and up, to place a hash.
std::size_t count_distinct(const Hash* hashes, std::size_t size, Threads& threads);

}  // namespace adaboost_cpp
