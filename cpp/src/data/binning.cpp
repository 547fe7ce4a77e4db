#include "data/binning.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "data/thresholds.hpp"

namespace adaboost_cpp {
namespace {

constexpr std::size_t most_bins = 255;

int precision_for(std::size_t rows, int finest) {
  return std::clamp(static_cast<int>(std::bit_width(rows)) - 7, 0, finest);
}

// Counts how many of some ascending targets a growing sum reaches.
class Crossings {
 public:
  explicit Crossings(std::vector<double> targets) : targets_(std::move(targets)) {}

  std::size_t between(Fixed before, Fixed after) {
    while (next_ > 0 && targets_[next_ - 1] > static_cast<double>(before)) --next_;
    advance(before);
    return advance(after);
  }

 private:
  std::size_t advance(Fixed sum) {
    const std::size_t first = next_;
    while (next_ < targets_.size() && targets_[next_] <= static_cast<double>(sum)) ++next_;
    return next_ - first;
  }

  std::vector<double> targets_;
  std::size_t next_ = 0;
};

Fixed total_weight(std::span<const ValueBucket> buckets) {
  Fixed total = 0;
  for (const ValueBucket& bucket : buckets) total += bucket.weight;
  return total;
}

// A filler such as -9999 in 99% of the rows would take 99% of the quantiles. So while values that
// span over four quantiles each hold most of the weight, they are set aside as spikes. A spike gets
// two edges, and the other edges are quantiles of the remaining weight.
struct Spikes {
  Spikes(std::span<const ValueBucket> buckets, std::size_t all_bins)
      : rest(total_weight(buckets)), bins(all_bins) {
    while (resolved) {
      const double least = 4 * static_cast<double>(rest) / static_cast<double>(bins) * (1 + 1e-9);
      Fixed weight = 0;
      std::size_t count = 0;
      bool single = true;
      for (const ValueBucket& bucket : buckets) {
        if (static_cast<double>(bucket.weight) <= least || includes(bucket)) continue;
        weight += bucket.weight;
        single &= bucket.low == bucket.high;
        ++count;
      }
      if (static_cast<double>(weight) <= static_cast<double>(rest) * (0.5 + 1e-9)) return;
      resolved = single;
      limit = least;
      rest -= weight;
      bins -= 2 * count;
    }
  }

  bool includes(const ValueBucket& bucket) const {
    return static_cast<double>(bucket.weight) > limit;
  }

