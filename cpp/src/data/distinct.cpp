#include "data/distinct.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/random.hpp"

namespace adaboost_cpp {
namespace {

Hash key_of(std::size_t column) { return scramble(column + 1) | 1; }

// Zero adds nothing to a row's hash, so sparse rows need only their entries.
Hash hash_of(std::uint64_t bits, Hash key) {
  const auto product = __extension__ static_cast<unsigned __int128>(bits) * key;
  return static_cast<Hash>(product) ^ static_cast<Hash>(product >> 64);
}

Hash hash_of(double value, Hash key) { return hash_of(canonical_bits(value), key); }

void hash_sparse(const Table& table, Hash* hashes) {
  std::fill_n(hashes, table.rows(), 0);
  for (std::size_t feature = 0; feature < table.features(); ++feature) {
    const Table::Entries column = table.entries(feature);
    for (std::size_t i = 0; i < column.rows.size(); ++i)
      hashes[column.rows[i]] += hash_of(column.values[i], key_of(feature));
  }
  std::transform(hashes, hashes + table.rows(), hashes, scramble);
}

void hash_codes(const Binned& binned, Hash* hashes, Threads& threads) {
  const std::size_t rows = binned.table().rows();
  const std::size_t blocks = binned.layout().blocks.size();
  const auto hash_rows = [&](std::size_t begin, std::size_t end, std::size_t) {
    std::fill(hashes + begin, hashes + end, 0);
    for (std::size_t block = 0; block < blocks; ++block) {
      const Code* codes = binned.block_codes(block);
      const std::size_t stride = binned.code_stride(block);
      const Hash key = key_of(block);
      for (std::size_t row = begin; row < end; ++row) {
        std::uint64_t word;
        static_assert(sizeof word == lanes);
        std::memcpy(&word, codes + row * stride, lanes);
        hashes[row] += hash_of(word, key);
      }
    }
    std::transform(hashes + begin, hashes + end, hashes + begin, scramble);
  };
  // A range's band of codes stays in the first cache for all its blocks.
  threads.run_ranges(rows, 2048 / binned.band(), rows * blocks, hash_rows);
}

}  // namespace

double count_observations(const Dataset& data, Reducer& reducer) {
  constexpr double most_repeats = 20;
  double sums[] = {data.weights ? 0 : static_cast<double>(data.features.rows), 0, 0};
  auto& [rows, repeats, other_weights] = sums;
  if (!data.weights) repeats = rows;
  for (std::size_t row = 0; data.weights && row < data.features.rows; ++row) {
    const double weight = data.weights[row];
    rows += weight > 0;
    repeats += std::min(weight, most_repeats);
    other_weights += weight > most_repeats || weight != static_cast<int>(weight);
  }
  reducer.add(std::span<double>(sums));
  reducer.exchange();
  return other_weights > 0 ? rows : repeats;
}

// Equal hashes share their top bits, so each thread can count a part of the range on its own.
std::size_t count_distinct(const Hash* hashes, std::size_t size, Threads& threads) {
  const std::size_t parts = std::bit_floor(std::min(threads.count(), size / 8192 + 1));
  const std::size_t places = std::bit_ceil(size * 3 / 2 / parts + 64);
  std::atomic<std::size_t> distinct{0};
  threads.run(parts, size * 4, [&](std::size_t part, std::size_t) {
    Buffer<Row> storage(places);
    Row* table = storage.data();
    std::fill_n(table, places, 0);
    std::size_t found = 0;
    Row batch[256];
    for (std::size_t row = 0; row < size;) {
      std::size_t count = 0;
      for (const std::size_t end = std::min(size, row + std::size(batch)); row < end; ++row) {
        batch[count] = static_cast<Row>(row);
        count += (hashes[row] >> 48 & (parts - 1)) == part;
      }
      for (std::size_t i = 0; i < count; ++i)
        __builtin_prefetch(table + (hashes[batch[i]] & (places - 1)));
      for (std::size_t i = 0; i < count && found + 1 < places; ++i) {
        const Hash hash = hashes[batch[i]];
        std::size_t place = hash & (places - 1);
        while (table[place] && hashes[table[place] - 1] != hash) place = (place + 1) & (places - 1);
        found += std::exchange(table[place], batch[i] + 1) == 0;
      }
    }
    distinct += found;
  });
  return distinct;
}

void hash_values(const Table& table, Hash* hashes, Threads& threads) {
  const Matrix& matrix = table.matrix();
  std::vector<Hash> keys(table.features());
  for (std::size_t feature = 0; feature < keys.size(); ++feature) keys[feature] = key_of(feature);
  with_values(matrix, [&](const auto* values) {
    const auto hash_rows = [&](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t row = begin; row < end; ++row) {
        const auto* cell = values + table.examples().source[row] * matrix.row_stride;
        Hash hash = 0;
        for (std::size_t k = 0; k < keys.size(); ++k)
          hash +=
              hash_of(double{cell[static_cast<std::ptrdiff_t>(k) * matrix.column_stride]}, keys[k]);
        hashes[row] = scramble(hash);
      }
    };
    threads.run_ranges(table.rows(), 1024, table.rows() * keys.size(), hash_rows);
  });
}

DistinctRows count_distinct_rows(const Binned& binned, Threads& threads) {
  const Table& table = binned.table();
  if (!table.sparse()) {
    // Rows whose codes differ are different, which usually spares another pass over X.
    Buffer<Hash> hashes(table.rows());
    hash_codes(binned, hashes.data(), threads);
    if (count_distinct(hashes.data(), table.rows(), threads) == table.rows())
      return {table.rows(), table.rows()};
  }
  return count_distinct_rows(table, threads);
}

DistinctRows count_distinct_rows(const Table& table, Threads& threads) {
  Buffer<Hash> hashes(table.rows());
  table.sparse() ? hash_sparse(table, hashes.data()) : hash_values(table, hashes.data(), threads);
  DistinctRows distinct{count_distinct(hashes.data(), table.rows(), threads), 0};
  if (distinct.rows == table.rows()) return {table.rows(), table.rows()};
  const std::vector<Row>& start = table.examples().class_start;
  for (std::size_t k = 0; k + 1 < start.size(); ++k)
    distinct.labelled += count_distinct(hashes.data() + start[k], start[k + 1] - start[k], threads);
  return distinct;
}

}  // namespace adaboost_cpp
