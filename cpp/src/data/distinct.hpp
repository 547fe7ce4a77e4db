// The number of different rows: the size of the data, however often a row is repeated.
#pragma once

#include "data/binned.hpp"

namespace adaboost_cpp {

std::size_t count_distinct_rows(const Binned& binned, Threads& threads);

}  // namespace adaboost_cpp
