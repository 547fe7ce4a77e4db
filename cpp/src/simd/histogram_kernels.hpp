// The loops that fill histograms. A processor stores about one scattered cell a cycle, whether that
// has one word or four, and everything else here is arranged to hide behind those stores.
#pragma once

#include "simd/kernels.hpp"
#include "simd/vectors.hpp"

namespace adaboost_cpp {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "A row's codes are read as one word.");

// Calls `add(i, codes)` for each row. Codes are fetched two rows early, so that no store waits
// long for its address.
template <class Add>
[[gnu::always_inline]] inline void each_row_word(const RowValues& job, Add add) {
  constexpr size_t ahead = 32;
  const Code* const codes = job.codes;
  const Row* const rows = job.rows;
  const size_t stride = job.stride, count = job.count;
  const auto codes_at = [=](size_t i) {
    std::uint64_t word;
    __builtin_memcpy(&word, codes + rows[i] * stride, lanes);
    return word;
  };
  size_t i = 0;
  if (count > ahead) {
    std::uint64_t next = codes_at(0), after = codes_at(1);
    const auto step = [&] {
      __builtin_prefetch(codes + rows[i + ahead] * stride);
      const std::uint64_t word = next;
      next = after;
      after = codes_at(i + 2);
      add(i, word);
    };
    const auto [later_rows, later_count, base, later_stride] = job.next;
    for (const size_t end = later_count < count - ahead ? later_count : count - ahead; i < end;
         ++i) {
      __builtin_prefetch(static_cast<const char*>(base) + later_rows[i] * later_stride, 0, 2);
      step();
    }
    for (; i + ahead < count; ++i) step();
  }
  for (; i < count; ++i) add(i, codes_at(i));
}

// For the first `size` lanes.
template <class Cell, size_t size>
void add_lanes(const RowValues& job) {
  Cell* const cells = reinterpret_cast<Cell*>(job.cells);
  const Cell* const values = reinterpret_cast<const Cell*>(job.values);
  each_row_word(job, [=](size_t i, std::uint64_t word) {
    const Cell amount = values[i];
    for (size_t lane = 0; lane < size; ++lane)
      cells[(word >> 8 * lane & 255) * lanes + lane] += amount;
  });
}

template <class Cell>
void add_block(const RowValues& job) {
  if (job.used <= 4) return job.used <= 2 ? add_lanes<Cell, 2>(job) : add_lanes<Cell, 4>(job);
  job.used <= 6 ? add_lanes<Cell, 6>(job) : add_lanes<Cell, 8>(job);
}

// More lanes than a block has run on into the next block. In a pass of their own, features of few
// values would wait at each row for the last addition to the same cell.
template <size_t more>
void add_two_blocks(const RowValues& job) {
  Fixed* const cells = job.cells;
  Fixed* const further = cells + job.bins * lanes;
  each_row_word(job, [=, job = job](size_t i, std::uint64_t word) {
    std::uint64_t second;
    __builtin_memcpy(&second, job.codes + job.rows[i] * job.stride + lanes, lanes);
    const Fixed amount = job.values[i];
    for (size_t lane = 0; lane < lanes; ++lane)
      cells[(word >> 8 * lane & 255) * lanes + lane] += amount;
    for (size_t lane = 0; lane < more; ++lane)
      further[(second >> 8 * lane & 255) * lanes + lane] += amount;
  });
}

using TwoWords = VectorOf<Fixed, 2 * sizeof(Fixed)>::type;
using FourWords = VectorOf<Fixed, 4 * sizeof(Fixed)>::type;

void add_rows(const RowValues& job) {
  const size_t used = job.used;
  if (used > lanes) {
    if (used <= lanes + 2) return add_two_blocks<2>(job);
    if (used <= lanes + 4) return add_two_blocks<4>(job);
    return used <= lanes + 6 ? add_two_blocks<6>(job) : add_two_blocks<8>(job);
  }
  if (job.words == 1) return add_block<Fixed>(job);
  job.words == 2 ? add_block<TwoWords>(job) : add_block<FourWords>(job);
}

