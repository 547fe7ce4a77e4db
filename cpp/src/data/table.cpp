#include "data/table.hpp"

#include <algorithm>
#include <bit>

#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

// The top byte of the product depends on every bit of the value.
std::uint8_t checksum_of(double value) {
  return static_cast<std::uint8_t>(std::bit_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15 >> 56);
}

}  // namespace

void require_unchanged(bool unchanged) {
  require(unchanged,
          "X was written to during the fit, by another thread or process. "
          "Leave it unchanged until fit returns, or pass a copy.");
}

Table::Table(const Matrix& matrix, const Examples& examples)
    : matrix_(matrix), examples_(examples) {
  if (!sparse()) return;
  Compressed by_row = copy_structure(matrix, "X");
  if (matrix.layout == Matrix::Layout::csc) by_row = flip(by_row.view);
  columns_ = flip(by_row.view, {examples.source.data(), examples.size()});
}

Table::Table(const Matrix& matrix, const Examples& examples, const Options& options)
    : Table(matrix, examples) {
  if (!sparse() && options.splitter == Splitter::exact && !grows_stumps(options))
    checksums_.reserve(rows() * features());
}

Table::Entries Table::entries(std::size_t feature) const {
  const auto begin = static_cast<std::size_t>(columns_.starts[feature]);
  const auto end = static_cast<std::size_t>(columns_.starts[feature + 1]);
  return {begin, {columns_.indices.data() + begin, end - begin}, columns_.values.data() + begin};
}

void Table::gather(std::size_t feature, Rows rows, double* out, std::size_t stride) const {
  if (sparse()) {
    const Entries column = entries(feature);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto found = std::ranges::lower_bound(column.rows, rows[i]);
      const bool stored = found != column.rows.end() && *found == rows[i];
      out[i * stride] = stored ? column.values[found - column.rows.begin()] : 0;
    }
    return;
  }
  require(matrix_.values || rows.empty(), "X has changed since the earlier rounds were fitted.");
  with_values(matrix_, [&](const auto* values) {
    const auto* column = values + static_cast<std::ptrdiff_t>(feature) * matrix_.column_stride;
    const Row* source = examples_.source.data();
    const std::ptrdiff_t step = matrix_.row_stride;
    const std::uint8_t* checksums = checksums_.data();
    const std::size_t width = features();
    // Two passes, each of independent loads, keep far more cache misses under way than one.
    for (std::size_t begin = 0; begin < rows.size(); begin += block_rows) {
      const std::size_t count = std::min(block_rows, rows.size() - begin);
      Row places[block_rows];
      for (std::size_t i = begin; checksums && i < begin + count; ++i)
        __builtin_prefetch(checksums + rows[i] * width + feature);
      for (std::size_t i = 0; i < count; ++i) places[i] = source[rows[begin + i]];
      for (std::size_t i = 0; i < count; ++i) out[(begin + i) * stride] = column[places[i] * step];
      if (!checksums) continue;
      unsigned differences = 0;
      for (std::size_t i = begin; i < begin + count; ++i)
        differences |= checksums[rows[i] * width + feature] ^ checksum_of(out[i * stride]);
      require_unchanged(differences == 0);
    }
  });
}

template <class Value>
void Table::copy_columns(std::size_t first, std::size_t count, std::size_t first_row,
                         std::size_t last_row, Value* out) const {
  // A strip of rows stays in the first cache while all of its columns are read.
  constexpr std::size_t strip = 64;
  const Row* source = examples_.source.data();
  const std::size_t size = rows();
  const std::ptrdiff_t down = matrix_.row_stride;
  const std::ptrdiff_t across = matrix_.column_stride;
  const Value* corner =
      static_cast<const Value*>(matrix_.values) + static_cast<std::ptrdiff_t>(first) * across;
  for (std::size_t begin = first_row; begin < last_row; begin += strip) {
    const std::size_t end = std::min(last_row, begin + strip);
    for (std::size_t row = end; across == 1 && row < std::min(size, end + strip); ++row) {
      __builtin_prefetch(corner + source[row] * down, 0, 2);
      __builtin_prefetch(corner + source[row] * down + count - 1, 0, 2);
    }
    std::ptrdiff_t offsets[strip];
    for (std::size_t row = begin; row < end; ++row) offsets[row - begin] = source[row] * down;
    for (std::size_t k = 0; k < count; ++k) {
      const Value* column = corner + static_cast<std::ptrdiff_t>(k) * across;
      Value* own = out + k * size + begin;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < end - begin; ++i) own[i] = column[offsets[i]];
    }
  }
  if (!checksums_.data()) return;
  for (std::size_t row = first_row; row < last_row; ++row) {
    std::uint8_t* checksums = checksums_.data() + row * features() + first;
    for (std::size_t k = 0; k < count; ++k) checksums[k] = checksum_of(out[k * size + row]);
  }
}

template void Table::copy_columns(std::size_t, std::size_t, std::size_t, std::size_t, float*) const;
template void Table::copy_columns(std::size_t, std::size_t, std::size_t, std::size_t,
                                  double*) const;

}  // namespace adaboost_cpp
