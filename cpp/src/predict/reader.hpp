// A checked matrix that can be read row by row.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "data/sparse.hpp"
#include "runtime/index_map.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

class Reader {
 public:
  Reader(const Matrix& matrix, std::size_t features, const char* name) : matrix_(matrix) {
    require(matrix.columns == features, name, " has ", matrix.columns,
            " features, but the model is expecting ", features, " features as input.");
    check_matrix(matrix, name);
    if (!sparse()) return;
    copy_ = copy_structure(matrix, name);
    if (matrix.layout == Matrix::Layout::csc)
      copy_ = flip(copy_.view);
    else if (!copy_.ascending)
      copy_ = flip(flip(copy_.view).view);
    matrix_ = copy_.view;
  }

  /// Dense, or CSR with strictly ascending indices.
  const Matrix& matrix() const { return matrix_; }
  std::size_t rows() const { return matrix_.rows; }
  bool sparse() const { return matrix_.layout != Matrix::Layout::dense; }

  /// Pays where each row is asked for many cells: most zeros of a sparse row then need no search.
  void expect_many_reads() {
    if (!sparse() || rows() == 0) return;
    filter_words_ = std::bit_ceil(matrix_.starts[rows()] / rows() / 4 + 1);
    filter_.resize(rows() * filter_words_);
    for (std::size_t row = 0; row < rows(); ++row)
      for (std::size_t entry = matrix_.starts[row]; entry < matrix_.starts[row + 1]; ++entry) {
        const std::size_t feature = matrix_.indices[entry];
        filter_[word_of(row, feature)] |= std::uint64_t{1} << feature % 64;
      }
  }

  /// Calls `body` with a function from a row and a feature to the value.
  template <class Body>
  void with_cells(Body&& body) const {
    with_values(matrix_, [&](const auto* values) {
      if (sparse())
        return body([this, values](std::size_t row, std::size_t feature) -> double {
          if (filter_words_ && !(filter_[word_of(row, feature)] >> feature % 64 & 1)) return 0;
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

  /// For some sparse rows: calls `visit(row - begin, number, value)` on each stored value of a
  /// feature that has a number.
  template <class Visit>
  void each_stored(std::size_t begin, std::size_t count, const IndexMap& numbers,
                   Visit visit) const {
    if (numbers.empty()) return;
    // Entries are filtered first, without a branch: whether one has a number is hard to predict.
    constexpr std::size_t room = 256;
    struct Found {
      std::size_t entry;
      std::uint32_t row, number;
    } found[room];
    std::size_t size = 0;
    const auto flush = [&] {
      with_values(matrix_, [&, last = std::exchange(size, 0)](const auto* values) {
        for (const Found& own : std::span(found, last))
          visit(own.row, own.number, values[own.entry]);
      });
    };
    const Matrix::Integers indices = matrix_.indices;
    for (std::uint32_t row = 0; row < count; ++row)
      for (std::size_t entry = matrix_.starts[begin + row], end = matrix_.starts[begin + row + 1];
           entry < end; ++entry) {
        const std::uint32_t number = numbers[indices[entry]];
        found[size] = {entry, row, number};
        if ((size += number != IndexMap::none) == room) flush();
      }
    flush();
  }

 private:
  std::size_t word_of(std::size_t row, std::size_t feature) const {
    return row * filter_words_ + (feature / 64 & (filter_words_ - 1));
  }

  Matrix matrix_;
  Compressed copy_;
  std::vector<std::uint64_t> filter_;  ///< Per row: a Bloom filter of its stored features.
  std::size_t filter_words_ = 0;
};

}  // namespace adaboost_cpp
