// From a block of raw scores to what a caller asks for.
#pragma once

#include "simd/math_kernels.hpp"

namespace adaboost_cpp {
namespace {

// Covers a row of scores with vectors of `size`. The last may overlap the one before it, so that
// no score is left over.
template <size_t size>
struct Cover {
  using Part = typename VectorOf<double, size * sizeof(double)>::type;

  static Part part_at(const double* from) {
    Part part;
    __builtin_memcpy(&part, from, sizeof part);
    return part;
  }

  static Part greater(Part a, Part b) {
#ifdef __SSE2__
    if constexpr (size == 2) return _mm_max_pd(a, b);
#endif
    if constexpr (size == width) return larger(a, b);
    return a > b ? a : b;
  }

  static double greatest(Part part) {
    if constexpr (size == 2) {
      return greater(part, Part{part[1], part[0]})[0];
    } else {
      using Half = Cover<size / 2>;
      typename Half::Part halves[2];
      __builtin_memcpy(halves, &part, sizeof part);
      return Half::greatest(Half::greater(halves[0], halves[1]));
    }
  }

  double top(const double* row) const {
    Part found = part_at(row + last);
    for (size_t k = 0; k < last; k += size) found = greater(found, part_at(row + k));
    return greatest(found);
  }

  // Writes `rule(vector)` for each of the row's vectors. `out` may be the row.
  template <class Rule>
  void map(const double* row, double* out, Rule rule) const {
    const Part end = rule(part_at(row + last));
    for (size_t k = 0; k < last; k += size) store(out + k, rule(part_at(row + k)));
    store(out + last, end);
  }

