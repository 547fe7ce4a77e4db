// Rows' hashes, dealt out so that equal rows meet in one bucket, whichever machines hold them.
// The buckets' counts of distinct hashes then add up to that of the whole table.
#pragma once

#include <vector>

#include "data/distinct.hpp"

namespace adaboost_cpp {

/// For dense data with a row of positive weight; other rows are left out.
/// A bucket has two hashes for each row: without its label, and with it.
std::vector<std::vector<Hash>> hash_into_buckets(const Dataset& data, std::size_t buckets,
                                                 Threads& threads);

}  // namespace adaboost_cpp
