// What is minimised: all that tells one boosting algorithm from another.
#pragma once

#include <memory>
#include <optional>

#include "adaboost_cpp/model.hpp"
#include "objective/fitted.hpp"
#include "tree/statistics/row_statistics.hpp"
#include "tree/tree_options.hpp"

namespace adaboost_cpp {

/// An error this close to that of guessing is no better than it.
inline constexpr double chance_tolerance = 1e-10;
/// A round multiplies no weight by more than e to this power, or by less than its inverse.
inline constexpr double largest_exponent = 115;

struct Verdict {
  double alpha = 0;  ///< 0 drops the learner.
  std::optional<StopReason> stop{};
};

class Objective {
 public:
  virtual ~Objective() = default;

  /// What the next tree is grown on.
  virtual RowStatistics& statistics() = 0;
  /// The same for the tree of one output.
  virtual RowStatistics& statistics_for(const Fitted&) { return statistics(); }
  /// Sets what depends on the statistics, and puts the limits on gains into their unit.
  virtual void configure(TreeOptions& options) const = 0;
  /// Called before a round's trees are grown.
  virtual void start_round() {}
  /// Null, or where the leaf of each row in that output's tree is wanted.
  virtual Row* leaves_of_rows(std::size_t /*output*/) { return nullptr; }
  /// Readies leaves whose rows are not those that their tree was grown on.
  virtual void measure_leaves(Fitted&) {}

  /// Gives the leaves of a tree their values, from `statistics()` or from a sample of them.
  virtual void label(Fitted& learner, const RowStatistics& seen) = 0;
  /// Sees each tree once its values are final.
  virtual void accept(const Fitted&) {}

  virtual double weighted_error(Fitted& learner) = 0;
  virtual Verdict learner_weight(Fitted& learner, double error) = 0;
  /// Returns the normalizer: the factor by which the training loss changed.
  virtual double reweight(Fitted& learner, double alpha) = 0;

  /// Adds the round's figures to the history.
  virtual void record(double error, double normalizer, History& history) {
    history.error.push_back(error);
    history.normalizer.push_back(normalizer);
  }

 protected:
  Objective(const Examples& examples, const Options& options, Threads& threads)
      : examples_(examples), options_(options), threads_(threads) {}

  /// The caller's weights; with balanced sampling, scaled so that the classes weigh the same.
  void write_initial_weights(std::span<double> out) const;

  /// The verdict on a learner that makes no error. A first one decides alone, by `lead` times its
  /// weight. A later one gets the weight `alpha`, so that the earlier ones still vote.
  Verdict perfect(double alpha, double lead = 1) const {
    return {rounds_ == 0 ? 0.5 / lead : alpha, StopReason::perfect_learner};
  }
  static constexpr Verdict useless{0, StopReason::no_better_than_chance};

  const Examples& examples_;
  const Options& options_;
  Threads& threads_;
  std::size_t rounds_ = 0;  ///< How often `reweight` has been called.
};

/// Over a learner's leaves of scores: the narrowest lead of the first class over the second, and
/// the widest over the last.
struct Leads {
  double narrowest, widest;
};
Leads leads_of(Fitted& learner);

std::unique_ptr<Objective> make_samme(const Examples&, const Options&, std::size_t distinct_rows,
                                      Threads&);
std::unique_ptr<Objective> make_confidence_rated(const Examples&, const Options&,
                                                 std::size_t distinct_rows, Threads&);
std::unique_ptr<Objective> make_logit(const Examples&, const Options&, Threads&);
std::unique_ptr<Objective> make_r2(const Examples&, const Options&, Threads&);
std::unique_ptr<Objective> make_objective(Algorithm, const Examples&, const Options&,
                                          std::size_t distinct_rows, Threads&);

}  // namespace adaboost_cpp
