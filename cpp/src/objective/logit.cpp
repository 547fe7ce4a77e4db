// LogitBoost (Friedman, Hastie and Tibshirani 2000): Newton steps on the log loss. With many
// classes, one tree a round serves them all, with a value per class in each leaf.
#include <algorithm>
#include <numeric>
#include <utility>

#include "objective/objective.hpp"
#include "runtime/strips.hpp"
#include "simd/vectorized.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {
namespace {

// The paper's limit on the working response z. A row at the limit gets more weight instead, so
// that w z is still the gradient.
constexpr double response_limit = 4;
constexpr std::size_t strip = 512;

std::size_t columns_for(const Examples& examples) {
  return examples.classes.size() == 2 ? 1 : examples.classes.size();
}

class Logit final : public Objective {
 public:
  Logit(const Examples& examples, const Options& options, Threads& threads)
      : Objective(examples, options, threads),
        columns_(columns_for(examples)),
        pairs_(examples,
               {.outputs = columns_,
                .counted = options.min_samples_leaf > 1,
                .bounded = options.splitter == Splitter::exact,
                .resolution = 1e-9},
               threads),
        initial_weights_(examples.size()),
        scores_(examples.size() * columns_) {
    write_initial_weights(initial_weights_);
    loss_ = linearize();
  }

  RowStatistics& statistics() override { return pairs_; }

  void configure(TreeOptions& options) const override {
    options.channels = Channels::gradients;
    options.problems = columns_;
  }

  // Scores are half log odds, so a step is half the weighted mean of z.
  void label(Fitted& learner, const RowStatistics& statistics) override {
    const auto& seen = static_cast<const GradientPairs&>(statistics);
    for (const Leaf& leaf : learner.leaves) {
      const std::span<double> value = learner.value(leaf);
      for (std::size_t k = 0; k < columns_; ++k) {
        const double mean = seen.mean(k, learner.rows.rows(leaf.node));
        value[k] = std::abs(mean) < 1e-13 ? 0 : mean / 2;
      }
      if (columns_ == 1) continue;
      const auto classes = static_cast<double>(columns_);
      const double mean = std::accumulate(value.begin(), value.end(), 0.0) / classes;
      for (double& step : value) step = (step - mean) * (classes - 1) / classes;
    }
  }

  // The weight of the rows and classes whose score moves the wrong way.
  double weighted_error(Fitted& learner) override {
    double error = 0;
    bool any = false;
    for (const Leaf& leaf : learner.leaves) {
      const Rows rows = learner.rows.rows(leaf.node);
      for (std::size_t k = 0; k < columns_; ++k) {
        const Row* start = examples_.class_start.data() + (columns_ == 1 ? 1 : k);
        const auto add = [&](RowRange range) {
          const Rows wrong = within(rows, range);
          any |= !wrong.empty();
          error += pairs_.hessian(k, wrong);
        };
        if (learner.value(leaf)[k] > 0) {
          add({0, start[0]});
          add({start[1], examples_.class_start.back()});
        } else {
          add({start[0], start[1]});
        }
      }
    }
    double total = 0;
    for (std::size_t k = 0; k < columns_; ++k) total += pairs_.hessian(k, examples_.all());
    return any ? std::max(error / total, 1e-300) : 0;
  }

  Verdict learner_weight(Fitted& learner, double error) override {
    const Leads leads = leads_of(learner);
    if (error == 0 && leads.narrowest > 1e-6)
      return perfect(options_.learning_rate, leads.narrowest);
    return leads.widest > chance_tolerance ? Verdict{options_.learning_rate} : useless;
  }

  double reweight(Fitted& learner, double alpha) override {
    ++rounds_;
    for (const Leaf& leaf : learner.leaves)
      for (std::size_t k = 0; k < columns_; ++k) {
        double* scores = scores_.data() + k * examples_.size();
        const double step = alpha * learner.value(leaf)[k];
        for (const Row row : learner.rows.rows(leaf.node)) scores[row] += step;
      }
    const double before = std::exchange(loss_, linearize());
    return loss_ / before;
  }

 private:
  // Sets the weights and responses from the scores, and returns the log loss.
  double linearize() {
    const double loss =
        sum_strips(examples_.size(), strip, columns_ * 6, &threads_,
                   [&](std::size_t begin, std::size_t end, std::size_t) {
                     return vectorized([&] { return linearize_rows(begin, end - begin); });
                   });
    return std::max(loss, 1e-300);
  }

  double linearize_rows(std::size_t begin, std::size_t count) {
    const auto scores = [&](std::size_t k) {
      return scores_.data() + k * examples_.size() + begin;
    };
    const std::uint16_t* labels = examples_.label.data() + begin;
    const double* first = initial_weights_.data() + begin;
    // Softmax, as odds against the row's own class; their sum is (1 - p) / p for that class.
    double own[strip];
    double others[strip];
    for (std::size_t i = 0; i < count; ++i) own[i] = columns_ == 1 ? 0 : scores(labels[i])[i];
    std::fill_n(others, count, 0);
    for (std::size_t k = 0; k < columns_; ++k) {
      double* odds = pairs_.hessians(k).data() + begin;
      const double* score = scores(k);
      for (std::size_t i = 0; i < count; ++i) {
        const double lead = columns_ == 1 ? score[i] * (1 - 2 * labels[i]) : score[i] - own[i];
        odds[i] = std::min(2 * lead, 300.0);
      }
      kernels().exp(odds, count);
      for (std::size_t i = 0; i < count; ++i)
        others[i] += columns_ == 1 || labels[i] != k ? odds[i] : 0;
    }
    for (std::size_t k = 0; k < columns_; ++k) {
      double* weight = pairs_.hessians(k).data() + begin;
      double* response = pairs_.responses(k).data() + begin;
      const std::size_t label = columns_ == 1 ? 1 : k;
      for (std::size_t i = 0; i < count; ++i) {
        // With d = |y - p|: w = d (1 - d), and z = ±1 / (1 - d).
        const double distance = (labels[i] == label ? others[i] : weight[i]) / (1 + others[i]);
        const double closeness = std::max(1 - distance, 1 / response_limit);
        weight[i] = std::max(first[i] * distance * closeness, least_weight);
        response[i] = (labels[i] == label ? 1 : -1) / closeness;
      }
    }
    for (std::size_t i = 0; i < count; ++i) own[i] = 1 + others[i];
    kernels().log(own, count);
    double loss = 0;
    for (std::size_t i = 0; i < count; ++i)
      loss += first[i] * (others[i] < 1e-8 ? others[i] : own[i]);
    return loss;
  }

  std::size_t columns_;
  GradientPairs pairs_;
  std::vector<double> initial_weights_;
  std::vector<double> scores_;  ///< Column after column.
  double loss_ = 0;
};

}  // namespace

std::unique_ptr<Objective> make_logit(const Examples& examples, const Options& options,
                                      Threads& threads) {
  return std::make_unique<Logit>(examples, options, threads);
}

}  // namespace adaboost_cpp
