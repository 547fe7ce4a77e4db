#include <utility>

#include "objective/losses/loss_function.hpp"

namespace adaboost_cpp {

// Quickselect with a three-way partition of its own, so that the order in which it leaves the
// values, and with it later sums, is the same in every standard library.
double weighted_quantile(std::span<WeightedValue> values, double share) {
  double wanted = 0;
  for (const WeightedValue& own : values) wanted += own.weight;
  // A share that is met exactly must not be missed by rounding.
  wanted *= share * (1 - 1e-13);
  // Moves the values that pass to the front, without a branch, and returns their count and weight.
  const auto gather = [](std::span<WeightedValue> part, auto passes) {
    std::size_t count = 0;
    double weight = 0;
    for (WeightedValue& slot : part) {
      const WeightedValue own = std::exchange(slot, part[count]);
      part[count] = own;
      count += passes(own.value);
      weight += own.weight * passes(own.value);
    }
    return std::pair(count, weight);
  };
  for (std::uint64_t state = 1;;) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const double pivot = values[(state >> 33) % values.size()].value;
    const auto [below, lighter] = gather(values, [=](double value) { return value < pivot; });
    if (below > 0 && lighter >= wanted) {
      values = values.first(below);
      continue;
    }
    const auto [equal, tied] =
        gather(values.subspan(below), [=](double value) { return !(value > pivot); });
    wanted -= lighter + tied;
    values = values.subspan(below + equal);
    if (wanted <= 0 || values.empty()) return pivot;
  }
}

}  // namespace adaboost_cpp
