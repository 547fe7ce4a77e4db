#include "data/value_buckets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "runtime/two_largest.hpp"

namespace adaboost_cpp {
namespace {

// Reading this many rows before any store keeps the loads from waiting on the stores.
constexpr std::size_t ahead = 8;

void map_cells(std::span<const float> values, const CellMap& map, std::uint16_t* cells) {
  kernels().map_floats(values.data(), values.size(), map, cells);
}

void map_cells(std::span<const double> values, const CellMap& map, std::uint16_t* cells) {
  kernels().map_doubles(values.data(), values.size(), map, cells);
}

}  // namespace

template <class Value>
CellMap map_for(const Column<Value>& column, int precision) {
  constexpr std::int32_t octaves = 14;
  std::array<Value, cell_sample> sample;
  std::size_t size = 0;
  const std::size_t step = ceil_div(column.values.size(), sample.size());
  for (std::size_t i = 0; i < column.values.size(); i += step)
    if (std::isfinite(column.values[i])) sample[size++] = column.values[i];
  if (size == 0) sample[size++] = 0;
  const std::span values(sample.data(), size);
  std::ranges::nth_element(values, values.begin() + size / 2);
  const Value centre = column.zeros ? 0 : values[size / 2];
  // The second largest distance, so that one outlier does not set the scale.
  TwoLargest<Value> distances;
  for (const Value value : values) distances.add(std::abs(value - centre));
  const auto [largest, second] = distances;
  using Bits = std::conditional_t<sizeof(Value) == 4, std::int32_t, std::int64_t>;
  const Value reach = second > 0 ? second : largest > 0 ? largest : 1;
  const int shift = std::numeric_limits<Value>::digits - 1 - precision;
  const auto base =
      static_cast<std::int32_t>(std::bit_cast<Bits>(reach) >> shift) - ((octaves - 4) << precision);
  return {centre, shift, base, octaves << precision};
}

template <class Value>
void ValueBuckets<Value>::count(const Column<Value>& column, const CellMap& map) {
  column_ = column;
  constexpr Value infinity = std::numeric_limits<Value>::infinity();
  cells_.assign(cell_count(map), {infinity, -infinity, 0});
  std::uint16_t* cell_of = cell_of_.reserve(column.values.size() + ahead);
  std::fill_n(cell_of + column.values.size(), ahead, 0);
  map_cells(column.values, map, cell_of);
  Cell* cells = cells_.data();
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    const Value value = column.values[i];
    Cell& cell = cells[cell_of[i]];
    cell.low = cell.low < value ? cell.low : value;
    cell.high = cell.high > value ? cell.high : value;
    ++cell.rows;
  }
  if (column.weights) {
    cell_weights_.assign(cells_.size(), 0);
    for (std::size_t i = 0; i < column.values.size(); ++i)
      cell_weights_[cell_of[i]] += column.weights[i];
  }

  // Which cells are empty cannot be predicted, so the others are listed without a branch.
  Row* occupied = next_.reserve(cells_.size());
  std::size_t count = 0;
  for (std::size_t k = 1; k < cells_.size(); ++k) {
    occupied[count] = static_cast<Row>(k);
    count += cells[k].rows > 0;
  }
  buckets_.resize(count);
  origins_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t k = occupied[i];
    const Cell& cell = cells[k];
    const bool implied = column.zeros && k == cells_.size() / 2;
    buckets_[i] = {cell.low + 0.0, cell.high + 0.0,
                   column.weights ? cell_weights_[k] : Fixed{cell.rows},
                   implied ? column.zeros : cell.rows, 0};
    origins_[i] = {static_cast<std::uint16_t>(k), 0};
  }
}

template <class Value>
void ValueBuckets<Value>::open(const Opener& wanted) {
  flags_.assign(cells_.size(), 0);
  Row* next = next_.reserve(cells_.size());
  Row count = 0;
  Fixed before = 0;
  for (std::size_t k = 0; k < buckets_.size(); before += buckets_[k++].weight) {
    if (buckets_[k].low == buckets_[k].high || !wanted(buckets_[k], before)) continue;
    flags_[origins_[k].cell] = 1;
    next[origins_[k].cell] = count;
    count += buckets_[k].rows;
  }
  if (count > 0) sort_opened(count, wanted);
}

template <class Value>
void ValueBuckets<Value>::sort_opened(std::size_t count, const Opener& wanted) {
  Row* picked = picked_.reserve(count + 1);
  const std::uint16_t* cell_of = cell_of_.data();
  const std::uint8_t* flags = flags_.data();
  for (std::size_t i = 0, found = 0; found < count; i += ahead) {
    std::size_t opened[ahead];
    for (std::size_t k = 0; k < ahead; ++k) opened[k] = flags[cell_of[i + k]];
    for (std::size_t k = 0; k < ahead; found += opened[k++])
      picked[found] = static_cast<Row>(i + k);
  }
  Valued* item = items_.reserve(count);
  for (std::size_t k = 0; k < count; ++k)
    item[next_[cell_of[picked[k]]]++] = {column_.values[picked[k]], picked[k]};

  buckets_.swap(whole_buckets_);
  origins_.swap(whole_origins_);
  buckets_.clear();
  origins_.clear();
  constexpr std::ptrdiff_t run_length = 16;
  const auto bucket_of = [&](const Valued* first, const Valued* last) {
    ValueBucket bucket{first->value + 0.0, last[-1].value + 0.0, column_.weights ? 0 : last - first,
                       static_cast<Row>(last - first), 0};
    for (; column_.weights && first < last; ++first) bucket.weight += column_.weights[first->row];
    return bucket;
  };
  Fixed before = 0;
  for (std::size_t k = 0; k < whole_buckets_.size(); before += whole_buckets_[k++].weight) {
    const std::uint16_t cell = whole_origins_[k].cell;
    if (!flags[cell]) {
      buckets_.push_back(whole_buckets_[k]);
      origins_.push_back(whole_origins_[k]);
      continue;
    }
    Valued* const end = item + whole_buckets_[k].rows;
    sorter_.sort({item, end});
    // Most of a cell lies away from any edge, and stays in runs of several values.
    for (Fixed weight = before; item < end;) {
      Valued* stop = item + std::min(run_length, end - item);
      while (stop < end && stop->value == stop[-1].value) ++stop;
      const ValueBucket run = bucket_of(item, stop);
      const bool whole = run.low == run.high || !wanted(run, weight);
      while (item < stop) {
        Valued* last = whole ? stop : item + 1;
        while (last < stop && last->value == item->value) ++last;
        buckets_.push_back(whole ? run : bucket_of(item, last));
        origins_.push_back({cell, buckets_.back().rows});
        item = last;
      }
      weight += run.weight;
    }
  }
}

template <class Value>
void ValueBuckets<Value>::write_codes(Code* out) {
  flags_.assign(cells_.size(), 0);
  Code* code_of = flags_.data();
  for (std::size_t k = 0; k < buckets_.size(); ++k) code_of[origins_[k].cell] = buckets_[k].code;
  const std::uint16_t* cell_of = cell_of_.data();
#pragma GCC unroll 8
  for (std::size_t i = 0, size = column_.values.size(); i < size; ++i) out[i] = code_of[cell_of[i]];
  const Valued* item = items_.data();
  for (std::size_t k = 0; k < buckets_.size(); ++k)
    for (Row n = 0; n < origins_[k].items; ++n) out[item++->row] = buckets_[k].code;
}

template CellMap map_for(const Column<float>&, int);
template CellMap map_for(const Column<double>&, int);
template class ValueBuckets<float>;
template class ValueBuckets<double>;

}  // namespace adaboost_cpp
