#include "explain/quadrature.hpp"

#include <numbers>
#include <utility>

namespace adaboost_cpp {
namespace {

// The Legendre polynomial of a degree, and its slope.
std::pair<double, double> legendre(double degree, double x) {
  double lower = 1;
  double value = x;
  for (double k = 2; k <= degree; ++k)
    lower = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * lower) / k);
  return {value, degree * (x * value - lower) / (x * x - 1)};
}

// For angles up to pi / 2, by Taylor's series. The last bit of std::cos depends on the platform.
double cosine(double angle) {
  double sum = 1;
  for (double k = 22; k > 0; k -= 2) sum = 1 - sum * angle * angle / (k * (k - 1));
  return sum;
}

}  // namespace

// The points are the polynomial's roots. From this guess, Newton's method doubles the digits.
Quadrature::Quadrature(std::size_t pairs) {
  const auto degree = static_cast<double>(2 * pairs);
  for (std::size_t k = 0; k < pairs; ++k) {
    double x = cosine(std::numbers::pi * (static_cast<double>(k) + 0.75) / (degree + 0.5));
    for (int step = 0; step < 6; ++step) {
      const auto [value, slope] = legendre(degree, x);
      x -= value / slope;
    }
    const double slope = legendre(degree, x).second;
    point.push_back(Pair{1 - x, 1 + x} / 2);
    rest.push_back(Pair{1 + x, 1 - x} / 2);
    weight.push_back(Pair{1, 1} / ((1 - x * x) * slope * slope));
    weight_by_rest.push_back(weight.back() / rest.back());
  }
}

}  // namespace adaboost_cpp
