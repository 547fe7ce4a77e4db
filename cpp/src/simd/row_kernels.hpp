// Training's loops over rows: histograms, ranks and bit masks.
#pragma once

#include "simd/vectors.hpp"

namespace adaboost_cpp {
namespace {

void add_rows(const Code* codes, const Row* rows, const Ticks* ticks, size_t count, Ticks* cells) {
  constexpr size_t ahead = 24;
  const auto add = [&](size_t i) {
    const Code* row = codes + size_t{rows[i]} * lanes;
    const Ticks amount = ticks[i];
#pragma GCC unroll 8
    for (size_t lane = 0; lane < lanes; ++lane) cells[size_t{row[lane]} * lanes + lane] += amount;
  };
  size_t i = 0;
  for (; i + ahead < count; ++i) {
    __builtin_prefetch(codes + size_t{rows[i + ahead]} * lanes);
    add(i);
  }
  for (; i < count; ++i) add(i);
}

void subtract(const Ticks* whole, const Ticks* part, size_t count, Ticks* rest) {
  for (size_t i = 0; i < count; i += width) store(rest + i, load(whole + i) - load(part + i));
}

// Quadratic, but free of branches, which beats sorting for the few rows that it is given.
void rank(const double* values, size_t rows, Code* codes) {
  constexpr size_t parts = lanes / width;
  for (size_t row = 0; row < rows; ++row) {
    Doubles own[parts];
    Longs ranks[parts];
    for (size_t k = 0; k < parts; ++k) {
      own[k] = load(values + row * lanes + k * width);
      ranks[k] = -(own[k] == own[k]);
    }
#pragma GCC unroll 4
    for (size_t other = 0; other < rows; ++other)
      for (size_t k = 0; k < parts; ++k)
        ranks[k] -= load(values + other * lanes + k * width) < own[k];
    for (size_t lane = 0; lane < lanes; ++lane)
      codes[row * lanes + lane] = static_cast<Code>(ranks[lane / width][lane % width]);
  }
}

void mask_codes(const Code* codes, size_t count, Code first, Code last, std::uint64_t* mask) {
  const auto span = static_cast<Code>(last - first);
  const auto word_of = [=](const Code* from) {
    std::uint64_t word = 0;
    for (size_t k = 0; k < 64; k += vector_bytes)
      word |= bits_of(Bytes(Bytes(load(from + k) - first) <= span)) << k;
    return word;
  };
  for (size_t word = 0; word < count / 64; ++word) mask[word] = word_of(codes + word * 64);
  if (const size_t rest = count % 64) {
    Code padded[64] = {};
    __builtin_memcpy(padded, codes + count - rest, rest);
    mask[count / 64] = word_of(padded) & ((std::uint64_t{1} << rest) - 1);
  }
}

// Calls `visit(first position, bits)` for each word of [begin, end), with other bits cleared.
template <class Visit>
inline void each_word(const std::uint64_t* mask, bool bit, size_t begin, size_t end, Visit visit) {
  if (begin >= end) return;
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  const std::uint64_t flip = bit ? 0 : ones;
  const size_t last = (end - 1) / 64;
  std::uint64_t keep = ones << begin % 64;
  for (size_t word = begin / 64; word < last; ++word, keep = ones)
    visit(word * 64, (mask[word] ^ flip) & keep);
  visit(last * 64, (mask[last] ^ flip) & keep & ones >> (63 - (end - 1) % 64));
}

size_t count_bits(const std::uint64_t* mask, size_t begin, size_t end) {
  size_t count = 0;
  each_word(mask, true, begin, end, [&](size_t, std::uint64_t bits) {
    count += static_cast<size_t>(__builtin_popcountll(bits));
  });
  return count;
}

size_t select_rows(const std::uint64_t* mask, bool bit, size_t begin, size_t end, const Row* rows,
                   Row* out) {
  Row* next = out;
  each_word(mask, bit, begin, end, [&](size_t first, std::uint64_t bits) {
    for (; bits; bits &= bits - 1) {
      const size_t position = first + static_cast<size_t>(__builtin_ctzll(bits));
      *next++ = rows ? rows[position] : static_cast<Row>(position);
    }
  });
  return static_cast<size_t>(next - out);
}

}  // namespace
}  // namespace adaboost_cpp
