#include "tree/histogram/row_adder.hpp"

#include <algorithm>
#include <bit>

#include "simd/vectorized.hpp"

namespace adaboost_cpp {

namespace {

RowAdder::PairPlanes from_cell(std::size_t first, RowAdder::PairPlanes planes) {
  for (Fixed*& plane : planes) plane = plane ? plane + first : nullptr;
  return planes;
}

// The first plane has the counts in its low bits, and the squares above them.
void unfold(RowAdder::PairPlanes planes, std::size_t cells, Fixed counts, Fixed hessian) {
  const auto write = [&](Fixed* plane, auto field) {
    if (plane) vectorized([&] { std::transform(planes[0], planes[0] + cells, plane, field); });
  };
  write(planes[3], [=](Fixed word) { return word & ~counts; });
  write(planes[2], [=](Fixed word) { return word & counts; });
  write(planes[0], [=](Fixed word) { return (word & counts) * hessian; });
}

}  // namespace

std::size_t RowAdder::offset(std::size_t block) const {
  const Layout& layout = binned_.layout();
  return block < layout.blocks.size() ? layout.blocks[block].offset : layout.cells;
}

// Up to eight blocks at a time, whose cells stay in the second cache.
template <class Body>
void RowAdder::each_band(BlockRange blocks, Body body) const {
  for (std::size_t first = blocks.first; first < blocks.last; first = (first / 8 + 1) * 8)
    body(BlockRange{first, std::min(blocks.last, (first / 8 + 1) * 8)});
}

void RowAdder::add_chunk(Rows rows, std::size_t count, const Fixed* values, std::size_t words,
                         BlockRange blocks, Fixed* cells, Lookahead sources) const {
  // A small table is in the cache anyway, and the processor sees consecutive rows coming.
  const Rows next = rows.subspan(count, std::min(chunk, rows.size() - count));
  const bool scattered = binned_.table().rows() > 20'000 && !next.empty() && !are_consecutive(next);
  for (std::size_t index = blocks.first; index < blocks.last; ++index) {
    const Block& block = binned_.layout().blocks[index];
    RowValues job{binned_.block_codes(index),
                  binned_.code_stride(index),
                  rows.data(),
                  count,
                  values,
                  words,
                  block.used,
                  block.bins,
                  cells + (block.offset - offset(blocks.first)) * words};
    const bool is_first = index == blocks.first;
    if (words == 1 && binned_.band() > 1 && index + 1 < blocks.last &&
        binned_.layout().blocks[index + 1].bins <= 64)
      job.used += binned_.layout().blocks[++index].used;
    if (scattered && is_first && binned_.band() > 1)
      job.next = {next.data(), next.size(), job.codes, job.stride};
    else if (scattered && index + 1 == blocks.last && sources.base)
      job.next = {next.data(), next.size(), sources.base, sources.stride};
    kernels().add_rows(job);
  }
}

void RowAdder::add_values(Rows rows, const Fixed* values, BlockRange blocks, Fixed* plane) const {
  const std::size_t step = binned_.band() > 1 ? chunk : rows.size();
  each_band(blocks, [&](BlockRange band) {
    for (std::size_t done = 0; done < rows.size(); done += step)
      add_chunk(rows.subspan(done), std::min(step, rows.size() - done), values + done, 1, band,
                plane + offset(band.first), {});
  });
}

void RowAdder::add_channel(const RowStatistics& statistics, const Sum& sum, Rows rows,
                           BlockRange blocks, Fixed* plane) {
  each_band(blocks, [&](BlockRange band) {
    for (std::size_t done = 0; done < rows.size(); done += chunk) {
      const std::size_t count = std::min(chunk, rows.size() - done);
      statistics.quantize(sum, rows.subspan(done, count), values_.data());
      add_chunk(rows.subspan(done), count, values_.data(), 1, band, plane + offset(band.first),
                statistics.source_of(sum));
    }
  });
}

void RowAdder::add_words(const GradientPairs& pairs, Rows rows, BlockRange blocks, Fixed* plane) {
  static_assert(Packed::most_rows <= 4 * chunk);
  Fixed* __restrict values = values_.data();
  const Fixed* words = pairs.packed();
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = words[rows[i]];
  add_values(rows, values, blocks, plane);
}

void RowAdder::sum_packed(const GradientPairs& pairs, Rows rows, BlockRange blocks,
                          PairPlanes planes) {
  each_band(blocks, [&](BlockRange band) {
    const std::size_t size = offset(band.last) - offset(band.first);
    Fixed* cells = cells_.reserve(size);
    std::fill_n(cells, size, 0);
    const PairPlanes own = from_cell(offset(band.first), planes);
    PackedLoad load;
    bool begun = false;
    for (Rows rest = rows; !rest.empty();) {
      const std::size_t wanted = std::min(chunk, rest.size());
      const std::size_t count = kernels().gather_packed(pairs.packed(), rest.data(), wanted,
                                                        pairs.packed_group(), load, values_.data());
      add_chunk(rest, count, values_.data(), 1, band, cells,
                {nullptr, 0, pairs.packed(), sizeof(Fixed)});
      rest = rest.subspan(count);
      if (count == wanted) continue;
      kernels().unpack(cells, size, std::exchange(begun, true), own.data());
      load = {};
    }
    kernels().unpack(cells, size, begun, own.data());
  });
}

void RowAdder::sum_wide(const GradientPairs& statistics, std::size_t output, double square_scale,
                        Rows rows, BlockRange blocks, PairPlanes planes) {
  // Equal hessians follow from the count, which can share a word with the squares' top bits.
  const bool folded = statistics.has_equal_hessians() && (planes[2] || planes[3]);
  const auto counts = static_cast<Fixed>(std::bit_ceil(binned_.table().rows() + 1) - 1);
  const std::size_t words = (planes[2] || planes[3]) && !folded ? 4 : 2;
  const GradientPair* pairs = statistics.pairs(output);
  Fixed* __restrict values = values_.data();
  each_band(blocks, [&](BlockRange band) {
    const std::size_t size = (offset(band.last) - offset(band.first)) * words;
    Fixed* cells = cells_.reserve(size);
    std::fill_n(cells, size, 0);
    for (std::size_t done = 0; done < rows.size(); done += chunk) {
      const std::size_t count = std::min(chunk, rows.size() - done);
      for (std::size_t i = 0; i < count; ++i) {
        __builtin_prefetch(pairs + rows[std::min(done + i + 64, rows.size() - 1)]);
        const GradientPair pair = pairs[rows[done + i]];
        Fixed* own = values + i * words;
        const Fixed square = planes[3] ? GradientPairs::square(pair, square_scale) : 0;
        own[0] = folded ? ((square + counts) & ~counts) + 1 : pair.hessian;
        own[1] = pair.gradient;
        if (words == 2) continue;
        own[2] = 1;
        own[3] = square;
      }
      add_chunk(rows.subspan(done), count, values, words, band, cells,
                {nullptr, 0, pairs, sizeof *pairs});
    }
    const PairPlanes own = from_cell(offset(band.first), planes);
    kernels().spread(cells, words, size / words, own.data());
    if (folded) unfold(own, size / words, counts, rows.empty() ? 0 : pairs[rows[0]].hessian);
  });
}

}  // namespace adaboost_cpp