  // The length of the row from its first score that reaches `least`.
  double count_from(const double* row, double least) const {
    constexpr double places[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const auto if_reached = [=](size_t k, Part counts) {
      return part_at(row + k) >= least ? counts : Part{};
    };
    Part counts = double{size} - part_at(places);
    Part found = if_reached(last, counts);
    counts += static_cast<int>(last);
    for (size_t k = 0; k < last; k += size, counts -= double{size})
      found = greater(found, if_reached(k, counts));
    return greatest(found);
  }

  size_t last;  // Where the last vector starts.
};

// Calls `body` with the widest cover that fits a row.
template <size_t size = width, class Body>
void with_cover(size_t columns, Body body) {
  if constexpr (size > 2)
    if (columns < size) return with_cover<size / 2>(columns, body);
  body(Cover<size>{columns - size});
}

// The address may lie beyond the array.
inline void prefetch(const double* values, size_t offset) {
  const auto address = reinterpret_cast<std::uintptr_t>(values) + offset * sizeof(double);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

// Writes `rule(scores, top, least)` for each vector, with its row's top score and the least that
// ties with it.
template <class Rule>
void map_rows(const Sums sums, double* out, Rule rule) {
  const size_t ahead = sums.cold ? 2048 + sums.rows * sums.columns : 0;
  with_cover(sums.columns, [=]<class Own>(Own cover) {
    for (size_t first = 0; first < sums.rows * sums.columns; first += sums.columns) {
      for (size_t k = 0; ahead && k < sums.columns; k += 8) {
        prefetch(sums.values + first + k, ahead);
        prefetch(out + first + k, ahead);
      }
      const auto top = cover.top(sums.values + first) - typename Own::Part{};
      cover.map(sums.values + first, out + first,
                [=](auto scores) { return rule(scores, top, top - sums.tolerance); });
    }
  });
}

void settle(const Sums sums, const Line line, double* out) {
  const auto on_line = [=](auto score) {
    return score == 0 ? line.at_zero : (score - line.from) * line.slope + line.to;
  };
  if (sums.columns > 1)
    return map_rows(sums, out, [=](auto score, auto top, auto least) {
      return on_line(score < least ? score : top);
    });
  for (size_t row = 0; row < sums.rows; ++row)
    out[row] = on_line(__builtin_fabs(sums.values[row]) > sums.tolerance ? sums.values[row] : 0);
}

constexpr double ln2 = ln2_high + ln2_low;

// For x <= 0, and never 0: 2^k exp(r ln 2) with |r| <= 1/2, by the Padé approximant of degree 6.
// This is twice as quick as `exp_of`, on whose every bit the trained models depend.
inline Doubles power_of_two(Doubles x) {
  constexpr double q = ln2 * ln2;
  x = larger(x, splat(-700 / ln2));
  const Doubles shifted = x + 0x1.8p52;
  const Doubles r = x - (shifted - 0x1.8p52);
  const Doubles r2 = r * r;
  const Doubles r4 = r2 * r2;
  const Doubles even = (665280 + r2 * (75600 * q)) + r4 * (840 * q * q + r2 * (q * q * q));
  const Doubles odd = r * ((332640 * ln2 + r2 * (10080 * q * ln2)) + r4 * (42 * q * q * ln2));
  return Doubles(Words((even + odd) / (even - odd)) + (Words(shifted) << 52));
}

// The rule for the power of two that equals exp(scale * (score - top)). A class that is behind
// stays behind, however small the scale.
inline auto exponent_rule(double scale) {
  return [slope = scale / ln2](auto score, auto top, auto least) {
    constexpr double highest = -1e-15 / ln2;
    const auto exponent = (score - top) * slope;
    return score < least ? exponent < highest ? exponent : highest : 0;
  };
}

// In an order that does not depend on the vector width.
inline double sum_of(const double* values, size_t count) {
  Cover<2>::Part sums = {0, count % 2 ? values[count - 1] : 0};
  for (size_t k = 1; k < count; k += 2) sums += Cover<2>::part_at(values + k - 1);
  return sums[0] + sums[1];
}

void softmax_of_leads(const Sums sums, double scale, double* out) {
  double odds[block_rows];
  const auto exponent_of = exponent_rule(scale);
  for (size_t row = 0; row < sums.rows; ++row) {
    const double lead = __builtin_fabs(sums.values[row]);
    odds[row] = exponent_of(0.0, lead, lead - sums.tolerance);
  }
  apply<power_of_two>(odds, sums.rows);
  for (size_t row = 0; row < sums.rows; ++row) {
    const double likelier = 1 / (1 + odds[row]);
    const double other = odds[row] * likelier;
    const bool second = sums.values[row] > 0;
    out[2 * row] = second ? other : likelier;
    out[2 * row + 1] = second ? likelier : other;
  }
}

// In short passes: one long chain of operations per row would leave the processor waiting.
void softmax(const Sums sums, double scale, double* out) {
  if (sums.columns == 1) return softmax_of_leads(sums, scale, out);
  map_rows(sums, out, exponent_rule(scale));
  apply<power_of_two>(out, sums.rows * sums.columns);
  double factors[block_rows];
  for (size_t row = 0; row < sums.rows; ++row)
    factors[row] = sum_of(out + row * sums.columns, sums.columns);
  for (size_t row = 0; row < sums.rows; ++row) factors[row] = 1 / factors[row];
  with_cover(sums.columns, [&](auto cover) {
    for (size_t row = 0; row < sums.rows; ++row, out += sums.columns)
      cover.map(out, out, [factor = factors[row]](auto odds) { return odds * factor; });
  });
}

void top_classes(const Sums sums, std::int64_t* out) {
  if (sums.columns == 1) {
    for (size_t row = 0; row < sums.rows; ++row) out[row] = sums.values[row] > sums.tolerance;
    return;
  }
  double found[block_rows];
  with_cover(sums.columns, [&](auto cover) {
    for (size_t row = 0; row < sums.rows; ++row)
      found[row] = cover.top(sums.values + row * sums.columns);
    for (size_t row = 0; row < sums.rows; ++row)
      found[row] = cover.count_from(sums.values + row * sums.columns, found[row] - sums.tolerance);
  });
  // Scores that are not finite tie with none, and get the last class.
  for (size_t row = 0; row < sums.rows; ++row)
    out[row] = static_cast<int>(sums.columns) - static_cast<int>(found[row] > 1 ? found[row] : 1);
}

}  // namespace
}  // namespace adaboost_cpp