void spread(const Fixed* cells, size_t words, size_t count, Fixed* const* planes) {
  const auto* in = reinterpret_cast<const FourWords*>(cells);
  Fixed* const out[] = {planes[0], planes[1], planes[2], planes[3]};
  const auto put = [&](size_t k, size_t cell, const FourWords& four) {
    if (out[k]) __builtin_memcpy(out[k] + cell, &four, sizeof four);
  };
  if (words == 2) {
    for (size_t cell = 0; cell < count; cell += 4, in += 2) {
      put(0, cell, __builtin_shufflevector(in[0], in[1], 0, 2, 4, 6));
      put(1, cell, __builtin_shufflevector(in[0], in[1], 1, 3, 5, 7));
    }
    return;
  }
  for (size_t cell = 0; cell < count; cell += 4, in += 4) {
    const FourWords even[] = {__builtin_shufflevector(in[0], in[1], 0, 4, 2, 6),
                              __builtin_shufflevector(in[2], in[3], 0, 4, 2, 6)};
    const FourWords odd[] = {__builtin_shufflevector(in[0], in[1], 1, 5, 3, 7),
                             __builtin_shufflevector(in[2], in[3], 1, 5, 3, 7)};
    put(0, cell, __builtin_shufflevector(even[0], even[1], 0, 1, 4, 5));
    put(1, cell, __builtin_shufflevector(odd[0], odd[1], 0, 1, 4, 5));
    put(2, cell, __builtin_shufflevector(even[0], even[1], 2, 3, 6, 7));
    put(3, cell, __builtin_shufflevector(odd[0], odd[1], 2, 3, 6, 7));
  }
}

size_t gather_packed(const Fixed* words, const Row* rows, size_t count, size_t group,
                     PackedLoad& load, Fixed* __restrict out) {
  constexpr Fixed limit = Fixed{1} << Packed::bits;
  size_t done = 0;
  while (done < count) {
    const size_t end = count - done < group ? count : done + group;
    if (rows[end - 1] - rows[done] < end - done)
      __builtin_memcpy(out + done, words + rows[done], (end - done) * sizeof(Fixed));
    else
      for (size_t i = done; i < end; ++i) out[i] = words[rows[i]];
    Fixed hessians = load.hessians, gradients = load.gradients;
    for (size_t i = done; i < end; ++i) {
      const Fixed gradient = Packed::gradient(out[i]);
      hessians += Packed::hessian(out[i]);
      gradients += gradient < 0 ? -gradient : gradient;
    }
    const size_t total = load.rows + end - done;
    if (load.rows > 0 && (hessians >= limit || gradients >= limit || total > Packed::most_rows))
      break;
    load = {total, hessians, gradients};
    done = end;
  }
  return done;
}

void unpack(Fixed* sums, size_t count, bool add, Fixed* const* planes) {
  constexpr int shift = Packed::count_bits + Packed::bits;
  constexpr Fixed sign = Fixed{1} << (63 - shift);
  const auto run = [=, hessians = planes[0], gradients = planes[1], counts = planes[2]](auto put) {
    for (size_t i = 0; i < count; i += width) {
      const Words word = Words(load(sums + i));
      put(hessians + i, Longs(word >> Packed::count_bits) & ((1 << Packed::bits) - 1));
      put(gradients + i, (Longs(word >> shift) ^ sign) - sign);
      if (counts) put(counts + i, Longs(word & Packed::most_rows));
      store(sums + i, Longs{});
    }
  };
  if (add) return run([](Fixed* to, Longs field) { store(to, load(to) + field); });
  run([](Fixed* to, Longs field) { store(to, field); });
}

void subtract(const Fixed* whole, const Fixed* part, size_t count, Fixed* rest) {
  for (size_t i = 0; i < count; i += width) store(rest + i, load(whole + i) - load(part + i));
}

}  // namespace
}  // namespace adaboost_cpp
