#include "tree/statistics/gradient_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/ordered_sum.hpp"
#include "tree/statistics/ties.hpp"

namespace adaboost_cpp {
namespace {

// The power of two that takes a total to just under 2^60.
double scale_for(double total) {
  return total > 0 ? std::ldexp(1, std::min(59 - std::ilogb(total), 1000)) : 1;
}

// Adds up `part(rows)` over strips of the rows, in an order that does not depend on the threads.
template <class Part>
auto over_strips(Rows rows, Threads* threads, Part part) {
  constexpr std::size_t strip = 4096;
  auto total = part(rows.first(0));
  if (rows.size() <= strip) return total = part(rows);
  std::vector<decltype(total)> parts(ceil_div(rows.size(), strip));
  const auto run = [&](std::size_t k, std::size_t) {
    parts[k] = part(rows.subspan(k * strip, std::min(strip, rows.size() - k * strip)));
  };
  if (threads) threads->run(parts.size(), rows.size(), run);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (!threads) run(k, 0);
    total += parts[k];
  }
  return total;
}

struct Magnitudes {
  double hessian = 0, gradient = 0;

  void operator+=(const Magnitudes& other) {
    hessian += other.hessian;
    gradient += other.gradient;
  }
};

struct PairTotals {
  Fixed hessian = 0, gradient = 0;
  double squares = 0;

  void operator+=(const PairTotals& other) {
    hessian += other.hessian;
    gradient += other.gradient;
    squares += other.squares;
  }
};

}  // namespace

GradientPairs::GradientPairs(const Examples& examples, const Settings& settings, Threads& threads)
    : RowStatistics(examples.all()),
      examples_(examples),
      threads_(threads),
      settings_(settings),
      size_(examples.size()),
      hessians_(size_ * outputs()),
      own_responses_(size_ * outputs()),
      responses_(own_responses_.data()),
      pairs_(size_ * outputs()) {}

double GradientPairs::hessian(std::size_t output, Rows rows) const {
  return ordered_sum(rows, [own = hessians_.data() + output * size_](Row row) { return own[row]; });
}

double GradientPairs::total_hessian() const {
  double total = 0;
  for (std::size_t k = 0; k < outputs(); ++k) total += hessian(k, rows_);
  return total;
}

// Measured from one of the responses, so that equal ones have exactly themselves as the mean.
double GradientPairs::mean(std::size_t output, Rows rows) const {
  if (rows.empty()) return 0;
  const double* hessians = hessians_.data() + output * size_;
  const double* responses = responses_ + output * size_;
  const Row heaviest = std::max({rows.front(), rows[rows.size() / 2], rows.back()},
                                [=](Row a, Row b) { return hessians[a] < hessians[b]; });
  const auto moment_about = [&](double origin) {
    return ordered_sum(rows, [=](Row row) { return hessians[row] * (responses[row] - origin); });
  };
  const double origin = responses[heaviest];
  const double total = hessian(output, rows);
  const double first = origin + moment_about(origin) / total;
  // An origin that is an outlier of little weight leaves the mean few digits.
  return std::abs(origin) > 1e3 * std::abs(first) ? first + moment_about(first) / total : first;
}

GradientPairs::Moments GradientPairs::moments(std::size_t output, Rows rows) const {
  if (rows.size() == 1) return {responses_[output * size_ + rows[0]], 0};
  const double* hessians = hessians_.data() + output * size_;
  const double* responses = responses_ + output * size_;
  const double centre = mean(output, rows);
  const double squares = ordered_sum(rows, [=](Row row) {
    return hessians[row] * (responses[row] - centre) * (responses[row] - centre);
  });
  return {centre, rows.empty() ? 0 : std::sqrt(squares / hessian(output, rows))};
}

void GradientPairs::write_shares(double* out) const {
  const double scale = 1 / total_hessian();
  for (const Row row : rows_) out[row] = hessians_[row] * scale;
  for (std::size_t k = 1; k < outputs(); ++k)
    for (const Row row : rows_) out[row] += hessians_[k * size_ + row] * scale;
}

RowStatistics& GradientPairs::sample(Rows rows, const double* multipliers) {
  if (!sample_) sample_ = std::make_unique<GradientPairs>(examples_, settings_, threads_);
  sample_->rows_ = rows;
  sample_->responses_ = responses_;
  const double scale = 1 / total_hessian();
  for (std::size_t first = 0; first < outputs() * size_; first += size_)
    for (const Row row : rows)
      sample_->hessians_[first + row] =
          std::max(hessians_[first + row] * scale * multipliers[row], least_weight);
  return *sample_;
}

const NodeStatistics& GradientPairs::start_tree() {
  return root_ = make_pairs(rows_, false, &threads_);
}

NodeStatistics GradientPairs::requantize(RowPartition& nodes, std::size_t node) {
  return make_pairs(nodes.rows(node), true, nullptr);
}

