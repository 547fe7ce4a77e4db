#include "predict/coder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

namespace adaboost_cpp {
namespace {

float round_down(double x) {
  constexpr double most = std::numeric_limits<float>::max();
  const float near =
      std::isinf(x) ? static_cast<float>(x) : static_cast<float>(std::clamp(x, -most, most));
  return near > x ? std::nextafter(near, -std::numeric_limits<float>::infinity()) : near;
}

}  // namespace

Coder::Coder(const Trees& trees, std::span<const std::int32_t> nodes) {
  std::vector<std::tuple<std::int32_t, bool, double>> marks;
  for (const std::int32_t node : nodes) {
    const std::int32_t begin = trees.category_start[node];
    const std::int32_t end = trees.category_start[node + 1];
    if (begin == end) marks.emplace_back(trees.feature[node], false, trees.threshold[node]);
    for (std::int32_t k = begin; k < end; ++k)
      marks.emplace_back(trees.feature[node], true, trees.categories[k]);
  }
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  for (const auto& [feature, categorical, mark] : marks) {
    if (columns_.empty() || columns_.back().feature != feature ||
        columns_.back().categorical != categorical || columns_.back().count == 254)
      columns_.push_back({feature, categorical, marks_.size(), 0});
    ++columns_.back().count;
    marks_.push_back(mark);
    float_marks_.push_back(round_down(mark));
  }
  used_.resize(std::bit_ceil(columns_.size() + 1));
  for (const Column& column : columns_) {
    zero_codes_.push_back(code_of(column, 0));
    used_[std::size_t(column.feature) / 64 & (used_.size() - 1)] |= std::uint64_t{1}
                                                                    << column.feature % 64;
  }
}

Coder::Place Coder::place_of(std::int32_t feature, bool categorical, double mark) const {
  const auto found = std::ranges::lower_bound(
      columns_, std::tuple(feature, categorical, mark), {}, [&](const Column& column) {
        return std::tuple(column.feature, column.categorical,
                          marks_[column.begin + column.count - 1]);
      });
  return {static_cast<std::size_t>(found - columns_.begin()), code_of(*found, mark)};
}

template <class Value>
void Coder::code_column(const Column& column, const Value* values, Code* codes) const {
  if constexpr (std::is_same_v<Value, float>)
    kernels().code_floats(values, float_marks_.data() + column.begin, column.count, codes);
  else
    kernels().code_doubles(values, marks_.data() + column.begin, column.count, codes);
  if (!column.categorical) return;
  const double* marks = marks_.data() + column.begin;
  for (std::size_t i = 0; i < block_rows; ++i) {
    const std::size_t index = std::min<std::size_t>(codes[i] - 1u, column.count - 1);
    codes[i] = marks[index] == values[i] ? codes[i] : 0;
  }
}

void Coder::code_block(const Reader& reader, std::size_t begin, std::size_t count,
                       Code* codes) const {
  if (reader.sparse()) return code_sparse(reader.matrix(), begin, count, codes);
  const Matrix& matrix = reader.matrix();
  with_values(matrix, [&]<class Value>(const Value* all) {
    const std::ptrdiff_t down = matrix.row_stride;
    alignas(64) Value values[block_rows] = {};
    std::int32_t loaded = -1;
    for (const Column& column : columns_) {
      const Value* source =
          all + std::ptrdiff_t(begin) * down + column.feature * matrix.column_stride;
      const bool in_place = down == 1 && count == block_rows;
      if (!in_place && std::exchange(loaded, column.feature) != column.feature) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < count; ++i) values[i] = source[std::ptrdiff_t(i) * down];
      }
      code_column(column, in_place ? source : values, codes);
      codes += block_rows;
    }
  });
}

void Coder::code_sparse(const Matrix& matrix, std::size_t begin, std::size_t count,
                        Code* codes) const {
  for (std::size_t k = 0; k < columns_.size(); ++k)
    std::fill_n(codes + k * block_rows, block_rows, zero_codes_[k]);
  with_values(matrix, [&](const auto* values) {
    for (std::size_t i = 0; i < count; ++i)
      for (std::size_t entry = matrix.starts[begin + i], end = matrix.starts[begin + i + 1];
           entry < end; ++entry) {
        const std::size_t feature = matrix.indices[entry];
        if (!(used_[feature / 64 & (used_.size() - 1)] >> feature % 64 & 1)) continue;
        auto column =
            std::ranges::lower_bound(columns_, std::int32_t(feature), {}, &Column::feature);
        for (; column != columns_.end() && std::size_t(column->feature) == feature; ++column)
          codes[std::size_t(column - columns_.begin()) * block_rows + i] =
              code_of(*column, values[entry]);
      }
  });
}

}  // namespace adaboost_cpp
