// Reading the weights: ticks, tallies and sums. reweighting.cpp changes them.
#include "learn/weights.hpp"

#include <algorithm>
#include <cmath>

namespace adaboost_cpp {
namespace {

// Four partial sums in a fixed order: quick, and the same on every machine.
template <class Amount>
double add_up(Rows rows, Amount amount) {
  double parts[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= rows.size(); i += 4)
    for (std::size_t k = 0; k < 4; ++k) parts[k] += amount(rows[i + k]);
  for (; i < rows.size(); ++i) parts[0] += amount(rows[i]);
  return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

}  // namespace

Weights::Weights(const Examples& examples, Form form, std::size_t columns, bool counted,
                 Threads& threads)
    : examples_(examples),
      threads_(threads),
      form_(form),
      size_(examples.size()),
      columns_(columns),
      counted_(counted),
      stored_(size_ * columns),
      targets_(form == Form::targets ? size_ * columns : 0),
      factors_(form == Form::classes ? examples.classes.size() : 2 * columns),
      rows_(examples.all()),
      sums_(factors_.size()),
      changes_(factors_.size() + 1),
      steps_(factors_.size()) {}

std::array<RowRange, 2> Weights::ranges(std::size_t channel) const {
  const auto end = static_cast<Row>(size_);
  if (form_ == Form::targets || channel == channels()) return {{{0, end}, {end, end}}};
  const Row* start = examples_.class_start.data() + (paired() ? channel / 2 : channel);
  if (paired() && channel % 2 == 0) return {{{0, start[0]}, {start[1], end}}};
  return {{{start[0], start[1]}, {end, end}}};
}

// Calls `body` with the function from a row to its ticks before rounding.
template <class Body>
auto Weights::with_amounts(const Sum& sum, Body body) const {
  if (sum.channel == channels()) return body([](Row) { return 1.0; });
  const double* weights = stored(sum.channel);
  const double scale = sum.scale;
  if (form_ != Form::targets) return body([=](Row row) { return weights[row] * scale; });
  const double* targets = targets_.data() + column_of(sum.channel) * size_;
  const double origin = sum.origin;
  return body([=](Row row) { return weights[row] * (targets[row] - origin) * scale; });
}

Ticks Weights::quantize(const Sum& sum, Rows rows, Ticks* out) const {
  return with_amounts(sum, [&](auto amount) {
    Ticks total = 0;
    if (out)
      for (std::size_t i = 0; i < rows.size(); ++i) total += out[i] = to_ticks(amount(rows[i]));
    else
      for (const Row row : rows) total += to_ticks(amount(row));
    return total;
  });
}

Sum Weights::measure_channel(std::size_t channel, Rows rows, double low, double high) const {
  const bool falling = form_ == Form::targets && channel % 2 == 0;
  Sum sum{channel, 0, falling ? -1.0 : 1.0, falling ? high : low, 0};
  fit_ticks(sum, add_amounts(sum, rows), high - low, rows);
  return sum;
}

double Weights::add_amounts(const Sum& sum, Rows rows) const {
  const std::array<RowRange, 2> held = ranges(sum.channel);
  return with_amounts(sum, [&](auto amount) {
    return add_up(within(rows, held[0]), amount) + add_up(within(rows, held[1]), amount);
  });
}

// Scales the sum so that `total` is just under 2^60 ticks, and counts those of the rows.
void Weights::fit_ticks(Sum& sum, double total, double range, Rows rows) const {
  if (total > 0) {
    const double scale = std::ldexp(1, std::min(59 - std::ilogb(total), 1000));
    sum.scale *= scale;
    sum.unit = factors_[sum.channel] / (scale * range);
  }
  for (const RowRange held : ranges(sum.channel))
    sum.ticks += quantize(sum, within(rows, held), nullptr);
}

std::array<double, 2> Weights::target_range(Rows rows) const {
  if (form_ != Form::targets || rows.empty()) return {0, 1};
  if (target_limit_ > 0) return {-target_limit_, target_limit_};
  double low = targets_[rows[0]];
  double high = low;
  for (const Row row : rows) {
    low = std::min(low, targets_[row]);
    high = std::max(high, targets_[row]);
  }
  return {low, low < high ? high : low + 1};
}

Tally Weights::assemble(std::vector<Sum> sums, std::size_t rows) const {
  if (!paired()) std::erase_if(sums, [](const Sum& sum) { return sum.ticks == 0; });
  if (counted_) sums.push_back({channels(), static_cast<Ticks>(rows), 1, 0, 0});
  return {std::move(sums), rows, counted_};
}

Tally Weights::measure(Rows rows) const {
  const auto [low, high] = target_range(rows);
  std::vector<Sum> sums;
  if (paired()) {
    for (std::size_t channel = 0; channel < channels(); ++channel)
      sums.push_back(measure_channel(channel, rows, low, high));
  } else {
    for (Rows rest = rows; !rest.empty();) {
      const std::size_t channel = examples_.class_of(rest.front());
      const Rows own = within(rest, ranges(channel)[0]);
      sums.push_back(measure_channel(channel, own, low, high));
      rest = rest.subspan(own.size());
    }
  }
  return assemble(std::move(sums), rows.size());
}

bool Weights::is_impure(Rows rows) const {
  if (!examples_.classes.empty())
    return examples_.class_of(rows.front()) != examples_.class_of(rows.back());
  return std::ranges::any_of(rows, [&](Row row) { return targets_[row] != targets_[rows[0]]; });
}

bool Weights::narrow(Tally& tally, Rows rows) const {
  if (form_ != Form::targets) return false;
  const auto [low, high] = target_range(rows);
  const double spread = (high - low) / (tally.sums[0].origin - tally.sums[1].origin);
  tally.tolerance = tie_tolerance * spread * spread;
  // In a range much wider than the node's, bounds are loose and gains are lost in rounding.
  if (spread < 0.25) tally = measure(rows);
  return spread < 0.25;
}

void Weights::add_runs(const Tally& tally, std::span<const Entry> entries, std::size_t step,
                       Ticks* out) const {
  const std::size_t runs = ceil_div(entries.size(), step);
  const auto each_run = [&](auto visit) {
    for (std::size_t run = 0; run < runs; ++run)
      visit(run, entries.subspan(run * step, std::min(step, entries.size() - run * step)));
  };
  std::size_t done = 0;
  if (!paired() && tally.weights().size() == 2) {
    // The usual case reads each weight once, and tells the classes apart by position.
    const double* weights = stored_.data();
    const Row second = ranges(tally.sums[1].channel)[0].begin;
    const double scales[2] = {tally.sums[0].scale, tally.sums[1].scale};
    each_run([&](std::size_t run, std::span<const Entry> part) {
      if (size_ > 200'000)
        for (std::size_t i = (run + 2) * step; i < std::min(entries.size(), (run + 3) * step); ++i)
          __builtin_prefetch(weights + row_of(entries[i]));
      Ticks both = 0;
      Ticks later = 0;
      for (const Entry entry : part) {
        const bool is_later = row_of(entry) >= second;
        const Ticks ticks = to_ticks(weights[row_of(entry)] * scales[is_later]);
        both += ticks;
        later += ticks & -Ticks{is_later};
      }
      out[run] = both - later;
      out[runs + run] = later;
    });
    done = 2;
  } else if (!paired()) {
    done = tally.weights().size();
    std::uint16_t place[max_classes];
    for (std::size_t k = 0; k < done; ++k)
      place[tally.sums[k].channel] = static_cast<std::uint16_t>(k);
    std::fill_n(out, done * runs, 0);
    each_run([&](std::size_t run, std::span<const Entry> part) {
      for (const Entry entry : part) {
        const std::size_t k = place[examples_.class_of(row_of(entry))];
        out[k * runs + run] += to_ticks(stored_[row_of(entry)] * tally.sums[k].scale);
      }
    });
  }
  for (std::size_t k = done; k < tally.sums.size(); ++k) {
    const std::array<RowRange, 2> held = ranges(tally.sums[k].channel);
    with_amounts(tally.sums[k], [&](auto amount) {
      each_run([&](std::size_t run, std::span<const Entry> part) {
        Ticks total = 0;
        for (const Entry entry : part) {
          const Row row = row_of(entry);
          const bool in_first = row - held[0].begin < held[0].end - held[0].begin;
          const bool in_second = row >= held[1].begin;
          const bool holds = in_first | in_second;
          total += to_ticks(std::min(amount(row), 0x1p62)) & -Ticks{holds};
        }
        out[k * runs + run] = total;
      });
    });
  }
}

double Weights::precise_weight(std::size_t channel, Rows rows) const {
  const double* weights = stored(channel);
  return factors_[channel] * add_up(rows, [weights](Row row) { return weights[row]; });
}

double Weights::weight_of(Row row, std::size_t column) const {
  const std::size_t label = examples_.class_of(row);
  const std::size_t channel = paired() ? 2 * column + (label == column) : label;
  return stored_[column * size_ + row] * factors_[channel];
}

double Weights::weight_of(Row row) const {
  double total = 0;
  for (std::size_t column = 0; column < columns_; ++column) total += weight_of(row, column);
  return total;
}

}  // namespace adaboost_cpp
