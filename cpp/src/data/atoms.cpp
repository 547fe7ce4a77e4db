#include "data/atoms.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace adaboost_cpp {
namespace {

// A rising map from values to cells. Cell 0 is for NaN, and the centre has a cell to itself.
class CellMap {
 public:
  template <class Value>
  CellMap(const Column<Value>& column, int precision)
      : shift_(52 - precision), half_(octaves << precision) {
    std::array<double, 33> sample;
    std::size_t size = 0;
    const std::size_t step = ceil_div(column.values.size(), sample.size());
    for (std::size_t i = 0; i < column.values.size(); i += step)
      if (std::isfinite(column.values[i])) sample[size++] = column.values[i];
    if (size == 0) sample[size++] = 0;
    std::nth_element(sample.begin(), sample.begin() + size / 2, sample.begin() + size);
    centre_ = column.zeros ? 0 : sample[size / 2];
    for (std::size_t i = 0; i < size; ++i) sample[i] = std::abs(sample[i] - centre_);
    // The second largest distance, so that one outlier does not set the scale.
    std::partial_sort(sample.begin(), sample.begin() + std::min<std::size_t>(2, size),
                      sample.begin() + size, std::greater());
    const double reach = size > 1 && sample[1] > 0 ? sample[1] : sample[0] > 0 ? sample[0] : 1;
    base_ = (std::bit_cast<std::int64_t>(reach) >> shift_) - ((octaves - 4) << precision);
  }

  std::size_t size() const { return static_cast<std::size_t>(2 * half_ + 2); }

  std::uint16_t operator()(double value) const {
    const auto bits = std::bit_cast<std::int64_t>(value - centre_);
    const std::int64_t distance = bits & std::numeric_limits<std::int64_t>::max();
    const std::int64_t steps =
        std::min(std::max<std::int64_t>((distance >> shift_) - base_, 1), half_) & -distance >> 63;
    const std::int64_t sign = bits >> 63;
    return value == value ? static_cast<std::uint16_t>(half_ + 1 + ((steps ^ sign) - sign)) : 0;
  }

 private:
  static constexpr std::int64_t octaves = 14;
  int shift_;
  std::int64_t half_;
  std::int64_t base_;
  double centre_;
};

}  // namespace

template <class Value>
void Atoms<Value>::count(const Column<Value>& column, int precision) {
  column_ = column;
  const CellMap map(column, precision);
  constexpr Value infinity = std::numeric_limits<Value>::infinity();
  cells_.assign(map.size(), {infinity, -infinity, 0});
  std::uint16_t* cell_of = cell_of_.reserve(column.values.size());
  Cell* cells = cells_.data();
  for (std::size_t i = 0; i < column.values.size(); ++i) {
    const Value value = column.values[i];
    Cell& cell = cells[cell_of[i] = map(value)];
    cell.low = cell.low < value ? cell.low : value;
    cell.high = cell.high > value ? cell.high : value;
    ++cell.rows;
  }
  if (column.weights) {
    cell_weights_.assign(map.size(), 0);
    for (std::size_t i = 0; i < column.values.size(); ++i)
      cell_weights_[cell_of[i]] += column.weights[i];
  }

  atoms_.clear();
  origins_.clear();
  for (std::size_t k = 1; k < cells_.size(); ++k) {
    const Cell& cell = cells[k];
    if (cell.rows == 0) continue;
    const bool implied = column.zeros && k == map(0);
    atoms_.push_back({cell.low + 0.0, cell.high + 0.0,
                      column.weights ? cell_weights_[k] : Ticks{cell.rows},
                      implied ? column.zeros : cell.rows, 0});
    origins_.push_back({static_cast<std::uint16_t>(k), 0});
  }
}

template <class Value>
void Atoms<Value>::open(const std::function<bool(const Atom&, Ticks)>& wanted) {
  flags_.assign(cells_.size(), 0);
  Row* next = next_.reserve(cells_.size());
  Row count = 0;
  Ticks before = 0;
  for (std::size_t k = 0; k < atoms_.size(); before += atoms_[k++].weight) {
    if (atoms_[k].low == atoms_[k].high || !wanted(atoms_[k], before)) continue;
    flags_[origins_[k].cell] = 1;
    next[origins_[k].cell] = count;
    count += atoms_[k].rows;
  }
  if (count > 0) sort_opened(count);
}

template <class Value>
void Atoms<Value>::sort_opened(std::size_t count) {
  Row* picked = picked_.reserve(count + 1);
  const std::uint16_t* cell_of = cell_of_.data();
  const std::uint8_t* flags = flags_.data();
  for (std::size_t i = 0, found = 0; found < count; ++i) {
    picked[found] = static_cast<Row>(i);
    found += flags[cell_of[i]];
  }
  Valued* item = items_.reserve(count);
  for (std::size_t k = 0; k < count; ++k)
    item[next_[cell_of[picked[k]]]++] = {column_.values[picked[k]], picked[k]};

  atoms_.swap(whole_atoms_);
  origins_.swap(whole_origins_);
  atoms_.clear();
  origins_.clear();
  for (std::size_t k = 0; k < whole_atoms_.size(); ++k) {
    const std::uint16_t cell = whole_origins_[k].cell;
    if (!flags[cell]) {
      atoms_.push_back(whole_atoms_[k]);
      origins_.push_back(whole_origins_[k]);
      continue;
    }
    Valued* const end = item + whole_atoms_[k].rows;
    sorter_.sort({item, end});
    while (item < end) {
      Atom atom{item->value + 0.0, item->value + 0.0, 0, 0, 0};
      for (; item < end && item->value == atom.low; ++item, ++atom.rows)
        atom.weight += column_.weights ? column_.weights[item->row] : 1;
      atoms_.push_back(atom);
      origins_.push_back({cell, atom.rows});
    }
  }
}

template <class Value>
void Atoms<Value>::write_codes(Code* out) {
  flags_.assign(cells_.size(), 0);
  Code* code_of = flags_.data();
  for (std::size_t k = 0; k < atoms_.size(); ++k) code_of[origins_[k].cell] = atoms_[k].code;
  const std::uint16_t* cell_of = cell_of_.data();
  for (std::size_t i = 0, size = column_.values.size(); i < size; ++i) out[i] = code_of[cell_of[i]];
  const Valued* item = items_.data();
  for (std::size_t k = 0; k < atoms_.size(); ++k)
    for (Row n = 0; n < origins_[k].items; ++n) out[item++->row] = atoms_[k].code;
}

template class Atoms<float>;
template class Atoms<double>;

}  // namespace adaboost_cpp
