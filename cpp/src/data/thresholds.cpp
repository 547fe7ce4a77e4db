#include "data/thresholds.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace adaboost_cpp {
namespace {

double as_float32(double value) { return static_cast<float>(value); }

// Decimals that have as many places as one of seven digits and a given size.
class Decimals {
 public:
  // Beyond this range, powers of ten are not exact.
  static bool cover(double size) { return size >= 1e-15 && size < 1e22; }

  explicit Decimals(double size) {
    while (size * multiplier_ < 1e6) multiplier_ *= 10;
    while (size >= 1e7 * divisor_) divisor_ *= 10;
  }

  double digits_of(double value) const { return std::floor(value * multiplier_ / divisor_ + 0.5); }
  double value_of(double digits) const { return digits * divisor_ / multiplier_; }

  // Nearly every float32 is a decimal of seven digits, so it must be one of six to count as
  // rounded.
  std::optional<double> exact_digits(double value) const {
    const double digits = digits_of(value);
    if (value_of(digits) == value) return digits;
    const double fewer = 10 * std::floor(digits / 10 + 0.5);
    return as_float32(value_of(fewer)) == value ? std::optional(fewer) : std::nullopt;
  }

 private:
  double multiplier_ = 1, divisor_ = 1;
};

// The number nearest to `threshold` that sends both forms of the decimal to one side.
double clear_of(double decimal, bool left, double threshold) {
  const double single = as_float32(decimal);
  return left ? std::max({threshold, decimal, single})
              : std::min(threshold, std::nextafter(std::min(decimal, single), -HUGE_VAL));
}

}  // namespace

double threshold_between(double a, double b) {
  const double middle = a / 2 + b / 2;
  if (!(a <= middle && middle < b)) return a;
  const double size = std::max(std::abs(a), std::abs(b));
  if (!Decimals::cover(size)) return middle;
  const Decimals decimals(size);
  const auto low = decimals.exact_digits(a);
  const auto high = low ? decimals.exact_digits(b) : std::nullopt;
  if (!high) return middle;
  const double decimal = decimals.value_of((*low + *high) / 2);
  const double single_a = as_float32(a), single_b = as_float32(b);
  const double moved =
      clear_of(decimal, as_float32(decimal) <= single_a / 2 + single_b / 2, middle);
  return std::max(a, single_a) <= moved && moved < std::min(b, single_b) ? moved : middle;
}

double grid_threshold(double edge, double step) {
  if (!Decimals::cover(std::abs(edge)) || step < 1e-5 * std::abs(edge)) return edge;
  const Decimals decimals(std::abs(edge));
  const double decimal = decimals.value_of(decimals.digits_of(edge));
  return clear_of(decimal, decimal <= edge, edge);
}

}  // namespace adaboost_cpp
