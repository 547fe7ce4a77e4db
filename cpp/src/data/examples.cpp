#include "data/examples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "data/sparse.hpp"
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
      check_class_count(labels.size() + 1);
      labels.push_back(label);
    }
    return cached;
  }

  std::vector<std::int32_t> labels;

 private:
  std::vector<std::uint16_t> recent_ = std::vector<std::uint16_t>(std::size_t{1} << 14);
};

// The labels below `expected` get a range even if no row has them.
void group_by_class(const Dataset& data, bool regression, std::size_t expected, Examples& out) {
  LabelNumbers number;
  for (std::size_t label = 0; label < expected; ++label) number(static_cast<std::int32_t>(label));
  std::vector<Row> next(max_classes);
  // Each label is read once, so that the counts hold even if another thread writes to y.
  constexpr std::uint16_t dropped = 0xffff;
  static_assert(max_classes <= dropped);
  std::vector<std::uint16_t> numbers(data.features.rows, dropped);
  for (std::size_t row = 0; row < numbers.size(); ++row)
    if (!data.weights || data.weights[row] > 0)
      ++next[numbers[row] = number(regression ? 0 : data.labels[row])];

  std::vector<std::int32_t> classes = number.labels;
  std::ranges::sort(classes);
  out.class_start = {0};
  for (const std::int32_t label : classes) {
    const Row begin = out.class_start.back();
    out.class_start.push_back(begin + std::exchange(next[number(label)], begin));
  }
  Row* source = out.source.reserve(out.size());
  for (std::size_t row = 0; row < numbers.size(); ++row)
    if (numbers[row] != dropped) source[next[numbers[row]]++] = static_cast<Row>(row);
  std::uint16_t* label = out.label.reserve(out.size());
  for (std::size_t k = 0; k < classes.size(); ++k)
    std::fill(label + out.class_start[k], label + out.class_start[k + 1], k);
  if (!regression) out.classes = std::move(classes);
  Row* identity = out.identity.reserve(out.size());
  std::iota(identity, identity + out.size(), Row{0});
}

void scale_weights(const Dataset& data, double largest, Examples& out) {
  out.weight_unit = largest;
  const auto differs = [&](Row row) { return data.weights[out.source[row]] != largest; };
  if (!data.weights || std::ranges::none_of(out.all(), differs)) return;
  out.weights.reserve(out.size());
  for (const Row row : out.all())
    out.weights.push_back(std::max(data.weights[out.source[row]] / largest, 1e-200));
}

void scale_targets(const Dataset& data, Examples& out) {
  double extent = 0;
  for (const Row row : out.all()) {
    out.targets.push_back(data.targets[out.source[row]]);
    require(std::isfinite(out.targets.back()), "y must be finite, but row ", out.source[row],
            " has ", out.targets.back(), ".");
    extent = std::max(extent, std::abs(out.targets.back()));
  }
  out.reducer.maximize({&extent, 1});
  out.reducer.exchange();
  std::frexp(extent, &out.target_exponent);
  for (double& target : out.targets) target = std::ldexp(target, -out.target_exponent);
}

// The weights are read several times, and only a copy is sure to stay as it was checked.
Dataset with_own_weights(Dataset data, std::vector<double>& copy) {
  if (!data.weights) return data;
  copy.assign(data.weights, data.weights + data.features.rows);
  data.weights = copy.data();
  return data;
}

}  // namespace

void check_examples(const Dataset& data, bool regression) {
  require(data.features.rows > 0, "X has no rows; at least one is needed.");
  require(regression ? data.targets != nullptr : data.labels != nullptr, "The data set has no ",
          regression ? "targets" : "labels", ", which this algorithm needs.");
}

void check_class_count(std::size_t classes) {
  require(classes <= max_classes, "y has more than ", max_classes,
          " classes, which is the limit. Is it a regression target or an id?");
}

double check_weights(const Dataset& data, const char* name) {
  Reducer one_machine;
  return check_weights(data, name, one_machine);
}

double check_weights(const Dataset& data, const char* name, Reducer& reducer) {
  double largest = data.weights ? 0 : 1;
  for (std::size_t row = 0; data.weights && row < data.features.rows; ++row) {
    const double weight = data.weights[row];
    require(std::isfinite(weight), name, " must be finite, but row ", row, " has ", weight, ".");
    require(weight >= 0, "Negative values in data passed to `", name, "`: row ", row, " has ",
            weight, ". Boosting needs weights of zero or more.");
    largest = std::max(largest, weight);
  }
  reducer.maximize({&largest, 1});
  reducer.exchange();
  require(largest > 0, name, " is zero for every row; at least one weight must be non-zero.");
  return largest;
}

double Examples::class_weight(std::size_t position) const {
  const Row begin = class_start[position], end = class_start[position + 1];
  if (weights.empty()) return end - begin;
  return std::accumulate(weights.data() + begin, weights.data() + end, 0.0);
}

Examples::Examples(const Dataset& given, bool regression) {
  std::vector<double> given_weights;
  const Dataset data = with_own_weights(given, given_weights);
  check_examples(data, regression);
  const double largest = check_weights(data, "sample_weight");
  group_by_class(data, regression, 0, *this);
  scale_weights(data, largest, *this);
  if (regression) scale_targets(data, *this);
}

Examples::Examples(const Dataset& given, std::size_t class_count, Reducer& others)
    : reducer(others), global_class_weights(std::max<std::size_t>(class_count, 1)) {
  std::vector<double> given_weights;
  const Dataset data = with_own_weights(given, given_weights);
  const bool regression = class_count == 0;
  check_examples(data, regression);
  double largest = check_weights(data, "sample_weight");
  group_by_class(data, regression, class_count, *this);
  require(classes.size() == class_count, "A shard has a label that is not below ", class_count,
          ".");
  auto rows = static_cast<Fixed>(size());
  others.maximize({&largest, 1});
  others.add({&rows, 1});
  others.exchange();
  check_row_count(static_cast<std::size_t>(rows), "X");
  rows_elsewhere = static_cast<std::size_t>(rows) - size();
  scale_weights(data, largest, *this);
  if (regression) scale_targets(data, *this);

  std::vector<double>& totals = global_class_weights;
  for (std::size_t k = 0; k < totals.size(); ++k)
    totals[k] = weights.empty() ? class_start[k + 1] - class_start[k]
                                : std::reduce(weights.data() + class_start[k],
                                              weights.data() + class_start[k + 1]);
  const double own = std::reduce(totals.begin(), totals.end());
  others.add(totals);
  others.exchange();
  weight_elsewhere = std::reduce(totals.begin(), totals.end()) - own;
}

}  // namespace adaboost_cpp
