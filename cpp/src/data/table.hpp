// The features of the training rows, read by column. Dense data stays where the caller has it.
// A shard's table has a shape but no values: it is only ever read through its bins.
//
// The exact splitter reads dense values again long after they were binned. If another thread has
// written to them, a split sends rows to one side and their weight to the other, and the search of
// its children reads out of bounds. So a fit of deep trees keeps a one-byte checksum of each value,
// at a quarter or an eighth of the memory of a copy. One changed value in 256 escapes it.
#pragma once

#include "adaboost_cpp/matrix.hpp"
#include "adaboost_cpp/options.hpp"
#include "data/examples.hpp"
#include "data/sparse.hpp"

namespace adaboost_cpp {

/// For Options, or the tree learner's own.
template <class AnyOptions>
bool grows_stumps(const AnyOptions& options) {
  return options.max_depth == 1 || options.max_leaf_nodes == 2;
}

/// Throws unless `unchanged`, which says that values of X are still those that were binned.
void require_unchanged(bool unchanged);

class Table {
 public:
  Table(const Matrix& matrix, const Examples& examples);
  /// For a fit, with checksums if it needs them.
  Table(const Matrix& matrix, const Examples& examples, const Options& options);

  const Matrix& matrix() const { return matrix_; }
  const Examples& examples() const { return examples_; }
  std::size_t rows() const { return examples_.size(); }
  std::size_t features() const { return matrix_.columns; }
  bool sparse() const { return matrix_.layout != Matrix::Layout::dense; }

  /// The non-zeros of a sparse column, and their place among those of all columns.
  struct Entries {
    std::size_t offset;
    Rows rows;
    const double* values;
  };
  Entries entries(std::size_t feature) const;
  std::size_t stored() const { return columns_.view.stored; }
  /// All rows if dense, and the non-zeros if sparse.
  Rows stored_rows(std::size_t feature) const {
    return sparse() ? entries(feature).rows : examples_.all();
  }

  /// Writes the feature's value for row `rows[i]` to `out[i * stride]`.
  void gather(std::size_t feature, Rows rows, double* out, std::size_t stride = 1) const;

  /// Copies some rows of `count` dense columns, from `first` on, into whole columns of `out`.
  /// Every cell must have been copied once before `gather` reads it.
  template <class Value>
  void copy_columns(std::size_t first, std::size_t count, std::size_t first_row,
                    std::size_t last_row, Value* out) const;

 private:
  Matrix matrix_;
  const Examples& examples_;
  Compressed columns_;
  mutable Buffer<std::uint8_t> checksums_;  ///< Row after row. Null if none are kept.
};

}  // namespace adaboost_cpp
