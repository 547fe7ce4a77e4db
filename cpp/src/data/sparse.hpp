// Checks on matrix views, and sparse copies with sorted indices and no duplicates.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/matrix.hpp"
#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Calls `body` with the matrix's values as `const float*` or `const double*`.
template <class Body>
decltype(auto) with_values(const Matrix& matrix, Body&& body) {
  if (matrix.single_precision) return body(static_cast<const float*>(matrix.values));
  return body(static_cast<const double*>(matrix.values));
}

/// Throws unless the shape is within the limits and every sparse index is in range.
/// Returns whether the matrix is dense, or has strictly ascending indices in every line.
bool check_matrix(const Matrix& matrix, const char* name);

struct Compressed {
  std::vector<std::int64_t> starts;
  Buffer<Row> indices;
  Buffer<double> values;
  Matrix view;
};

/// CSR as CSC or the reverse, without zeros. `lines` picks and renumbers the lines that are read;
/// if it is empty, all are.
Compressed flip(const Matrix& matrix, std::span<const Row> lines = {});

}  // namespace adaboost_cpp
