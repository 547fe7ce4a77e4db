// A weak learner of the caller's own. Rows with the same prediction form a leaf.
#pragma once

#include <vector>

#include "adaboost_cpp/train.hpp"
#include "objective/objective.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {

class ForeignLearner final : public Learner {
 public:
  ForeignLearner(const FitLearner& fit, std::size_t rows, std::size_t validation_rows,
                 const Examples& examples, const Options& options, Objective& objective,
                 Threads& threads)
      : fit_(fit),
        rows_(rows),
        validation_rows_(validation_rows),
        examples_(examples),
        options_(options),
        objective_(objective),
        sampler_(examples, options, threads) {}

  Fitted& fit(std::size_t round, std::size_t attempt) override;
  void keep() override {}

  /// The last learner's class for each validation row.
  const std::vector<double>& validation() const { return predictions_.validation; }

 private:
  void check(const std::vector<double>& predictions, std::size_t rows) const;

  const FitLearner& fit_;
  std::size_t rows_, validation_rows_;
  const Examples& examples_;
  const Options& options_;
  Objective& objective_;
  Sampler sampler_;
  Predictions predictions_;
  Fitted fitted_;
};

}  // namespace adaboost_cpp
