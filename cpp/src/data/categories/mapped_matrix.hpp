// A copy of the caller's table in which some columns have gone through a CategoryMap.
#pragma once

#include <optional>

#include "data/categories/target_encoding.hpp"

namespace adaboost_cpp {

struct MappedColumn {
  std::size_t source;
  std::optional<CategoryMap> map;  ///< Without one, the values are copied.
};

class MappedMatrix {
 public:
  /// With `folds`, there is a row for each part. Without, the rows are new ones.
  MappedMatrix(const Columns& columns, std::span<const MappedColumn> layout, const Folds* folds,
               Threads& threads);
  MappedMatrix(const MappedMatrix&) = delete;
  MappedMatrix& operator=(const MappedMatrix&) = delete;

  /// Sparse if the table was, and in its precision if dense.
  const Matrix& view() const { return view_; }

 private:
  Buffer<float> floats_;
  Buffer<double> doubles_;
  std::vector<double> entries_;
  std::vector<Row> indices_;
  std::vector<std::int64_t> starts_{0};
  Matrix view_;
};

}  // namespace adaboost_cpp
