// Gradients and hessians, for trees that take a Newton step or fit targets by squared error.
//
// The objective gives each row and output a hessian h and a working response z = -g / h (Friedman,
// Hastie and Tibshirani 2000); for squared error those are the row's weight and its target. Once a
// tree they become fixed-point pairs (h, h (z - origin)). No gain depends on the origin, but one
// near the responses' mean keeps the most significant bits.
#pragma once

#include <memory>

#include "runtime/threads.hpp"
#include "tree/statistics/row_statistics.hpp"

namespace adaboost_cpp {

class GradientPairs final : public RowStatistics {
 public:
  struct Settings {
    std::size_t outputs;
    bool counted;           ///< Histograms count rows.
    bool bounded;           ///< Histograms can bound the gains inside a bin.
    double origin = 0;      ///< For the root.
    double resolution = 0;  ///< Responses this close to each other differ by rounding alone.
  };
  struct Moments {
    double mean, deviation;
  };

  GradientPairs(const Examples& examples, const Settings& settings, Threads& threads);

  std::size_t outputs() const { return settings_.outputs; }
  /// For the objective to fill before each tree. Hessians must be positive.
  std::span<double> hessians(std::size_t k) { return {hessians_.data() + k * size_, size_}; }
  std::span<double> responses(std::size_t k) { return {responses_ + k * size_, size_}; }

  /// Of an output's responses on some rows, weighted by their hessians, in full precision.
  double mean(std::size_t output, Rows rows) const;
  Moments moments(std::size_t output, Rows rows) const;
  double hessian(std::size_t output, Rows rows) const;

  /// An output's pairs, by row.
  const GradientPair* pairs(std::size_t output) const { return pairs_.data() + output * size_; }
  /// g^2 / h, rounded up.
  static Fixed square(GradientPair pair, double scale) {
    return static_cast<Fixed>(unscaled_square(pair) * scale) + 1;
  }

  void write_shares(double* out) const override;
  RowStatistics& sample(Rows rows, const double* multipliers) override;
  const NodeStatistics& start_tree() override;
  bool is_impure(const NodeStatistics& stats, RowPartition& nodes, std::size_t node) const override;
  using RowStatistics::is_too_coarse;
  bool is_too_coarse(const NodeStatistics& stats, std::span<const Fixed> left,
                     double gain) const override;
  NodeStatistics requantize(RowPartition& nodes, std::size_t node) override;
  std::array<RowRange, 2> ranges(std::size_t channel) const override;
  Fixed quantize(const Sum& sum, Rows rows, Fixed* out) const override;
  void add_runs(const NodeStatistics& stats, std::span<const Entry> entries, std::size_t step,
                Fixed* out) const override;

 private:
  static double unscaled_square(GradientPair pair) {
    const auto gradient = static_cast<double>(pair.gradient);
    return gradient * gradient / static_cast<double>(pair.hessian);
  }

  double total_hessian() const;
  /// Overwrites the rows' pairs. Without `threads`, on the calling thread.
  NodeStatistics make_pairs(Rows rows, bool centred, Threads* threads);

  const Examples& examples_;
  Threads& threads_;
  Settings settings_;
  std::size_t size_;
  Buffer<double> hessians_, own_responses_;
  double* responses_;  ///< A sample reads those of the whole.
  Buffer<GradientPair> pairs_;
  double root_hessian_ = 1;
  NodeStatistics root_;
  std::unique_ptr<GradientPairs> sample_;
};

}  // namespace adaboost_cpp
