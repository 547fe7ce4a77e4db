#include "data/examples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

// Numbers labels in the order in which they appear. Most lookups hit a small direct table.
class LabelNumbers {
 public:
  std::uint16_t operator()(std::int32_t label) {
    std::uint16_t& cached = recent_[static_cast<std::uint32_t>(label) % recent_.size()];
    if (cached < labels.size() && labels[cached] == label) return cached;
    cached = static_cast<std::uint16_t>(std::ranges::find(labels, label) - labels.begin());
    if (cached == labels.size()) {
      require(cached < max_classes, "y has more than ", max_classes,
              " classes, which is the limit. Is it a regression target or an id?");
      labels.push_back(label);
    }
    return cached;
  }

  std::vector<std::int32_t> labels;

 private:
  std::vector<std::uint16_t> recent_ = std::vector<std::uint16_t>(std::size_t{1} << 14);
};

void group_by_class(const Dataset& data, bool regression, Examples& out) {
  const auto each_row = [&](auto visit) {
    for (std::size_t row = 0; row < data.features.rows; ++row)
      if (!data.weights || data.weights[row] > 0) visit(row, regression ? 0 : data.labels[row]);
  };
  LabelNumbers number;
  std::vector<Row> next(max_classes);
  each_row([&](std::size_t, std::int32_t label) { ++next[number(label)]; });

  std::vector<std::int32_t> classes = number.labels;
  std::ranges::sort(classes);
  out.class_start = {0};
  for (const std::int32_t label : classes) {
    const Row begin = out.class_start.back();
    out.class_start.push_back(begin + std::exchange(next[number(label)], begin));
  }
  Row* source = out.source.reserve(out.size());
  each_row([&](std::size_t row, std::int32_t label) {
    source[next[number(label)]++] = static_cast<Row>(row);
  });
  std::uint16_t* label = out.label.reserve(out.size());
  for (std::size_t k = 0; k < classes.size(); ++k)
    std::fill(label + out.class_start[k], label + out.class_start[k + 1], k);
  if (!regression) out.classes = std::move(classes);
}

}  // namespace

double check_weights(const Dataset& data, const char* name) {
  if (!data.weights) return 1;
  double largest = 0;
  for (std::size_t row = 0; row < data.features.rows; ++row) {
    const double weight = data.weights[row];
    require(std::isfinite(weight), name, " must be finite, but row ", row, " has ", weight, ".");
    require(weight >= 0, "Negative values in data passed to `", name, "`: row ", row, " has ",
            weight, ". Boosting needs weights of zero or more.");
    largest = std::max(largest, weight);
  }
  require(largest > 0, name, " is zero for every row; at least one weight must be non-zero.");
  return largest;
}

Examples::Examples(const Dataset& data, bool regression) {
  require(data.features.rows > 0, "X has no rows; at least one is needed.");
  require(regression ? data.targets != nullptr : data.labels != nullptr, "The data set has no ",
          regression ? "targets" : "labels", ", which this algorithm needs.");
  const double largest = check_weights(data, "sample_weight");
  group_by_class(data, regression, *this);
  identity.reserve(size());
  std::iota(identity.data(), identity.data() + size(), Row{0});

  const auto differs = [&](Row row) { return data.weights[source[row]] != largest; };
  if (data.weights && std::ranges::any_of(all(), differs)) {
    weights.reserve(size());
    for (const Row row : all())
      weights.push_back(std::max(data.weights[source[row]] / largest, 1e-200));
  }
  if (!regression) return;
  double extent = 0;
  for (const Row row : all()) {
    targets.push_back(data.targets[source[row]]);
    require(std::isfinite(targets.back()), "y must be finite, but row ", source[row], " has ",
            targets.back(), ".");
    extent = std::max(extent, std::abs(targets.back()));
  }
  std::frexp(extent, &target_exponent);
  for (double& target : targets) target = std::ldexp(target, -target_exponent);
}

}  // namespace adaboost_cpp
