// Bins a block of rows to one-byte codes: a value's place among the thresholds, or among the
// categories, that some splits use. With the thresholds 1 and 3, the values NaN, 0.5, 3 and 7 get
// the codes 0, 1, 2 and 3. Stump tables and binned trees read only the codes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "model/splits.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

class Quantizer {
 public:
  /// Marks are thresholds or categories. A feature with over 254 of them has several columns.
  struct Column {
    std::int32_t feature;
    bool categorical;       ///< The code is 1 + the index of the equal mark, or 0 if there is none.
    std::int32_t encoding;  ///< What a value goes through first, or -1.
    std::size_t begin, count;
  };
  struct Place {
    std::size_t column;
    Code code;  ///< That of a value equal to the mark.
  };

  /// For the splits of these trees, which must outlive it.
  Quantizer(const Trees& trees, std::span<const std::size_t> small);

  const std::vector<Column>& columns() const { return columns_; }
  /// Of a split's threshold, or of one of its categories.
  Place place_of(std::int32_t node, double mark) const;

  /// Writes `block_rows` codes per column, of which the first `count` mean something.
  void code_block(const Reader& reader, std::size_t begin, std::size_t count, Code* codes) const;

  Code code_of(const Column& column, double value) const {
    return bin_of(column, encoded(trees_, column.encoding, value));
  }

 private:
  Code bin_of(const Column& column, double value) const {
    const double* marks = marks_.data() + column.begin;
    std::size_t below = 0;
    std::size_t size = column.count;
    for (; size > 32; size -= size / 2) below += marks[below + size / 2] < value ? size / 2 : 0;
    // Unlike the steps of a bisection, these comparisons do not wait for each other.
    const double* rest = marks + below;
    using Pair = double __attribute__((vector_size(16)));
    auto passed = Pair{} < 0;
    for (std::size_t k = 0; k + 1 < size; k += 2) passed -= Pair{rest[k], rest[k + 1]} < value;
    below += passed[0] + passed[1] + (size & (rest[size - 1] < value));
    const bool known =
        column.categorical ? below < column.count && marks[below] == value : value == value;
    return static_cast<Code>(known ? below + 1 : 0);
  }

  template <class Value>
  void code_column(const Column& column, const Value* values, Code* codes) const;
  void code_sparse(const Reader& reader, std::size_t begin, std::size_t count, Code* codes) const;

  const Trees& trees_;
  std::vector<Column> columns_;  ///< By feature, kind and marks.
  std::vector<double> marks_;
  std::vector<float> float_marks_;  ///< Rounded down, so floats compare as they would as doubles.
  std::vector<Code> zero_codes_;
  IndexMap first_column_;
};

}  // namespace adaboost_cpp
