// Bins a shard's rows, with the edges and categories that one machine would find for all rows.
#pragma once

#include <span>

#include "data/binned.hpp"

namespace adaboost_cpp {

/// The dense `pieces` hold the table's rows, one after the other. They are not read again.
Binned bin_shard(const Table& table, std::span<const Matrix> pieces, const Options& options,
                 Threads& threads);

}  // namespace adaboost_cpp
