#include "predict/engines/quantizer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "model/splits.hpp"

namespace adaboost_cpp {
namespace {

float round_down(double x) {
  constexpr double most = std::numeric_limits<float>::max();
  const float near =
      std::isinf(x) ? static_cast<float>(x) : static_cast<float>(std::clamp(x, -most, most));
  return near > x ? std::nextafter(near, -std::numeric_limits<float>::infinity()) : near;
}

}  // namespace

Quantizer::Quantizer(const Trees& trees, std::span<const std::size_t> small) : trees_(trees) {
  std::vector<std::tuple<std::int32_t, bool, std::int32_t, double>> marks;
  each_split(trees, small, [&](std::int32_t node) {
    each_mark(trees, node, [&](double mark) {
      marks.emplace_back(trees.feature[node], is_categorical(trees, node), encoding_of(trees, node),
                         mark);
    });
  });
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  for (const auto& [feature, categorical, encoding, mark] : marks) {
    if (columns_.empty() || columns_.back().feature != feature ||
        columns_.back().categorical != categorical || columns_.back().encoding != encoding ||
        columns_.back().count == 254)
      columns_.push_back({feature, categorical, encoding, marks_.size(), 0});
    ++columns_.back().count;
    marks_.push_back(mark);
    float_marks_.push_back(round_down(mark));
  }
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    zero_codes_.push_back(code_of(columns_[k], 0));
    first_column_.insert(columns_[k].feature, k);
  }
}

Quantizer::Place Quantizer::place_of(std::int32_t node, double mark) const {
  const std::tuple wanted(trees_.feature[node], is_categorical(trees_, node),
                          encoding_of(trees_, node), mark);
  const auto found = std::ranges::lower_bound(columns_, wanted, {}, [&](const Column& column) {
    return std::tuple(column.feature, column.categorical, column.encoding,
                      marks_[column.begin + column.count - 1]);
  });
  return {static_cast<std::size_t>(found - columns_.begin()), bin_of(*found, mark)};
}

template <class Value>
void Quantizer::code_column(const Column& column, const Value* values, Code* codes) const {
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

void Quantizer::code_block(const Reader& reader, std::size_t begin, std::size_t count,
                           Code* codes) const {
  if (reader.sparse()) return code_sparse(reader, begin, count, codes);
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
      if (column.encoding < 0) {
        code_column(column, in_place ? source : values, codes);
      } else {
        alignas(64) double numbers[block_rows];
        std::transform(in_place ? source : values, (in_place ? source : values) + block_rows,
                       numbers, Encoding(trees_, column.encoding));
        code_column(column, numbers, codes);
      }
      codes += block_rows;
    }
  });
}

void Quantizer::code_sparse(const Reader& reader, std::size_t begin, std::size_t count,
                            Code* codes) const {
  for (std::size_t k = 0; k < columns_.size(); ++k)
    std::fill_n(codes + k * block_rows, block_rows, zero_codes_[k]);
  reader.each_stored(begin, count, first_column_, [&](std::size_t i, std::size_t k, double value) {
    for (const auto feature = columns_[k].feature;
         k < columns_.size() && columns_[k].feature == feature; ++k)
      codes[k * block_rows + i] = code_of(columns_[k], value);
  });
}

}  // namespace adaboost_cpp
