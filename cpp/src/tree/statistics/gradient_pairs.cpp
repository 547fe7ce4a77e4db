#include "tree/statistics/gradient_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/ordered_sum.hpp"
#include "simd/vectorized.hpp"
#include "tree/statistics/ties.hpp"

namespace adaboost_cpp {
GradientPairs::GradientPairs(const Examples& examples, const Settings& settings, Threads& threads)
    : RowStatistics(examples.all()),
      examples_(examples),
      threads_(threads),
      settings_(settings),
      size_(examples.size()),
      own_hessians_(settings.borrowed ? 0 : size_ * outputs()),
      own_responses_(settings.borrowed ? 0 : size_ * outputs()),
      hessians_(own_hessians_.data()),
      responses_(own_responses_.data()),
      pairs_(size_ * outputs()),
      packed_(settings.packed ? size_ : 0) {}

double GradientPairs::hessian(std::size_t output, Rows rows) const {
  return ordered_sum(rows, [own = hessians_ + output * size_](Row row) { return own[row]; });
}

double GradientPairs::total_hessian() const {
  double total = 0;
  for (std::size_t k = 0; k < outputs(); ++k) total += hessian(k, rows_);
  return total;
}

// Measured from one of the responses, so that equal ones have exactly themselves as the mean.
double GradientPairs::mean(std::size_t output, Rows rows) const {
  if (rows.empty()) return 0;
  const double* hessians = hessians_ + output * size_;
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
  const double* hessians = hessians_ + output * size_;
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

// Minimal variance sampling adds a part of the hessian to the gradient, so that rows which are
// fitted well still tell how sure a leaf can be (Ibragimov and Gusev 2019).
void GradientPairs::write_influence(RowRange rows, std::size_t step, double* out) const {
  const std::size_t count = ceil_div(rows.end - rows.begin, step);
  std::fill_n(out, count, 0);
  for (std::size_t k = 0; k < outputs(); ++k) {
    const double* hessians = hessians_ + k * size_ + rows.begin;
    const double* responses = responses_ + k * size_ + rows.begin;
    // The typical response, from rows spread over the table.
    double gradient = 0, hessian = 0;
    for (std::size_t row = k * size_; row < (k + 1) * size_; row += size_ / 64 + 1) {
      gradient += hessians_[row] * std::abs(responses_[row] - settings_.origin);
      hessian += hessians_[row];
    }
    const auto add = [=, origin = settings_.origin, floor = gradient / hessian / 4](auto stride) {
      for (std::size_t i = 0; i < count; ++i)
        out[i] += hessians[i * stride] * (std::abs(responses[i * stride] - origin) + floor);
    };
    step == 1 ? vectorized([&] { add(std::integral_constant<std::size_t, 1>{}); }) : add(step);
  }
}

RowStatistics& GradientPairs::sample(Rows rows, const double* multipliers, bool by_shares) {
  if (!sample_) {
    Settings settings = settings_;
    settings.borrowed = true;
    settings.repeats = settings.equal_hessians = false;
    sample_ = std::make_unique<GradientPairs>(examples_, settings, threads_);
    sample_->hessians_ = sample_->own_hessians_.reserve(size_ * outputs());
  }
  sample_->rows_ = rows;
  sample_->series_ = series_;
  sample_->responses_ = responses_;
  const double scale = sample_->hessian_scale_ = by_shares ? 1 / total_hessian() : 1;
  threads_.run_ranges(rows.size(), 4096, rows.size() * outputs() * 2,
                      [&, drawn = sample_->hessians_](std::size_t begin, std::size_t end, auto) {
                        for (std::size_t first = 0; first < outputs() * size_; first += size_)
                          for (const Row row : rows.subspan(begin, end - begin))
                            drawn[first + row] = std::max(
                                hessians_[first + row] * scale * multipliers[row], least_weight);
                      });
  return *sample_;
}

// Stops as soon as the responses are seen to differ.
GradientPairs::Extremes GradientPairs::extremes(std::size_t output, Rows rows) const {
  Extremes ends{-HUGE_VAL, -HUGE_VAL};
  for (const double* responses = responses_ + output * size_; const Row row : rows) {
    ends = {std::max(ends[0], responses[row]), std::max(ends[1], -responses[row])};
    if (ends[0] + ends[1] > settings_.resolution) break;
  }
  return ends;
}

bool GradientPairs::is_impure(const NodeStatistics&, RowPartition& nodes, std::size_t node) const {
  for (std::size_t k = 0; k < outputs(); ++k) {
    const Extremes ends =
        global_extremes_.empty() ? extremes(k, nodes.rows(node)) : global_extremes_[node];
    if (ends[0] + ends[1] > settings_.resolution) return true;
  }
  return false;
}

void GradientPairs::queue_purity(RowPartition& nodes, std::span<const std::size_t> which) {
  if (global_extremes_.empty()) return;
  global_extremes_.resize(which.back() + 1);
  for (const std::size_t node : which) {
    global_extremes_[node] = extremes(0, nodes.rows(node));
    examples_.reducer.maximize(global_extremes_[node]);
  }
}

void GradientPairs::swap_siblings(std::size_t left) {
  if (left < global_extremes_.size()) std::swap(global_extremes_[left], global_extremes_[left + 1]);
}

std::array<RowRange, 2> GradientPairs::ranges(std::size_t) const {
  const auto end = static_cast<Row>(size_);
  return {{{0, end}, {end, end}}};
}

Fixed GradientPairs::quantize(const Sum& sum, Rows rows, Fixed* out) const {
  const auto write = [&](const auto* by_row, auto value_of) {
    Fixed total = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) total += out[i] = value_of(by_row[rows[i]]);
    return total;
  };
  const std::size_t count = 2 * outputs();
  if (sum.channel == count) {
    std::fill_n(out, rows.size(), 1);
    return static_cast<Fixed>(rows.size());
  }
  if (sum.channel > count)
    return write(pairs(sum.channel - count - 1),
                 [scale = sum.scale](GradientPair pair) { return square(pair, scale); });
  if (sum.packed && sum.channel == 0)
    return write(packed(), [](Fixed word) { return Packed::hessian(word); });
  if (sum.packed) return write(packed(), [](Fixed word) { return Packed::gradient(word); });
  if (sum.channel % 2)
    return write(pairs(sum.channel / 2), [](GradientPair pair) { return pair.gradient; });
  return write(pairs(sum.channel / 2), [](GradientPair pair) { return pair.hessian; });
}

void GradientPairs::add_to_cells(const NodeStatistics& stats, Rows rows, const std::uint32_t* cells,
                                 Fixed* sums) const {
  const std::size_t planes = stats.planes();
  for (std::size_t k = 0; k < outputs(); ++k) {
    const GradientPair* own = pairs(k);
    const std::size_t squares = stats.sums.size() + k;
    const double scale = stats.sums[2 * k].scale;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      __builtin_prefetch(own + rows[std::min(i + 32, rows.size() - 1)]);
      const GradientPair pair = own[rows[i]];
      Fixed* __restrict cell = sums + cells[i] * planes;
      cell[2 * k] += pair.hessian;
      cell[2 * k + 1] += pair.gradient;
      cell[squares] += square(pair, scale);
    }
  }
}

