// Discrete AdaBoost: Freund and Schapire (1997), and SAMME (Zhu et al. 2009) for many classes.
#include <algorithm>

#include "objective/exponential_loss.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

// Learners that are nearly perfect soon leave all the weight on a few rows, and the next ones then
// forget the rest. So after such a round, a row keeps at least a trace of its initial weight.
constexpr double nearly_perfect = 0.01;
constexpr double least_share_kept = 1e-9;

// The lowest on a tie.
std::size_t heaviest_class(const NodeStatistics& stats) {
  const std::span<const Sum> sums = stats.weights();
  const double floor =
      std::ranges::max(sums, {}, &Sum::weight).weight() - weight_tolerance * stats.weight();
  return std::ranges::find_if(sums, [&](const Sum& sum) { return sum.weight() >= floor; })->channel;
}

class Samme final : public ExponentialLoss {
 public:
  Samme(const Examples& examples, const Options& options, std::size_t distinct_rows,
        Threads& threads)
      : ExponentialLoss(examples, options, 1, threads),
        least_error_(0.5 / static_cast<double>(distinct_rows + 1)) {
    write_initial_weights(weights_.column(0));
    initial_total_ = weights_.restart();
  }

  void label(Fitted& learner, const RowStatistics&) override {
    for (const Leaf& leaf : learner.leaves)
      learner.value(leaf)[0] = static_cast<double>(heaviest_class(leaf.stats));
  }

  double weighted_error(Fitted& learner) override {
    return error_ = weight_where(learner, [&](const Leaf& leaf, std::size_t label) {
             return !votes_for(learner, leaf, label);
           });
  }

  // 2 alpha = learning_rate * (ln((1 - e) / e) + ln(K - 1))
  Verdict learner_weight(Fitted&, double error) override {
    const auto classes = static_cast<double>(examples_.classes.size());
    const auto alpha_for = [&](double own) {
      return options_.learning_rate * (portable_log((1 - own) / own) + portable_log(classes - 1)) /
             2;
    };
    if (error == 0) return perfect(classes > 1 ? alpha_for(least_error_) : 0.5);
    if (error >= 1 - 1 / classes - chance_tolerance) return useless;
    const double alpha = alpha_for(error);
    if (alpha > largest_exponent) return {alpha, StopReason::weight_overflow};
    return {alpha};
  }

  double reweight(Fitted& learner, double alpha) override {
    const double growth = portable_exp(std::min(alpha, largest_exponent));
    const double total = multiply(learner, [&](const Leaf& leaf, std::size_t label) {
      return votes_for(learner, leaf, label) ? 1 / growth : growth;
    });
    return error_ < nearly_perfect ? total * raise_lightest_rows() : total;
  }

 private:
  double raise_lightest_rows() {
    std::vector<double> first(examples_.size());
    write_initial_weights(first);
    const double scale = least_share_kept / initial_total_;
    const std::span<double> weights = weights_.column(0);
    for (const Row row : examples_.all())
      weights[row] = std::max({weights_.weight_of(row, 0), scale * first[row], least_weight});
    return weights_.restart();
  }

  static bool votes_for(Fitted& learner, const Leaf& leaf, std::size_t label) {
    return learner.value(leaf)[0] == static_cast<double>(label);
  }

  double least_error_;  ///< What a learner without error is weighed by: about half a row.
  double initial_total_;
  double error_ = 0;  ///< Of the last learner.
};

}  // namespace

std::unique_ptr<Objective> make_samme(const Examples& examples, const Options& options,
                                      std::size_t distinct_rows, Threads& threads) {
  return std::make_unique<Samme>(examples, options, distinct_rows, threads);
}

}  // namespace adaboost_cpp
