// Stumps have a closed form: a feature's Shapley value is its step function, centred on 0.
#pragma once

#include <vector>

#include "adaboost_cpp/explain.hpp"
#include "explain/tree_sum.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

/// `roots` are those of trees with exactly one split.
std::vector<StepFunction> merge_stumps(const TreeSum& model, std::vector<std::size_t> roots);

/// Adds the functions' values for rows `begin` to `end - 1` to `out`, which holds all rows.
void add_steps(const TreeSum& model, const std::vector<StepFunction>& functions,
               const Reader& reader, std::size_t begin, std::size_t end, double* out);

}  // namespace adaboost_cpp