void GradientPairs::add_runs(const NodeStatistics& stats, std::span<const Entry> entries,
                             std::size_t step, Fixed* out) const {
  const std::size_t runs = ceil_div(entries.size(), step);
  const std::size_t ahead = size_ > 50'000 ? 48 : entries.size();
  for (std::size_t k = 0; k < outputs(); ++k) {
    const GradientPair* own = pairs(k);
    for (std::size_t run = 0, i = 0; run < runs; ++run) {
      GradientPair sums{};
      double squares = 0;
      const std::size_t begin = i;
      for (const std::size_t end = std::min(entries.size(), i + step); i < end; ++i) {
        if (i + ahead < entries.size()) __builtin_prefetch(own + row_of(entries[i + ahead]));
        const GradientPair pair = own[row_of(entries[i])];
        sums = {sums.hessian + pair.hessian, sums.gradient + pair.gradient};
        if (step > 1) squares += unscaled_square(pair);
      }
      out[2 * k * runs + run] = sums.hessian;
      out[(2 * k + 1) * runs + run] = sums.gradient;
      if (stats.counted) out[2 * outputs() * runs + run] = static_cast<Fixed>(i - begin);
      if (step > 1)
        out[(stats.sums.size() + k) * runs + run] =
            static_cast<Fixed>(squares * stats.sums[2 * k].scale) + 1;
    }
  }
}

}  // namespace adaboost_cpp
