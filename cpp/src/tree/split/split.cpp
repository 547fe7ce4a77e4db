#include "tree/split/split.hpp"

#include <array>

#include "simd/vectorized.hpp"

namespace adaboost_cpp {
namespace {

// A table of up to 32 flags fits the bits of a word, and reading those vectorises.
void look_up(const std::array<Code, 256>& flags, std::size_t size, const Code* codes,
             std::size_t count, Code* out) {
  if (size > 32) {
    for (std::size_t i = 0; i < count; ++i) out[i] = flags[codes[i]];
    return;
  }
  std::uint32_t bits = 0;
  for (std::size_t k = 0; k < size; ++k) bits |= std::uint32_t{flags[k]} << k;
  vectorized([=] {
    const auto shift = [](std::uint32_t set, const Code* by, std::size_t n, Code* __restrict to) {
      for (std::size_t i = 0; i < n; ++i) to[i] = static_cast<Code>(set >> by[i] & 1);
    };
    shift(bits, codes, count, out);
  });
}

}  // namespace

CodeRange::CodeRange(const Split& split, const Feature& feature) : first(!split.missing_left) {
  const std::vector<Bin>& bins = feature.bins;
  const auto beyond =
      std::ranges::upper_bound(bins.begin() + 1, bins.end(), split.threshold, {}, &Bin::high);
  last = static_cast<Code>(beyond - bins.begin() - 1);
  cuts_bin = beyond != bins.end() && beyond->low <= split.threshold;
}

void SideMarker::mark(const Split& split, Rows rows, std::uint64_t* mask) {
  std::fill_n(mask, ceil_div(rows.size(), 64), 0);
  const auto slot = binned_.slot_of(split.feature);
  // A tree from an earlier fit may use a feature that these rows have no bins for.
  if (!slot || binned_.features()[*slot].categorical == split.categories.empty()) {
    Code* codes = codes_.reserve(rows.size());
    std::fill_n(codes, rows.size(), 0);
    return mark_by_value(split, rows, codes, 0, mask);
  }
  const std::vector<Bin>& bins = binned_.features()[*slot].bins;
  const Code* codes = binned_.codes_of(*slot, rows, codes_);

  if (!split.categories.empty()) {
    std::array<Code, 256> left{};
    std::size_t known = 0;
    for (std::size_t bin = 1; bin < bins.size(); ++bin)
      known += left[bin] = split.goes_left(bins[bin].low);
    Code* sides = sides_.reserve(rows.size());
    look_up(left, bins.size(), codes, rows.size(), sides);
    kernels().mask_codes(sides, rows.size(), 1, 1, mask);
    if (known < split.categories.size()) mark_by_value(split, rows, codes, 0, mask);
    return;
  }
  const CodeRange left(split, binned_.features()[*slot]);
  if (left.first <= left.last)
    kernels().mask_codes(codes, rows.size(), left.first, left.last, mask);
  if (left.cuts_bin) mark_by_value(split, rows, codes, static_cast<Code>(left.last + 1), mask);
}

void SideMarker::mark_by_value(const Split& split, Rows rows, const Code* codes, Code bin,
                               std::uint64_t* mask) {
  std::uint64_t* undecided = undecided_.reserve(ceil_div(rows.size(), 64));
  kernels().mask_codes(codes, rows.size(), bin, bin, undecided);
  Row* places = places_.reserve(rows.size());
  const std::size_t count = kernels().select_rows(undecided, true, 0, rows.size(), nullptr, places);
  Row* own = rows_.reserve(count);
  for (std::size_t i = 0; i < count; ++i) own[i] = rows[places[i]];
  double* values = values_.reserve(count);
  binned_.table().gather(split.feature, {own, count}, values);
  for (std::size_t i = 0; i < count; ++i)
    mask[places[i] / 64] |= std::uint64_t{split.goes_left(values[i])} << places[i] % 64;
}

}  // namespace adaboost_cpp
