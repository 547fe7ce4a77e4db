// The members of ClassWeights that read the weights. reweighting.cpp changes them.
#include "tree/statistics/class_weights.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/ordered_sum.hpp"
#include "tree/statistics/ties.hpp"

namespace adaboost_cpp {

ClassWeights::ClassWeights(const Examples& examples, std::size_t columns, bool counted,
                           Threads& threads)
    : RowStatistics(examples.all()),
      examples_(examples),
      threads_(threads),
      size_(examples.size()),
      columns_(columns),
      counted_(counted),
      stored_(size_ * columns),
      factors_(columns == 1 ? examples.classes.size() : 2 * columns),
      sums_(factors_.size()),
      changes_(factors_.size() + 1),
      increments_(factors_.size()) {}

std::array<RowRange, 2> ClassWeights::ranges(std::size_t channel) const {
  const auto end = static_cast<Row>(size_);
  if (channel == channels()) return {{{0, end}, {end, end}}};
  const Row* start = examples_.class_start.data() + (one_vs_rest() ? channel / 2 : channel);
  if (one_vs_rest() && channel % 2 == 0) return {{{0, start[0]}, {start[1], end}}};
  return {{{start[0], start[1]}, {end, end}}};
}

// Calls `body` with the function from a row to its fixed-point value before rounding.
template <class Body>
auto ClassWeights::with_amounts(const Sum& sum, Body body) const {
  if (sum.channel == channels()) return body([](Row) { return 1.0; });
  const double* weights = stored(sum.channel);
  const double scale = sum.scale;
  return body([=](Row row) { return weights[row] * scale; });
}

Fixed ClassWeights::quantize(const Sum& sum, Rows rows, Fixed* out) const {
  return with_amounts(sum, [&](auto amount) {
    Fixed total = 0;
    if (out)
      for (std::size_t i = 0; i < rows.size(); ++i) total += out[i] = to_fixed(amount(rows[i]));
    else
      for (const Row row : rows) total += to_fixed(amount(row));
    return total;
  });
}

Sum ClassWeights::measure_channel(std::size_t channel, Rows rows) const {
  Sum sum{channel, 0, 1};
  choose_scale(sum, add_amounts(sum, rows), rows);
  return sum;
}

double ClassWeights::add_amounts(const Sum& sum, Rows rows) const {
  const std::array<RowRange, 2> held = ranges(sum.channel);
  return with_amounts(sum, [&](auto amount) {
    return ordered_sum(within(rows, held[0]), amount) + ordered_sum(within(rows, held[1]), amount);
  });
}

// Scales the sum so that `total` is just under 2^60 in fixed point, and adds up the rows.
void ClassWeights::choose_scale(Sum& sum, double total, Rows rows) const {
  if (total > 0) {
    const double scale = std::ldexp(1, std::min(59 - std::ilogb(total), 1000));
    sum.scale *= scale;
    sum.unit = factors_[sum.channel] / scale;
  }
  for (const RowRange held : ranges(sum.channel))
    sum.fixed += quantize(sum, within(rows, held), nullptr);
}

NodeStatistics ClassWeights::assemble(std::vector<Sum> sums, std::size_t rows) const {
  if (!one_vs_rest()) std::erase_if(sums, [](const Sum& sum) { return sum.fixed == 0; });
  if (counted_) sums.push_back({channels(), static_cast<Fixed>(rows), 1});
  return {one_vs_rest() ? Channels::two_class : Channels::classes, std::move(sums), rows, counted_};
}

NodeStatistics ClassWeights::measure(Rows rows) const {
  std::vector<Sum> sums;
  if (one_vs_rest()) {
    for (std::size_t channel = 0; channel < channels(); ++channel)
      sums.push_back(measure_channel(channel, rows));
  } else {
    for (Rows rest = rows; !rest.empty();) {
      const std::size_t channel = examples_.class_of(rest.front());
      const Rows own = within(rest, ranges(channel)[0]);
      sums.push_back(measure_channel(channel, own));
      rest = rest.subspan(own.size());
    }
  }
  return assemble(std::move(sums), rows.size());
}

NodeStatistics ClassWeights::requantize(RowPartition& nodes, std::size_t node) {
  return measure(nodes, {&node, 1})[0];
}

bool ClassWeights::is_impure(const NodeStatistics& stats, RowPartition&, std::size_t) const {
  return std::ranges::count_if(stats.weights(), [&](const Sum& sum) {
           return sum.fixed > 0 && (!one_vs_rest() || sum.channel % 2 == 1);
         }) > 1;
}

double ClassWeights::rounding_steps(std::size_t rows) {
  return std::min(std::sqrt(static_cast<double>(rows)), 256.0);
}

// Rounding must stay well below the tolerance for ties, and below the weight of the minority
// classes, which alone decide the gains.
bool ClassWeights::is_too_coarse(const NodeStatistics& stats) const {
  const double weight = stats.weight(), minority = minority_weight(stats);
  const double steps = rounding_steps(stats.rows);
  return std::ranges::any_of(stats.weights(), [&](const Sum& sum) {
    const double error = sum.unit * steps;
    return error > 0x1p-44 * weight ||
           (sum.fixed > 0 && error > 0x1p-30 * std::max(minority, sum.weight()));
  });
}

void ClassWeights::add_to_cells(const NodeStatistics& stats, Rows rows, const std::uint32_t* cells,
                                Fixed* sums) const {
  const std::size_t planes = stats.planes();
  for (const Sum& sum : stats.weights()) {
    const double* weights = stored(sum.channel);
    for (const RowRange range : ranges(sum.channel)) {
      const Rows part = within(rows, range);
      const std::uint32_t* places = cells + (part.data() - rows.data());
      for (std::size_t i = 0; i < part.size(); ++i) {
        __builtin_prefetch(weights + part[std::min(i + 32, part.size() - 1)]);
        sums[places[i] * planes] += to_fixed(weights[part[i]] * sum.scale);
      }
    }
    ++sums;
  }
}

void ClassWeights::add_runs(const NodeStatistics& stats, std::span<const Entry> entries,
                            std::size_t step, Fixed* out) const {
  const std::size_t runs = ceil_div(entries.size(), step);
  const auto each_run = [&](auto visit) {
    for (std::size_t run = 0; run < runs; ++run)
      visit(run, entries.subspan(run * step, std::min(step, entries.size() - run * step)));
  };
  std::size_t done = 0;
  if (!one_vs_rest() && stats.weights().size() == 2) {
    // The usual case reads each weight once, and tells the classes apart by position.
    const double* weights = stored_.data();
    const Row second = ranges(stats.sums[1].channel)[0].begin;
    const double scales[2] = {stats.sums[0].scale, stats.sums[1].scale};
    each_run([&](std::size_t run, std::span<const Entry> part) {
      if (size_ > 200'000)
        for (std::size_t i = (run + 2) * step; i < std::min(entries.size(), (run + 3) * step); ++i)
          __builtin_prefetch(weights + row_of(entries[i]));
      Fixed both = 0;
      Fixed later = 0;
      for (const Entry entry : part) {
        const bool is_later = row_of(entry) >= second;
        const Fixed fixed = to_fixed(weights[row_of(entry)] * scales[is_later]);
        both += fixed;
        later += fixed & -Fixed{is_later};
      }
      out[run] = both - later;
      out[runs + run] = later;
    });
    done = 2;
  } else if (!one_vs_rest()) {
    done = stats.weights().size();
    std::uint16_t place[max_classes];
    for (std::size_t k = 0; k < done; ++k)
      place[stats.sums[k].channel] = static_cast<std::uint16_t>(k);
    std::fill_n(out, done * runs, 0);
    each_run([&](std::size_t run, std::span<const Entry> part) {
      for (const Entry entry : part) {
        const std::size_t k = place[examples_.class_of(row_of(entry))];
        out[k * runs + run] += to_fixed(stored_[row_of(entry)] * stats.sums[k].scale);
      }
    });
  }
  for (std::size_t k = done; k < stats.sums.size(); ++k) {
    const std::array<RowRange, 2> held = ranges(stats.sums[k].channel);
    with_amounts(stats.sums[k], [&](auto amount) {
      each_run([&](std::size_t run, std::span<const Entry> part) {
        Fixed total = 0;
        for (const Entry entry : part) {
          const Row row = row_of(entry);
          const bool in_first = row - held[0].begin < held[0].end - held[0].begin;
          const bool in_second = row >= held[1].begin;
          const bool holds = in_first | in_second;
          total += to_fixed(std::min(amount(row), 0x1p62)) & -Fixed{holds};
        }
        out[k * runs + run] = total;
      });
    });
  }
}

double ClassWeights::precise_weight(std::size_t channel, Rows rows) const {
  const double* weights = stored(channel);
  return factors_[channel] * ordered_sum(rows, [weights](Row row) { return weights[row]; });
}

double ClassWeights::weight_of(Row row, std::size_t column) const {
  const std::size_t label = examples_.class_of(row);
  const std::size_t channel = one_vs_rest() ? 2 * column + (label == column) : label;
  return stored_[column * size_ + row] * factors_[channel];
}

void ClassWeights::write_influence(RowRange rows, std::size_t step, double* out) const {
  const auto steps_to = [=](Row row) {
    return ceil_div(std::clamp(row, rows.begin, rows.end) - rows.begin, step);
  };
  std::fill_n(out, steps_to(rows.end), 0);
  for (std::size_t channel = 0; channel < channels(); ++channel) {
    const double* weights = stored(channel) + rows.begin;
    const double factor = factors_[channel];
    for (const RowRange held : ranges(channel))
      for (std::size_t i = steps_to(held.begin), end = steps_to(held.end); i < end; ++i)
        out[i] += weights[i * step] * factor;
  }
}

void ClassWeights::write_shares(double* out) const {
  for (const Row row : rows_) out[row] = weight_of(row, 0);
  for (std::size_t column = 1; column < columns_; ++column)
    for (const Row row : rows_) out[row] += weight_of(row, column);
}

}  // namespace adaboost_cpp
