#include "data/categories/mapped_matrix.hpp"

namespace adaboost_cpp {
namespace {

// Calls `write(part, value)`, but not for the zeros of a sparse column that is only copied.
template <class Write>
void map_column(const Columns& columns, const MappedColumn& column, const Folds* folds,
                std::size_t begin, std::size_t end, Write write) {
  const auto each_part = [split = folds && folds->splits_rows, folds](std::size_t row, auto visit) {
    if (!split) return visit(row);
    for (Row part = folds->part_start[row]; part < folds->part_start[row + 1]; ++part) visit(part);
  };
  if (!column.map)
    return columns.each_stored(column.source, begin, end, [&](std::size_t row, double value) {
      each_part(row, [&](std::size_t part) { write(part, value); });
    });
  columns.each(column.source, begin, end, [&, &map = *column.map](std::size_t row, double value) {
    const std::size_t position = map.levels->position_of(value);
    each_part(row, [&](std::size_t part) {
      write(part, map.at(position, folds ? folds->fold[part] : fold_count));
    });
  });
}

}  // namespace

MappedMatrix::MappedMatrix(const Columns& columns, std::span<const MappedColumn> layout,
                           const Folds* folds, Threads& threads) {
  const std::size_t rows = folds ? folds->fold.size() : columns.rows();
  const auto fill = [&]<class Value>(Buffer<Value>& storage) {
    Value* out = storage.reserve(rows * layout.size());
    columns.each_block(threads, [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = 0; k < layout.size(); ++k)
        map_column(columns, layout[k], folds, begin, end,
                   [own = out + k * rows](std::size_t part, double value) {
                     own[part] = static_cast<Value>(value);
                   });
    });
    view_ = Matrix::column_major(out, rows, layout.size());
  };
  if (!columns.sparse()) {
    std::ranges::all_of(columns.pieces(), &Matrix::single_precision) ? fill(floats_)
                                                                     : fill(doubles_);
    return;
  }
  for (const MappedColumn& column : layout) {
    map_column(columns, column, folds, 0, columns.rows(), [&](std::size_t part, double value) {
      indices_.push_back(static_cast<Row>(part));
      entries_.push_back(value);
    });
    starts_.push_back(std::ssize(entries_));
  }
  view_ = Matrix::sparse(Matrix::Layout::csc, entries_.data(), indices_.data(), starts_.data(),
                         entries_.size(), rows, layout.size());
}

}  // namespace adaboost_cpp
