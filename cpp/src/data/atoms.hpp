// A column in value order without sorting it. One pass counts the values into cells whose width
// grows with their distance from the median, as a float's steps do. Only cells in which a bin
// edge must fall are then sorted. The result is a run of atoms: whole cells and single values.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/sort.hpp"

namespace adaboost_cpp {

struct Atom {
  double low, high;
  Ticks weight;
  Row rows;
  Code code;  ///< Left for the caller to set.
};

template <class Value>
struct Column {
  std::span<const Value> values;
  const Ticks* weights = nullptr;  ///< Null for 1 each.
  Row zeros = 0;  ///< If not 0, the last value is a zero that stands for this many rows.
};

template <class Value>
class Atoms {
 public:
  /// Makes each non-empty cell an atom. There are 2^`precision` cells to each power of two.
  void count(const Column<Value>& column, int precision);
  /// Replaces atoms by their single values. `wanted` sees each atom that has several, with the
  /// weight before it, and then the parts of those that it chose.
  void open(const std::function<bool(const Atom&, Ticks before)>& wanted);
  /// Gives each value its atom's code, and NaN the code 0.
  void write_codes(Code* out);

  std::span<Atom> atoms() { return atoms_; }
  bool has_missing() const { return cells_[0].rows > 0; }

 private:
  struct Cell {
    Value low, high;
    Row rows;
  };
  struct Origin {
    std::uint16_t cell;
    Row items;  ///< How many of `items_` are this atom's.
  };

  void sort_opened(std::size_t count, const std::function<bool(const Atom&, Ticks)>& wanted);

  Column<Value> column_;
  std::vector<Cell> cells_;
  std::vector<Ticks> cell_weights_;
  std::vector<std::uint8_t> flags_;
  Buffer<Row> next_;
  Buffer<std::uint16_t> cell_of_;
  Buffer<Row> picked_;
  Buffer<Valued> items_;
  std::vector<Atom> atoms_, whole_atoms_;
  std::vector<Origin> origins_, whole_origins_;
  ValueSorter sorter_;
};

}  // namespace adaboost_cpp
