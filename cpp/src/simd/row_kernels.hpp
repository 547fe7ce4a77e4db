// Training's loops over rows: cells of values, ranks and bit masks.
#pragma once

#include "simd/vectors.hpp"

namespace adaboost_cpp {
namespace {

template <class Value, class Bits>
void map_cells(const Value* __restrict values, size_t count, const CellMap& map,
               std::uint16_t* __restrict cells) {
  const auto [wide_centre, shift, base, half] = map;
  const auto centre = static_cast<Value>(wide_centre);
  constexpr Bits magnitude = ~Bits{0} >> 1;
  for (size_t i = 0; i < count; ++i) {
    const Value offset = values[i] - centre;
    const Bits distance = __builtin_bit_cast(Bits, offset) & magnitude;
    std::int32_t steps = static_cast<std::int32_t>(distance >> shift) - base;
    steps = steps < 1 ? 1 : steps > half ? half : steps;
    const std::int32_t away = (offset > 0 ? steps : 0) - (offset < 0 ? steps : 0);
    cells[i] = static_cast<std::uint16_t>(offset == offset ? half + 1 + away : 0);
  }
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

size_t descend(const Code* codes, size_t count, Code first, Code last, Code parent, Code left,
               Code* nodes) {
  const auto span = static_cast<Code>(last - first);
  size_t i = 0, moved = 0;
  for (; i + vector_bytes <= count; i += vector_bytes) {
    const Bytes at = load(nodes + i), here = Bytes(at == parent);
    const Bytes goes_left = Bytes(Bytes(load(codes + i) - first) <= span);
    store(nodes + i, (here & (goes_left + static_cast<Code>(left + 1))) | (~here & at));
    moved += static_cast<size_t>(__builtin_popcountll(bits_of(here & goes_left)));
  }
  for (; i < count; ++i) {
    const bool here = nodes[i] == parent, goes_left = static_cast<Code>(codes[i] - first) <= span;
    nodes[i] = here ? static_cast<Code>(left + !goes_left) : nodes[i];
    moved += here & goes_left;
  }
  return moved;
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

#ifdef __AVX512VL__
constexpr size_t rows_packed = 16;

// Writes `rows_packed` rows, of which those of the set bits come first.
inline void pack_rows(std::uint64_t bits, size_t first, const Row* rows, Row* out) {
  constexpr Vector<Row> steps{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Vector<Row> all = rows ? load(rows + first) : steps + static_cast<Row>(first);
  store(out, _mm512_mask_compress_epi32(__m512i(all), static_cast<__mmask16>(bits), __m512i(all)));
}
#else
constexpr size_t rows_packed = 8;

// For each byte, the positions of its set bits.
struct SetBits {
  alignas(32) Row positions[256][8] = {};

  constexpr SetBits() {
    for (size_t byte = 0; byte < 256; ++byte)
      for (Row bit = 0, count = 0; bit < 8; ++bit)
        if (byte >> bit & 1) positions[byte][count++] = bit;
  }
};
constexpr SetBits set_bits;

inline void pack_rows(std::uint64_t byte, size_t first, const Row* rows, Row* out) {
  const Row* positions = set_bits.positions[byte];
#ifdef __AVX2__
  const __m256i order = _mm256_load_si256(reinterpret_cast<const __m256i*>(positions));
  store(out, rows ? _mm256_permutevar8x32_epi32(
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(rows + first)), order)
                  : _mm256_add_epi32(order, _mm256_set1_epi32(static_cast<int>(first))));
#else
  for (size_t k = 0; k < 8; ++k)
    out[k] = rows ? rows[first + positions[k]] : static_cast<Row>(first + positions[k]);
#endif
}
#endif

size_t select_rows(const std::uint64_t* mask, bool bit, size_t begin, size_t end, const Row* rows,
                   Row* out) {
  const size_t set = count_bits(mask, begin, end);
  Row* const last = out + (bit ? set : end - begin - set);
  const bool dense = static_cast<size_t>(last - out) * 8 > end - begin;
  Row* next = out;
  each_word(mask, bit, begin, end, [&](size_t first, std::uint64_t bits) {
    if (dense && last - next >= 64 + 16 && first + 64 <= end) {
#pragma GCC unroll 8
      for (size_t k = 0; k < 64; k += rows_packed) {
        const std::uint64_t own = bits >> k & ((1 << rows_packed) - 1);
        pack_rows(own, first + k, rows, next);
        next += __builtin_popcountll(own);
      }
      return;
    }
    for (; bits; bits &= bits - 1) {
      const size_t position = first + static_cast<size_t>(__builtin_ctzll(bits));
      *next++ = rows ? rows[position] : static_cast<Row>(position);
    }
  });
  return static_cast<size_t>(last - out);
}

}  // namespace
}  // namespace adaboost_cpp
