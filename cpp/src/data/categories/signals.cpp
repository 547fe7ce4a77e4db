#include "data/categories/signals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>

#include "data/examples.hpp"
#include "runtime/random.hpp"

namespace adaboost_cpp {

Signals::Signals(const LabelledRows& rows, const double* weights, Reducer& reducer)
    : rows_(rows), weights_(weights), reducer_(reducer) {
  if (rows.labels) rank_classes();
}

void Signals::rank_classes() {
  std::unordered_map<std::int32_t, double> own;
  for (std::size_t row = 0; row < rows_.columns.rows(); ++row)
    if (weight_of(row) > 0) own[rows_.labels[row]] += weight_of(row);
  std::vector<double> records;
  for (const auto& [label, weight] : own) records.insert(records.end(), {double(label), weight});
  records = reducer_.gather(std::move(records));
  std::map<std::int32_t, double> totals;
  for (std::size_t i = 0; i < records.size(); i += 2)
    totals[std::int32_t(records[i])] += records[i + 1];

  // In single precision, classes that are equally heavy but for rounding keep their labels' order.
  std::vector<std::pair<float, std::int32_t>> order;
  for (const auto& [label, weight] : totals) order.emplace_back(-weight, label);
  std::ranges::sort(order);
  std::unordered_map<std::int32_t, std::uint16_t> rank_of;
  for (const auto& entry : order) rank_of.emplace(entry.second, rank_of.size());
  for (std::size_t row = 0; row < rows_.columns.rows(); ++row)
    ranks_.push_back(rank_of[rows_.labels[row]]);
  count_ = order.size() > 2 ? std::min(order.size(), most) : 1;
  mixes_classes_ = order.size() > most;
}

Signals::Moments Signals::moments(const std::vector<double>& values, double low,
                                  double high) const {
  const auto mean_of = [&](auto term) {
    double sums[2] = {};
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!(values[row] >= low && values[row] <= high)) continue;
      sums[0] += weight_of(row) * term(values[row]);
      sums[1] += weight_of(row);
    }
    reducer_.add(std::span<double>(sums));
    reducer_.exchange();
    return sums[1] > 0 ? sums[0] / sums[1] : 0;
  };
  const double mean = mean_of([](double value) { return value; });
  return {mean, std::sqrt(mean_of([=](double value) { return (value - mean) * (value - mean); }))};
}

// A few wild targets would drown every difference between the categories. So the targets are held
// to 30 standard deviations of those that are within that range themselves.
std::vector<double> Signals::clipped_targets() const {
  Dataset data;
  data.features.rows = rows_.columns.rows();
  data.targets = rows_.targets;
  data.weights = rows_.weights;
  const Examples examples(data, true);
  // A shard whose targets are all 0 has no say in their scale.
  const bool zeros = std::ranges::all_of(examples.targets, [](double own) { return own == 0; });
  double exponent =
      zeros ? std::numeric_limits<double>::min_exponent - 64 : examples.target_exponent;
  reducer_.maximize({&exponent, 1});
  reducer_.exchange();
  std::vector<double> values(data.features.rows);
  for (const Row row : examples.all())
    values[examples.source[row]] =
        std::ldexp(examples.targets[row], examples.target_exponent - int(exponent));

  double low = -1, high = 1;
  Moments inside = moments(values, low, high);
  for (int pass = 0; pass < 8; ++pass) {
    const double reach = 30 * inside.deviation;
    const Moments next = moments(values, inside.mean - reach, inside.mean + reach);
    if (!(next.deviation > 1e-12 * std::abs(next.mean))) break;
    low = inside.mean - reach;
    high = inside.mean + reach;
    if (next.deviation > 0.9 * inside.deviation) break;
    inside = next;
  }
  for (double& value : values) value = std::clamp(value, low, high);
  return values;
}

std::vector<double> Signals::values(std::size_t signal) const {
  std::vector<double> values =
      rows_.labels ? std::vector<double>(ranks_.size()) : clipped_targets();
  const bool mixed = mixes_classes_ && signal >= most / 2;
  for (std::size_t row = 0; row < ranks_.size(); ++row)
    values[row] = mixed ? Random(signal, ranks_[row]).uniform() : ranks_[row] == signal;
  standardize(values);
  return values;
}

double Signals::standardize(std::vector<double>& values) const {
  // Beyond this, squares would overflow.
  constexpr double most_usable = 1e140;
  const auto [mean, deviation] = moments(values, -most_usable, most_usable);
  for (double& value : values)
    value = deviation > 0 && std::abs(value) <= most_usable ? (value - mean) / deviation : 0;
  return deviation;
}

std::vector<double> Signals::standardized_column(std::size_t column) const {
  std::vector<double> values(rows_.columns.rows());
  rows_.columns.each_stored(column, 0, values.size(), [&](std::size_t row, double value) {
    values[row] = weight_of(row) > 0 ? value : 0;
  });
  standardize(values);
  return values;
}

Signals::Residuals Signals::residuals(std::span<const std::size_t> columns) const {
  std::vector<double> left = values(0);
  for (const std::size_t column : columns) {
    const std::vector<double> x = standardized_column(column);
    double sums[2] = {};
    for (std::size_t row = 0; row < x.size(); ++row) {
      sums[0] += weight_of(row) * x[row] * left[row];
      sums[1] += weight_of(row) * x[row] * x[row];
    }
    reducer_.add(std::span<double>(sums));
    reducer_.exchange();
    const double slope = sums[1] > 0 ? sums[0] / sums[1] : 0;
    for (std::size_t row = 0; row < x.size(); ++row) left[row] -= slope * x[row];
  }
  const double deviation = standardize(left);
  return {std::move(left), deviation};
}

std::vector<double> Signals::slopes(const Residuals& residuals, std::size_t column) const {
  std::vector<double> values = standardized_column(column);
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = std::clamp(values[row], -3.0, 3.0) * std::clamp(residuals.values[row], -3.0, 3.0);
  standardize(values);
  return values;
}

}  // namespace adaboost_cpp
