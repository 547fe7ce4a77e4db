// Prediction's loops over a block of rows.
#pragma once

#include "simd/vectors.hpp"

namespace adaboost_cpp {
namespace {

template <class Value, class Count>
void code_values(const Value* values, const Value* thresholds, size_t count, Code* codes) {
  constexpr size_t step = vector_bytes / sizeof(Value);
  constexpr size_t parts = 4;
  Count passed[block_rows];
  for (size_t row = 0; row < block_rows; row += parts * step) {
    Vector<Value> own[parts];
    Vector<Count> below[parts];
    for (size_t k = 0; k < parts; ++k) {
      own[k] = load(values + row + k * step);
      below[k] = -(own[k] == own[k]);
    }
    for (size_t t = 0; t < count; ++t)
      for (size_t k = 0; k < parts; ++k) below[k] -= own[k] > thresholds[t];
    for (size_t k = 0; k < parts; ++k) store(passed + row + k * step, below[k]);
  }
  for (size_t row = 0; row < block_rows; ++row) codes[row] = static_cast<Code>(passed[row]);
}

void route(const Code* codes, const CodedSplit* splits, size_t count, Code* nodes) {
  constexpr size_t parts = block_rows / vector_bytes;
  Bytes at[parts] = {};
  const auto apply = [&]<size_t together>(const CodedSplit* own) {
    Bytes steps[parts] = {};
    for (size_t s = 0; s < together; ++s) {
      const Code* column = codes + size_t{own[s].column} * block_rows;
      const Bytes node = Bytes{} + own[s].node, to_right = own[s].left - node + 1;
      for (size_t k = 0; k < parts; ++k) {
        const Bytes code = load(column + k * vector_bytes) + own[s].bias;
        const Bytes step = Bytes(code <= own[s].limit) + to_right;
        steps[k] = at[k] == node ? step : steps[k];
      }
    }
    for (size_t k = 0; k < parts; ++k) at[k] += steps[k];
  };
  // With wide vectors a block is so few that each split would wait for the one before. Splits of
  // which none is another's child need not.
  for (size_t s = 0; s < count;)
    if (parts <= 2 && s + 4 <= count && splits[s + 3].node < splits[s].left) {
      apply.template operator()<4>(splits + s);
      s += 4;
    } else {
      apply.template operator()<1>(splits + s++);
    }
  for (size_t k = 0; k < parts; ++k) store(nodes + k * vector_bytes, at[k]);
}

// Several tables at once, so that each score is loaded and stored less often.
template <size_t count>
void add_group(const Lookup* lookups, size_t rows, size_t columns, double* __restrict scores) {
  Lookup own[count];
  for (size_t t = 0; t < count; ++t) own[t] = lookups[t];
  if (columns == 1) {
    for (size_t row = 0; row < rows; ++row) {
      double sum = scores[row];
      for (const Lookup& lookup : own) sum += lookup.table[lookup.codes[row]];
      // GCC would vectorise this with slow, emulated gathers.
      __asm__("");
      scores[row] = sum;
    }
    return;
  }
  for (size_t row = 0; row < rows; ++row, scores += columns) {
    const double* entries[count];
    for (size_t t = 0; t < count; ++t) entries[t] = own[t].table + own[t].codes[row] * columns;
    size_t k = 0;
    for (; k + width <= columns; k += width) {
      Doubles sum = load(scores + k);
      for (const double* entry : entries) sum += load(entry + k);
      store(scores + k, sum);
    }
    for (; k < columns; ++k)
      for (const double* entry : entries) scores[k] += entry[k];
  }
}

void add_tables(const Lookup* lookups, size_t count, size_t rows, size_t columns, double* scores) {
  size_t t = 0;
  for (; t + lookup_group <= count; t += lookup_group)
    add_group<lookup_group>(lookups + t, rows, columns, scores);
  for (; t < count; ++t) add_group<1>(lookups + t, rows, columns, scores);
}

// Finds the rank bit by bit, from the top: a bit is set if the ranks below it weigh too little.
void median_rank(const std::int64_t* ranks, const std::int64_t* weights, size_t trees,
                 std::int64_t half, int bits, size_t rows, std::int64_t* out) {
  constexpr size_t parts = 4;
  for (size_t row = 0; row < rows; row += parts * width) {
    Longs found[parts] = {};
    for (std::int64_t bit = std::int64_t{1} << bits >> 1; bit > 0; bit >>= 1) {
      Longs below[parts] = {};
      for (size_t tree = 0; tree < trees; ++tree)
        for (size_t k = 0; k < parts; ++k) {
          const Longs rank = load(ranks + tree * block_rows + row + k * width);
          below[k] += (rank < (found[k] | bit)) & weights[tree];
        }
      for (size_t k = 0; k < parts; ++k) found[k] |= (below[k] < half) & bit;
    }
    __builtin_memcpy(out + row, found, sizeof found);
  }
}

}  // namespace
}  // namespace adaboost_cpp
