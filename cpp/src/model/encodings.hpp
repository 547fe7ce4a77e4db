// A model's tables about categories: its encodings, and the lists of common levels.
#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// A feature, and the encoding that it goes through or -1.
using ColumnRead = std::pair<std::int32_t, std::int32_t>;

/// Every such pair that some split reads.
std::set<ColumnRead> columns_read(const Trees& trees);

/// Lists a feature of numbers, whose only level is that of missing values.
void append_missing_share(std::int32_t feature, double share, Trees& trees);

void clear_category_tables(Trees& trees);
/// A model then stores nothing about the categories of a column that none of its splits reads.
void drop_unused_category_tables(Trees& trees);

}  // namespace adaboost_cpp
