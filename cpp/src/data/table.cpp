#include "data/table.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "runtime/random.hpp"

namespace adaboost_cpp {
namespace {

// Zero adds nothing to a row's hash, so the sparse form of a table hashes like the dense one.
std::uint64_t hash_of(double value, std::uint64_t key) {
  const auto bits = value == value ? std::bit_cast<std::uint64_t>(value + 0.0) : 1;
  const auto product = __extension__ static_cast<unsigned __int128>(bits) * key;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

// Equal hashes have equal top bits, so each part of the range is counted on its own.
std::size_t count_distinct(const std::uint64_t* hashes, std::size_t size, Threads& threads) {
  const auto part_bits = static_cast<int>(std::bit_width(size >> 13));
  const auto part_of = [&](std::uint64_t hash) { return hash >> 1 >> (63 - part_bits); };
  std::vector<std::size_t> start((std::size_t{1} << part_bits) + 2);
  for (std::size_t i = 0; i < size; ++i) ++start[part_of(hashes[i]) + 2];
  for (std::size_t part = 2; part < start.size(); ++part) start[part] += start[part - 1];
  Buffer<std::uint64_t> grouped(size);
  for (std::size_t i = 0; i < size; ++i) grouped[start[part_of(hashes[i]) + 1]++] = hashes[i] | 1;

  std::atomic<std::size_t> distinct{0};
  std::vector<std::vector<std::uint64_t>> tables(threads.count());
  threads.run(start.size() - 2, size * 3, [&](std::size_t part, std::size_t thread) {
    auto& table = tables[thread];
    table.assign(std::min(std::bit_ceil(size * 4), std::size_t{1} << 15), 0);
    std::size_t found = 0;
    for (std::size_t i = start[part]; i < start[part + 1] && found < table.size() - 1; ++i) {
      std::size_t place = grouped[i] >> 1 & (table.size() - 1);
      while (table[place] && table[place] != grouped[i]) place = (place + 1) & (table.size() - 1);
      found += std::exchange(table[place], grouped[i]) == 0;
    }
    distinct += found;
  });
  return distinct;
}

}  // namespace

Table::Table(const Matrix& matrix, const Examples& examples)
    : matrix_(matrix), examples_(examples) {
  const Rows source{examples.source.data(), examples.size()};
  if (matrix.layout == Matrix::Layout::csr) columns_ = flip(matrix, source);
  if (matrix.layout == Matrix::Layout::csc) columns_ = flip(flip(matrix).view, source);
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
  with_values(matrix_, [&](const auto* values) {
    const auto* column = values + static_cast<std::ptrdiff_t>(feature) * matrix_.column_stride;
    const Row* source = examples_.source.data();
    const std::ptrdiff_t step = matrix_.row_stride;
    for (std::size_t i = 0; i < rows.size(); ++i) out[i * stride] = column[source[rows[i]] * step];
  });
}

template <class Value>
void Table::copy_columns(std::size_t first, std::size_t count, Value* out) const {
  // A strip of rows stays in the first cache while all of its columns are read.
  constexpr std::size_t strip = 64;
  const Row* source = examples_.source.data();
  const std::size_t size = rows();
  const std::ptrdiff_t down = matrix_.row_stride;
  const std::ptrdiff_t across = matrix_.column_stride;
  const Value* corner =
      static_cast<const Value*>(matrix_.values) + static_cast<std::ptrdiff_t>(first) * across;
  for (std::size_t begin = 0; begin < size; begin += strip) {
    const std::size_t end = std::min(size, begin + strip);
    for (std::size_t row = end; row < std::min(size, end + strip); ++row)
      __builtin_prefetch(corner + source[row] * down);
    for (std::size_t k = 0; k < count; ++k) {
      const Value* column = corner + static_cast<std::ptrdiff_t>(k) * across;
      for (std::size_t row = begin; row < end; ++row)
        out[k * size + row] = column[source[row] * down];
    }
  }
}

template void Table::copy_columns(std::size_t, std::size_t, float*) const;
template void Table::copy_columns(std::size_t, std::size_t, double*) const;

std::size_t Table::count_distinct_rows(Threads& threads) const {
  const auto key_of = [](std::size_t feature) { return scramble(feature + 1) | 1; };
  Buffer<std::uint64_t> hashes(rows());
  if (sparse()) {
    std::fill_n(hashes.data(), rows(), 0);
    for (std::size_t feature = 0; feature < features(); ++feature) {
      const Entries column = entries(feature);
      for (std::size_t i = 0; i < column.rows.size(); ++i)
        hashes[column.rows[i]] += hash_of(column.values[i], key_of(feature));
    }
    for (std::size_t row = 0; row < rows(); ++row) hashes[row] = scramble(hashes[row]);
    return count_distinct(hashes.data(), rows(), threads);
  }
  std::vector<std::uint64_t> keys(features());
  for (std::size_t feature = 0; feature < features(); ++feature) keys[feature] = key_of(feature);
  with_values(matrix_, [&](const auto* values) {
    const auto hash_rows = [&](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t row = begin; row < end; ++row) {
        const auto* cell = values + examples_.source[row] * matrix_.row_stride;
        std::uint64_t hash = 0;
        for (std::size_t k = 0; k < keys.size(); ++k)
          hash += hash_of(cell[static_cast<std::ptrdiff_t>(k) * matrix_.column_stride], keys[k]);
        hashes[row] = scramble(hash);
      }
    };
    threads.run_ranges(rows(), 1024, rows() * features(), hash_rows);
  });
  return count_distinct(hashes.data(), rows(), threads);
}

}  // namespace adaboost_cpp
