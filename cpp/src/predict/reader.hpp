// A checked matrix that can be read row by row.
#pragma once

#include <cstddef>

#include "data/sparse.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

class Reader {
 public:
  Reader(const Matrix& matrix, std::size_t features, const char* name) : matrix_(matrix) {
    require(matrix.columns == features, name, " has ", matrix.columns,
            " features, but the model is expecting ", features, " features as input.");
    const bool ascending = check_matrix(matrix, name);
    if (matrix.layout == Matrix::Layout::csc)
      copy_ = flip(matrix);
    else if (!ascending)
      copy_ = flip(flip(matrix).view);
    else
      return;
    matrix_ = copy_.view;
  }

  /// Dense, or CSR with strictly ascending indices.
  const Matrix& matrix() const { return matrix_; }
  std::size_t rows() const { return matrix_.rows; }
  bool sparse() const { return matrix_.layout != Matrix::Layout::dense; }

  /// Calls `body` with a function from a row and a feature to the value.
  template <class Body>
  void with_cells(Body&& body) const {
    with_values(matrix_, [&](const auto* values) {
      if (sparse())
        return body([this, values](std::size_t row, std::size_t feature) {
          std::size_t entry = matrix_.starts[row];
          std::size_t size = matrix_.starts[row + 1] - entry;
          for (; size > 1; size -= size / 2)
            entry += matrix_.indices[entry + size / 2] <= feature ? size / 2 : 0;
          return size && matrix_.indices[entry] == feature ? values[entry] : 0;
        });
      body([values, down = matrix_.row_stride, across = matrix_.column_stride](
               std::size_t row, std::size_t feature) {
        return values[std::ptrdiff_t(row) * down + std::ptrdiff_t(feature) * across];
      });
    });
  }

 private:
  Matrix matrix_;
  Compressed copy_;
};

}  // namespace adaboost_cpp
