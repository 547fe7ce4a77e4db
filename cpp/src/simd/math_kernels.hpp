// exp and log to about one unit in the last place, from additions and multiplications alone.
#pragma once

#include "simd/vectors.hpp"

namespace adaboost_cpp {
namespace {

// ln 2 in two parts; the first has enough trailing zeros for its multiples to be exact.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

// exp(x) = 2^k exp(r) with |r| <= ln(2)/2, and Taylor's series for exp(r).
inline Doubles exp_of(Doubles x) {
  x = -larger(-larger(x, splat(-700)), splat(-700));
  const Doubles shifted = x * 0x1.71547652b82fep0 + 0x1.8p52;
  const Doubles k = shifted - 0x1.8p52;
  const Doubles r = (x - k * ln2_high) - k * ln2_low;
  const Doubles r2 = r * r;
  const Doubles r4 = r2 * r2;
  const Doubles low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
  const Doubles middle = (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
  const Doubles high =
      (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600 + r * (1. / 6227020800));
  const Doubles series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
  return Doubles(Words(series) + (Words(shifted) << 52));
}

// x = 2^k m with m near 1, and log(m) = 2 atanh(s) for s = (m - 1)/(m + 1).
inline Doubles log_of(Doubles x) {
  constexpr std::uint64_t one = 0x3ff0000000000000;
  constexpr std::uint64_t root_of_half = 0x3fe6a09e667f3bcd;
  const Words exponent = (Words(x) + (one - root_of_half)) >> 52;
  const Doubles k = Doubles(exponent | 0x4330000000000000) - (0x1p52 + 1023);
  const Doubles f = Doubles(Words(x) - (exponent << 52) + one) - 1;
  const Doubles s = f / (f + 2);
  const Doubles z = s * s;
  const Doubles z2 = z * z;
  const Doubles z4 = z2 * z2;
  const Doubles low = (2. / 3 + z * (2. / 5)) + z2 * (2. / 7 + z * (2. / 9));
  const Doubles middle = (2. / 11 + z * (2. / 13)) + z2 * (2. / 15 + z * (2. / 17));
  const Doubles tail = z * (low + z4 * (middle + z4 * (2. / 19 + z * (2. / 21))));
  return k * ln2_high + (f - (s * (f - tail) - k * ln2_low));
}

template <Doubles (*function)(Doubles)>
void apply(double* values, size_t count) {
  size_t i = 0;
  for (; i + width <= count; i += width) store(values + i, function(load(values + i)));
  for (; i < count; ++i) values[i] = function(splat(values[i]))[0];
}

}  // namespace
}  // namespace adaboost_cpp
