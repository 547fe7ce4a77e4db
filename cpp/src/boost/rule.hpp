// What tells one boosting algorithm from another. A new algorithm is a new Rule.
#pragma once

#include <memory>
#include <optional>

#include "adaboost_cpp/model.hpp"
#include "boost/fitted.hpp"
#include "learn/weights.hpp"

namespace adaboost_cpp {

/// An error this close to that of guessing is no better than it.
inline constexpr double chance_tolerance = 1e-10;
/// A round multiplies no weight by more than e to this power, or by less than its inverse.
inline constexpr double largest_exponent = 115;

struct Verdict {
  double alpha = 0;  ///< 0 drops the learner.
  std::optional<StopReason> stop{};
};

class Rule {
 public:
  virtual ~Rule() = default;

  Weights& weights() { return weights_; }

  /// Gives the leaves of a tree their values, from the weights that it was grown on.
  virtual void label(Fitted& learner, const Weights& seen) = 0;
  virtual double weighted_error(Fitted& learner) = 0;
  virtual Verdict learner_weight(Fitted& learner, double error) = 0;
  /// Returns the normalizer: the factor by which the training loss changed.
  virtual double reweight(Fitted& learner, double alpha) = 0;

 protected:
  Rule(const Examples& examples, const Options& options, Form form, std::size_t columns,
       Threads& threads);

  /// The caller's weights; with balanced sampling, scaled so that the classes weigh the same.
  void write_first_weights(std::span<double> out) const;
  /// The weight of the channels for which `is_wrong(leaf, channel)` holds, however small it is.
  template <class IsWrong>
  double weight_where(Fitted& learner, IsWrong is_wrong);
  /// Multiplies each channel in each leaf by `factor(leaf, channel)`; returns the new total.
  template <class FactorOf>
  double multiply(Fitted& learner, FactorOf factor);

  /// The verdict on a learner that makes no error, and whose narrowest lead in a leaf is `lead`.
  Verdict perfect(double lead = 1) const {
    return {(reach_ + 0.5) / lead, StopReason::perfect_learner};
  }
  static constexpr Verdict useless{0, StopReason::no_better_than_chance};

  const Examples& examples_;
  const Options& options_;
  Threads& threads_;
  Weights weights_;
  double reach_ = 0;  ///< The most that the learners so far can put one class ahead of another.

 private:
  std::vector<std::vector<Weights::Factor>> factors_;
};

template <class IsWrong>
double Rule::weight_where(Fitted& learner, IsWrong is_wrong) {
  double total = 0;
  double rounding = 0;
  bool any = false;
  for (const Leaf& leaf : learner.leaves)
    for (const Sum& sum : leaf.tally.weights()) {
      if (sum.ticks == 0 || !is_wrong(leaf, sum.channel)) continue;
      any = true;
      total += sum.weight();
      rounding = std::max(rounding, leaf.tally.rounding());
    }
  if (rounding > 0x1p-42 * total) {
    total = 0;
    for (const Leaf& leaf : learner.leaves)
      for (const Sum& sum : leaf.tally.weights()) {
        if (!is_wrong(leaf, sum.channel)) continue;
        for (const RowRange range : weights_.ranges(sum.channel))
          total +=
              weights_.precise_weight(sum.channel, within(learner.rows.rows(leaf.node), range));
      }
    if (examples_.peers) total = examples_.peers->sum(total);
  }
  // Zero must mean that no row is wrong, and not that their weights underflow.
  return any ? std::max(total, 1e-300) : 0;
}

template <class FactorOf>
double Rule::multiply(Fitted& learner, FactorOf factor) {
  factors_.resize(weights_.channels());
  for (auto& groups : factors_) groups.clear();
  for (const Leaf& leaf : learner.leaves)
    for (const Sum& sum : leaf.tally.weights())
      if (sum.ticks > 0) factors_[sum.channel].push_back({leaf.node, factor(leaf, sum.channel)});
  return weights_.multiply(learner.rows, factors_);
}

/// The heaviest class of a tally by classes; the lowest on a tie.
std::size_t heaviest_class(const Tally& tally);

/// Over a learner's leaves of scores: the narrowest lead of the first class over the second, and
/// the widest over the last.
struct Leads {
  double narrowest, widest;
};
Leads leads_of(Fitted& learner);

std::unique_ptr<Rule> make_samme(const Examples&, const Options&, Threads&);
std::unique_ptr<Rule> make_confidence_rated(const Examples&, const Options&,
                                            std::size_t distinct_rows, Threads&);
std::unique_ptr<Rule> make_logit(const Examples&, const Options&, Threads&);
std::unique_ptr<Rule> make_r2(const Examples&, const Options&, Threads&);
std::unique_ptr<Rule> make_rule(Algorithm, const Examples&, const Options&,
                                std::size_t distinct_rows, Threads&);

}  // namespace adaboost_cpp
