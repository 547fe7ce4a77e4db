// The caller's rows, in their own order, read by column.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "data/sparse.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {

class Columns {
 public:
  /// Dense matrices of one width, one below the other, or one sparse matrix.
  explicit Columns(std::span<const Matrix> pieces) : pieces_(pieces.begin(), pieces.end()) {
    for (const Matrix& piece : pieces) rows_ += piece.rows;
    if (!sparse()) return;
    by_column_ = copy_structure(pieces[0], "X");
    if (pieces[0].layout == Matrix::Layout::csc) by_column_ = flip(by_column_.view);
    by_column_ = flip(by_column_.view);
  }

  std::span<const Matrix> pieces() const { return pieces_; }
  std::size_t rows() const { return rows_; }
  std::size_t count() const { return pieces_[0].columns; }
  bool sparse() const { return pieces_[0].layout != Matrix::Layout::dense; }

  /// Calls `body(begin, end)` for blocks of rows, which stay in the cache for all their columns.
  template <class Body>
  void each_block(Threads& threads, Body body) const {
    threads.run_ranges(rows_, sparse() ? rows_ + 1 : 2048, rows_ * count() * 2,
                       [&](std::size_t begin, std::size_t end, std::size_t) { body(begin, end); });
  }

  /// Calls `visit(row, value)` on the rows from `begin` up to `end`, but for a sparse one's zeros.
  template <class Visit>
  void each_stored(std::size_t column, std::size_t begin, std::size_t end, Visit visit) const {
    if (sparse()) {
      for (auto k = by_column_.starts[column]; k < by_column_.starts[column + 1]; ++k)
        if (const Row row = by_column_.indices[k]; row >= begin && row < end)
          visit(row, by_column_.values[k]);
      return;
    }
    std::size_t first = 0;
    for (const Matrix& piece : pieces_) {
      const std::size_t last = std::min(end, first + piece.rows);
      with_values(piece, [&](const auto* values) {
        const std::ptrdiff_t offset = std::ptrdiff_t(column) * piece.column_stride;
        for (std::size_t row = std::max(begin, first); row < last; ++row)
          visit(row, double{values[offset + std::ptrdiff_t(row - first) * piece.row_stride]});
      });
      first += piece.rows;
    }
  }

  /// The same, with the zeros.
  template <class Visit>
  void each(std::size_t column, std::size_t begin, std::size_t end, Visit visit) const {
    if (!sparse()) return each_stored(column, begin, end, visit);
    each_stored(column, begin, end, [&, &next = begin](std::size_t row, double value) {
      while (next < row) visit(next++, 0.0);
      visit(next++, value);
    });
    while (begin < end) visit(begin++, 0.0);
  }

 private:
  std::vector<Matrix> pieces_;
  std::size_t rows_ = 0;
  Compressed by_column_;
};

}  // namespace adaboost_cpp