NodeStatistics GradientPairs::make_pairs(Rows rows, bool centred, Threads* threads) {
  NodeStatistics stats{Channels::gradients, {},     rows.size(), settings_.counted,
                       settings_.bounded,   centred};
  stats.sums.reserve(2 * outputs() + 1);
  Magnitudes all;
  for (std::size_t k = 0; k < outputs(); ++k) {
    const double* hessians = hessians_.data() + k * size_;
    const double* responses = responses_ + k * size_;
    const double origin = centred ? mean(k, rows) : settings_.origin;
    const Magnitudes own = over_strips(rows, threads, [=](Rows strip) {
      Magnitudes sums;
      for (const Row row : strip)
        sums += {hessians[row], hessians[row] * std::abs(responses[row] - origin)};
      return sums;
    });
    const double hessian_scale = scale_for(own.hessian), gradient_scale = scale_for(own.gradient);
    const PairTotals totals = over_strips(
        rows, threads,
        [=, pairs = pairs_.data() + k * size_, bounded = settings_.bounded](Rows strip) {
          PairTotals sums;
          for (const Row row : strip) {
            const double gradient = hessians[row] * (responses[row] - origin) * gradient_scale;
            const GradientPair pair{to_fixed(hessians[row] * hessian_scale),
                                    static_cast<Fixed>(gradient + std::copysign(0.5, gradient))};
            pairs[row] = pair;
            sums += {pair.hessian, pair.gradient, bounded ? unscaled_square(pair) : 0};
          }
          return sums;
        });
    stats.sums.push_back({2 * k, totals.hessian, scale_for(totals.squares), 1 / hessian_scale});
    stats.sums.push_back(
        {2 * k + 1, totals.gradient, 0, 0, own.gradient > 0 ? 1 / gradient_scale : 0});
    all += own;
  }
  if (!centred) root_hessian_ = all.hessian;
  if (all.gradient > 0) stats.response_scale = all.gradient / all.hessian;
  for (Sum& sum : stats.sums) {
    sum.unit /= root_hessian_;
    sum.gradient_unit = sum.gradient_unit / stats.response_scale / root_hessian_;
  }
  if (settings_.counted) stats.sums.push_back({2 * outputs(), static_cast<Fixed>(rows.size())});
  return stats;
}

bool GradientPairs::is_impure(const NodeStatistics&, RowPartition& nodes, std::size_t node) const {
  const Rows rows = nodes.rows(node);
  for (std::size_t k = 0; k < outputs(); ++k) {
    const double* responses = responses_ + k * size_;
    const auto differs = [&](Row row) {
      return std::abs(responses[row] - responses[rows[0]]) > settings_.resolution;
    };
    if (std::ranges::any_of(rows, differs)) return true;
  }
  return false;
}

// With d the difference of the sides' means, errors in G_L and H_L move the gain by 2 d and d^2
// times as much. A node's mean that lies far from the origin adds to the error in G_L.
bool GradientPairs::is_too_coarse(const NodeStatistics& stats, std::span<const Fixed> left,
                                  double gain) const {
  if (stats.finest) return false;
  const double weight = stats.weight();
  const double steps = std::sqrt(static_cast<double>(stats.rows));
  double error = 0;
  for (std::size_t k = 0; k < 2 * outputs(); k += 2) {
    const Sum &hessian = stats.sums[k], &gradient = stats.sums[k + 1];
    const double unit = hessian.unit / weight, gradient_unit = gradient.gradient_unit / weight;
    const auto mean_of = [&](Fixed own_gradient, Fixed own_hessian) {
      return static_cast<double>(own_gradient) / static_cast<double>(own_hessian) *
             (gradient_unit / unit);
    };
    const double difference =
        std::abs(mean_of(left[k + 1], left[k]) -
                 mean_of(gradient.fixed - left[k + 1], hessian.fixed - left[k]));
    const auto lighter = static_cast<double>(std::min(left[k], hessian.fixed - left[k]));
    const double offset = std::abs(mean_of(gradient.fixed, hessian.fixed));
    error +=
        2 * difference * (steps * gradient_unit + offset * unit * (steps + 0x1p-51 * lighter)) +
        difference * difference * steps * unit;
  }
  const Ties ties = Ties::of(stats, {});
  return !(gain > ties.noise && 4 * error < ties.tolerance(gain));
}

std::array<RowRange, 2> GradientPairs::ranges(std::size_t) const {
  const auto end = static_cast<Row>(size_);
  return {{{0, end}, {end, end}}};
}

Fixed GradientPairs::quantize(const Sum& sum, Rows rows, Fixed* out) const {
  const auto write = [&](std::size_t output, auto value_of) {
    const GradientPair* own = pairs(output);
    Fixed total = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) total += out[i] = value_of(own[rows[i]]);
    return total;
  };
  const std::size_t count = 2 * outputs();
  if (sum.channel == count) return write(0, [](GradientPair) { return Fixed{1}; });
  if (sum.channel > count)
    return write(sum.channel - count - 1,
                 [scale = sum.scale](GradientPair pair) { return square(pair, scale); });
  if (sum.channel % 2)
    return write(sum.channel / 2, [](GradientPair pair) { return pair.gradient; });
  return write(sum.channel / 2, [](GradientPair pair) { return pair.hessian; });
}

void GradientPairs::add_runs(const NodeStatistics& stats, std::span<const Entry> entries,
                             std::size_t step, Fixed* out) const {
  const std::size_t runs = ceil_div(entries.size(), step);
  const std::size_t ahead = size_ > 50'000 ? 48 : entries.size();
  for (std::size_t k = 0; k < outputs(); ++k) {
    const GradientPair* own = pairs(k);
    for (std::size_t run = 0, i = 0; run < runs; ++run) {
      PairTotals sums;
      const std::size_t begin = i;
      for (const std::size_t end = std::min(entries.size(), i + step); i < end; ++i) {
        if (i + ahead < entries.size()) __builtin_prefetch(own + row_of(entries[i + ahead]));
        const GradientPair pair = own[row_of(entries[i])];
        sums += {pair.hessian, pair.gradient, step > 1 ? unscaled_square(pair) : 0};
      }
      out[2 * k * runs + run] = sums.hessian;
      out[(2 * k + 1) * runs + run] = sums.gradient;
      if (stats.counted) out[2 * outputs() * runs + run] = static_cast<Fixed>(i - begin);
      if (step > 1)
        out[(stats.sums.size() + k) * runs + run] =
            static_cast<Fixed>(sums.squares * stats.sums[2 * k].scale) + 1;
    }
  }
}

}  // namespace adaboost_cpp