  double limit = HUGE_VAL;
  Fixed rest;
  std::size_t bins;      ///< Those left for the remaining weight.
  bool resolved = true;  ///< False while a bucket that could be a spike holds several values.
};

std::vector<double> quantile_targets(std::span<const ValueBucket> buckets, const Spikes& spikes) {
  std::vector<double> targets;
  // The allowance keeps rounding in the weights from deciding a quantile that is met exactly.
  const auto quantile = [&](std::size_t k) {
    return static_cast<double>(spikes.rest) *
           (static_cast<double>(k) / static_cast<double>(spikes.bins) - 1e-9);
  };
  if (spikes.limit == HUGE_VAL) {
    for (std::size_t k = 1; k < spikes.bins; ++k) targets.push_back(quantile(k));
    return targets;
  }
  Fixed passed = 0, set_aside = 0;
  std::size_t next = 1;
  double target = quantile(next);
  for (const ValueBucket& bucket : buckets) {
    if (spikes.includes(bucket)) {
      targets.insert(targets.end(), 2,
                     static_cast<double>(passed + set_aside + (bucket.weight + 1) / 2));
      set_aside += bucket.weight;
      continue;
    }
    passed += bucket.weight;
    for (; target <= static_cast<double>(passed) && next < spikes.bins; target = quantile(++next))
      targets.push_back(target + static_cast<double>(set_aside));
  }
  return targets;
}

// A bin ends with the bucket that reaches a target. One that reaches two has a bin to itself.
void cut_at_targets(std::span<ValueBucket> buckets, const std::vector<double>& targets,
                    std::size_t bins, bool zero_alone) {
  const bool few = buckets.size() <= bins;
  Crossings crossings(targets);
  Fixed before = 0;
  Code code = 0;
  bool closed = true;
  for (ValueBucket& bucket : buckets) {
    const std::size_t reached = crossings.between(before, before + bucket.weight);
    const bool alone = few || reached > 1 || (zero_alone && bucket.low == 0);
    if (closed || alone) ++code;
    bucket.code = code;
    closed = alone || reached > 0;
    before += bucket.weight;
  }
}

}  // namespace

int quantile_precision(std::size_t rows) { return precision_for(2 * rows, 9); }

Opener quantile_opener(std::span<const ValueBucket> buckets, std::size_t bins, bool last_pass) {
  const Spikes spikes(buckets, bins);
  if (!spikes.resolved)
    return [=](const ValueBucket& bucket, Fixed) { return last_pass || spikes.includes(bucket); };
  // A column of no more values than bins gets a bin for each. So while there may be that few, every
  // bucket is opened.
  return [bins, few = buckets.size() <= bins, seen = std::size_t{0},
          crossings = Crossings(quantile_targets(buckets, spikes))](const ValueBucket& bucket,
                                                                    Fixed before) mutable {
    return (few && ++seen <= 2 * bins + 1) || crossings.between(before, before + bucket.weight) > 0;
  };
}

void code_quantiles(std::span<ValueBucket> buckets, std::size_t bins) {
  cut_at_targets(buckets, quantile_targets(buckets, Spikes(buckets, bins)), bins, false);
}

void code_categories(std::span<ValueBucket> buckets, std::size_t column) {
  const Fixed total = total_weight(buckets);
  std::vector<ValueBucket*> kept;
  for (ValueBucket& bucket : buckets) {
    require_category(bucket.low, column);
    if (!is_rare_category(bucket.rows, bucket.weight, total)) kept.push_back(&bucket);
  }
  if (kept.size() > most_bins) {
    std::ranges::stable_sort(kept, std::greater(), &ValueBucket::weight);
    kept.resize(most_bins);
    std::ranges::sort(kept);
  }
  for (std::size_t k = 0; k < kept.size(); ++k) kept[k]->code = static_cast<Code>(k + 1);
}

void list_bins(std::span<const ValueBucket> buckets, bool has_missing, Feature& feature) {
  feature.has_missing = has_missing;
  feature.bins.assign(1, Bin{});
  for (const ValueBucket& bucket : buckets) {
    feature.has_missing |= bucket.code == 0;
    if (bucket.code == 0) continue;
    if (bucket.code == feature.bins.size()) feature.bins.push_back({bucket.low, bucket.high, 0});
    feature.bins.back().high = bucket.high;
    feature.bins.back().rows += bucket.rows;
  }
  feature.bins.shrink_to_fit();
}

template <class Value>
void Binner<Value>::bin(const Column<Value>& column, Feature& feature, Code* codes) {
  if (feature.categorical)
    categories(column, feature);
  else if (options_.splitter == Splitter::exact)
    exact(column);
  else if (options_.splitter == Splitter::hist)
    quantiles(column);
  else
    grid(column, feature);

  list_bins(buckets_.buckets(), buckets_.has_missing(), feature);
  feature.openable =
      options_.splitter == Splitter::exact && !std::ranges::all_of(feature.bins, &Bin::single);
  Row most = 0;
  for (std::size_t code = 1; code < feature.bins.size(); ++code) {
    const Bin& bin = feature.bins[code];
    if (bin.rows <= most || (feature.openable && !bin.single())) continue;
    most = bin.rows;
    feature.mode_code = static_cast<Code>(code);
  }
  buckets_.write_codes(codes);
  if (column.zeros) feature.zero_code = codes[column.values.size() - 1];
}

// These bins set only the speed. A bin's bound is loose by its weight, against gains that grow
// like the root of the rows on the smaller side: hence about sqrt(rows) bins, finer at both ends.
template <class Value>
void Binner<Value>::exact(const Column<Value>& column) {
  const std::size_t rows = column.values.size();
  buckets_.count(column, precision_for(4 * rows, 7));
  const double wanted = (column.zeros ? 1.0 : 3.0) * std::sqrt(static_cast<double>(rows));
  const std::size_t bins = std::clamp<std::size_t>(std::size_t(wanted), 2, most_bins - 2);
  const auto total = static_cast<double>(total_weight(buckets_.buckets()));
  targets_.clear();
  for (std::size_t k = 1; k < bins; ++k) {
    const double q = static_cast<double>(k) / static_cast<double>(bins);
    targets_.push_back(total * (0.2 * q + 0.8 * q * q * (3 - 2 * q)));
  }
  Crossings crossings(targets_);
  buckets_.open([&](const ValueBucket& bucket, Fixed before) {
    return crossings.between(before, before + bucket.weight) > 2;
  });
  cut_at_targets(buckets_.buckets(), targets_, bins, column.zeros > 0);
}

template <class Value>
void Binner<Value>::quantiles(const Column<Value>& column) {
  const auto bins = static_cast<std::size_t>(options_.max_bins);
  buckets_.count(column, quantile_precision(column.values.size()));
  buckets_.open(quantile_opener(buckets_.buckets(), bins, true));
  code_quantiles(buckets_.buckets(), bins);
}

template <class Value>
void Binner<Value>::grid(const Column<Value>& column, Feature& feature) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double low = infinity;
  double high = -infinity;
  for (const double value : column.values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 0;
  // Halving is exact, and keeps a range that is wider than the largest double finite.
  const double scale = std::isfinite(high - low) ? 1 : 2;
  const double step = (high / scale - low / scale) / options_.grid_steps;
  targets_.clear();
  for (int j = -1; j <= options_.grid_steps; ++j)
    targets_.push_back(grid_threshold((low / scale + j * step) * scale, step));
  targets_.push_back(infinity);
  const auto edge_above = [&](double value) { return *std::ranges::lower_bound(targets_, value); };

  buckets_.count(column, precision_for(column.values.size(), 7));
  buckets_.open(
      [&](const ValueBucket& bucket, Fixed) { return edge_above(bucket.low) < bucket.high; });
  feature.grid.assign(1, 0);
  for (ValueBucket& bucket : buckets_.buckets()) {
    if (feature.grid.size() == 1 || feature.grid.back() < bucket.low)
      feature.grid.push_back(edge_above(bucket.low));
    bucket.code = static_cast<Code>(feature.grid.size() - 1);
  }
}

template <class Value>
void Binner<Value>::categories(const Column<Value>& column, Feature& feature) {
  buckets_.count(column, precision_for(column.values.size(), 7));
  buckets_.open([](const ValueBucket&, Fixed) { return true; });
  code_categories(buckets_.buckets(), feature.index);
}

template class Binner<float>;
template class Binner<double>;

}  // namespace adaboost_cpp
