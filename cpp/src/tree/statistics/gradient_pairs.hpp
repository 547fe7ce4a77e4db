// Gradients and hessians, for trees that take a Newton step or fit targets by squared error.
//
// The objective gives each row and output a hessian h and a working response z = -g / h (Friedman,
// Hastie and Tibshirani 2000); for squared error those are the row's weight and its target. Once a
// tree they become fixed-point pairs (h, h (z - origin)). No gain depends on the origin, but one
// near the responses' mean keeps the most significant bits.
//
// A pair has 64 bits for each half, or else both are packed into one word with a count (see
// `Packed`), so that a histogram's cell takes one addition. A node whose rows are too light for the
// fixed point that it inherits gets wide pairs of its own.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/buffer.hpp"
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
    double l2 = 0, min_hessian = 0;  ///< In the unit of the hessians.
    bool equal_hessians = false;
    bool packed = false;       ///< For one output, without bounds.
    bool constrained = false;  ///< The scan cannot read packed words.
    /// Whether whole weights stand for repeated rows, and so must round as those would.
    bool repeats = false;
    bool borrowed = false;  ///< The objective keeps the hessians and responses; see `borrow`.
  };
  struct Moments {
    double mean, deviation;
  };

  GradientPairs(const Examples& examples, const Settings& settings, Threads& threads);

  std::size_t outputs() const { return settings_.outputs; }
  bool has_equal_hessians() const { return settings_.equal_hessians; }
  /// For the objective to fill before each tree. Hessians must be positive.
  std::span<double> hessians(std::size_t k) { return {hessians_ + k * size_, size_}; }
  std::span<double> responses(std::size_t k) { return {responses_ + k * size_, size_}; }
  /// Reads the next tree's from the objective's arrays. `series` names the trees whose gradients
  /// are alike from round to round.
  void borrow(double* hessians, double* responses, std::size_t series) {
    series_ = series;
    hessians_ = hessians;
    responses_ = responses;
  }

  /// On a shard: begins the next `start_tree`, so that its first sums join an earlier exchange.
  void queue_root();

  /// Of an output's responses on some rows, weighted by their hessians, in full precision.
  double mean(std::size_t output, Rows rows) const;
  Moments moments(std::size_t output, Rows rows) const;
  double hessian(std::size_t output, Rows rows) const;
  /// Of the last tree's root, in the objective's unit.
  double root_hessian() const { return root_hessian_ / hessian_scale_; }

  /// By row. A node's statistics say which of the two its rows have.
  const GradientPair* pairs(std::size_t output) const { return pairs_.data() + output * size_; }
  const Fixed* packed() const { return packed_.data(); }
  /// So many packed words can be added up without overflow, whatever their rows.
  std::size_t packed_group() const { return Packed::group / most_repeats(); }
  /// g^2 / h, rounded up.
  static Fixed square(GradientPair pair, double scale) {
    return static_cast<Fixed>(unscaled_square(pair) * scale) + 1;
  }
  static double unscaled_square(GradientPair pair) {
    const auto gradient = static_cast<double>(pair.gradient);
    return gradient * gradient / static_cast<double>(pair.hessian);
  }

  void write_shares(double* out) const override;
  void write_influence(RowRange rows, std::size_t step, double* out) const override;
  RowStatistics& sample(Rows rows, const double* multipliers, bool by_shares) override;
  const NodeStatistics& start_tree() override;
  bool is_impure(const NodeStatistics& stats, RowPartition& nodes, std::size_t node) const override;
  void queue_purity(RowPartition& nodes, std::span<const std::size_t> which) override;
  void swap_siblings(std::size_t left) override;
  using RowStatistics::is_too_coarse;
  bool is_too_coarse(const NodeStatistics& stats, std::span<const Fixed> left,
                     double gain) const override;
  NodeStatistics requantize(RowPartition& nodes, std::size_t node) override;
  std::array<RowRange, 2> ranges(std::size_t channel) const override;
  Fixed quantize(const Sum& sum, Rows rows, Fixed* out) const override;
  void add_to_cells(const NodeStatistics& stats, Rows rows, const std::uint32_t* cells,
                    Fixed* sums) const override;
  void add_runs(const NodeStatistics& stats, std::span<const Entry> entries, std::size_t step,
                Fixed* out) const override;

 private:
  using Scales = std::array<double, 2>;    ///< Of the hessians and of the gradients.
  using Extremes = std::array<double, 2>;  ///< The greatest response, and the negated least.

  std::size_t most_repeats() const { return settings_.repeats ? 32 : 1; }
  double total_hessian() const;
  Extremes extremes(std::size_t output, Rows rows) const;

  // These are in quantizing.cpp. Without `threads`, they run on the calling thread.
  struct Magnitudes {
    double hessian = 0, gradient = 0;          ///< Sums of absolute values.
    double observations = 0;                   ///< Rows, or repeats.
    double top_hessian = 0, top_gradient = 0;  ///< Of one observation.
    /// This shard's sums in the last tree's scales, modulo 2^64.
    std::array<std::uint64_t, 2> packed{};
    void operator+=(const Magnitudes& other);
  };
  void queue(Magnitudes& sizes);
  void queue_totals(NodeStatistics& stats);
  NodeStatistics make_pairs(Rows rows, std::size_t global_rows, bool is_root, Threads* threads);
  Magnitudes measure(std::size_t output, Rows rows, double origin, bool packs, Threads* threads);
  bool pack(Rows rows, const Magnitudes& sizes, NodeStatistics& stats);
  void widen(std::size_t output, Rows rows, const Magnitudes& sizes, double origin,
             std::span<Sum> sums, Threads* threads);
  Scales& packing_scales();

  const Examples& examples_;
  Threads& threads_;
  Settings settings_;
  std::size_t size_;
  Buffer<double> own_hessians_, own_responses_;
  double *hessians_, *responses_;
  double hessian_scale_ = 1;  ///< A sample's hessians over the objective's.
  Buffer<GradientPair> pairs_;
  Buffer<Fixed> packed_;
  std::size_t series_ = 0;
  std::vector<Scales> packing_scales_;  ///< By series: those of its last tree.
  double root_hessian_ = 1;
  NodeStatistics root_;
  std::optional<Magnitudes> measured_;     ///< Until `make_pairs` has used them.
  std::vector<Extremes> global_extremes_;  ///< On a shard, by node.
  std::unique_ptr<GradientPairs> sample_;
};

}  // namespace adaboost_cpp
