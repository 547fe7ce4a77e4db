// Discrete AdaBoost: Freund and Schapire (1997), and SAMME (Zhu et al. 2009) for many classes.
#include <algorithm>

#include "boost/rule.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

class Samme final : public Rule {
 public:
  Samme(const Examples& examples, const Options& options, Threads& threads)
      : Rule(examples, options, Form::classes, 1, threads) {
    write_first_weights(weights_.column(0));
    weights_.restart();
  }

  void label(Fitted& learner, const Weights&) override {
    for (const Leaf& leaf : learner.leaves)
      learner.value(leaf)[0] = static_cast<double>(heaviest_class(leaf.tally));
  }

  double weighted_error(Fitted& learner) override {
    return weight_where(learner, [&](const Leaf& leaf, std::size_t label) {
      return !votes_for(learner, leaf, label);
    });
  }

  // 2 alpha = learning_rate * (ln((1 - e) / e) + ln(K - 1))
  Verdict learner_weight(Fitted&, double error) override {
    const auto classes = static_cast<double>(examples_.classes.size());
    if (error == 0) return perfect();
    if (error >= 1 - 1 / classes - chance_tolerance) return useless;
    const double odds = portable_log((1 - error) / error) + portable_log(classes - 1);
    const double alpha = options_.learning_rate * odds / 2;
    if (alpha > largest_exponent) return {alpha, StopReason::weight_overflow};
    return {alpha};
  }

  double reweight(Fitted& learner, double alpha) override {
    reach_ += alpha;
    const double growth = portable_exp(std::min(alpha, largest_exponent));
    return multiply(learner, [&](const Leaf& leaf, std::size_t label) {
      return votes_for(learner, leaf, label) ? 1 / growth : growth;
    });
  }

 private:
  static bool votes_for(Fitted& learner, const Leaf& leaf, std::size_t label) {
    return learner.value(leaf)[0] == static_cast<double>(label);
  }
};

}  // namespace

std::unique_ptr<Rule> make_samme(const Examples& examples, const Options& options,
                                 Threads& threads) {
  return std::make_unique<Samme>(examples, options, threads);
}

}  // namespace adaboost_cpp
