#include "data/sparse.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/require.hpp"

namespace adaboost_cpp {

void check_row_count(std::size_t rows, const char* name) {
  require(rows <= max_rows, name, " has ", rows, " rows; the limit is ", max_rows, ".");
}

void check_matrix(const Matrix& matrix, const char* name) {
  check_row_count(matrix.rows, name);
  require(matrix.columns <= max_columns, name, " has ", matrix.columns, " features; the limit is ",
          max_columns, ".");
  if (matrix.layout == Matrix::Layout::dense) {
    require(matrix.values || matrix.rows * matrix.columns == 0, name, " has no values.");
    return;
  }
  require(matrix.starts.data && ((matrix.values && matrix.indices.data) || matrix.stored == 0),
          name, " is sparse but lacks one of its three arrays.");
}

Compressed copy_structure(const Matrix& matrix, const char* name) {
  const bool by_row = matrix.layout == Matrix::Layout::csr;
  const std::size_t lines = by_row ? matrix.rows : matrix.columns;
  const auto length = static_cast<Row>(by_row ? matrix.columns : matrix.rows);
  Compressed out;
  out.starts.resize(lines + 1);
  for (std::size_t line = 0; line <= lines; ++line)
    out.starts[line] = static_cast<std::int64_t>(matrix.starts[line]);
  const auto start = [&](std::size_t line) { return static_cast<std::size_t>(out.starts[line]); };
  for (std::size_t line = 0; line < lines; ++line)
    require(start(line) <= start(line + 1) && start(line + 1) <= matrix.stored, name,
            " is a damaged sparse matrix: its index pointer is out of order or range at ", line,
            ".");

  const std::size_t begin = lines ? start(0) : 0, end = lines ? start(lines) : 0;
  Row* indices = out.indices.reserve(end);
  const auto copy = [&]<class Index>(const Index* given) {
    for (std::size_t entry = begin; entry < end; ++entry)
      indices[entry] = static_cast<Row>(std::min<Index>(given[entry], length));
  };
  matrix.indices.wide ? copy(static_cast<const std::uint64_t*>(matrix.indices.data))
                      : copy(static_cast<const std::uint32_t*>(matrix.indices.data));

  // Indices ascend within every line if they fall only where a line starts.
  Row largest = begin < end ? indices[begin] : 0;
  std::size_t falls = 0;
  for (std::size_t entry = begin + 1; entry < end; ++entry) {
    largest = std::max(largest, indices[entry]);
    falls += indices[entry - 1] >= indices[entry];
  }
  if (begin < end && largest == length) {
    const auto entry = std::size_t(std::find(indices + begin, indices + end, length) - indices);
    fail(name, " is a damaged sparse matrix: index ",
         static_cast<std::int64_t>(matrix.indices[entry]), " is not below ", length, ".");
  }
  for (std::size_t line = 1; line < lines; ++line)
    if (const std::size_t entry = start(line); begin < entry && entry < start(line + 1))
      falls -= indices[entry - 1] >= indices[entry];
  out.ascending = falls == 0;

  out.view = matrix;
  out.view.starts = {out.starts.data(), true};
  out.view.indices = {indices, false};
  return out;
}

Compressed flip(const Matrix& matrix, std::span<const Row> lines) {
  const bool by_row = matrix.layout == Matrix::Layout::csr;
  const std::size_t length = by_row ? matrix.columns : matrix.rows;
  const std::size_t count = !lines.empty() ? lines.size() : by_row ? matrix.rows : matrix.columns;
  const auto each_entry = [&](auto visit) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t line = lines.empty() ? i : lines[i];
      for (std::size_t entry = matrix.starts[line], end = matrix.starts[line + 1]; entry < end;
           ++entry)
        visit(static_cast<Row>(i), matrix.indices[entry], entry);
    }
  };

  Compressed out;
  auto& starts = out.starts;
  starts.assign(length + 2, 0);
  each_entry([&](Row, std::size_t index, std::size_t) { ++starts[index + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Row* indices = out.indices.reserve(static_cast<std::size_t>(starts.back()));
  double* values = out.values.reserve(static_cast<std::size_t>(starts.back()));

  with_values(matrix, [&]<class Value>(const Value* source) {
    each_entry([&](Row line, std::size_t index, std::size_t entry) {
      const std::int64_t place = starts[index + 1]++;
      indices[place] = line;
      values[place] = source[entry];
    });
    // Duplicates are now neighbours. They add up in the input's precision, as in its dense form.
    std::int64_t kept = 0;
    for (std::int64_t entry = 0, index = 0; index < static_cast<std::int64_t>(length); ++index) {
      for (const std::int64_t end = starts[index + 1]; entry < end;) {
        const Row line = indices[entry];
        Value sum = 0;
        for (; entry < end && indices[entry] == line; ++entry)
          sum += static_cast<Value>(values[entry]);
        indices[kept] = line;
        values[kept] = sum;
        kept += sum != 0;
      }
      starts[index + 1] = kept;
    }
  });
  starts.pop_back();
  out.view = Matrix::sparse(by_row ? Matrix::Layout::csc : Matrix::Layout::csr, values, indices,
                            starts.data(), static_cast<std::size_t>(starts.back()),
                            by_row ? count : length, by_row ? length : count);
  return out;
}

}  // namespace adaboost_cpp
