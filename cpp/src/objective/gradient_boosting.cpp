#include "objective/gradient_boosting.hpp"

#include "objective/base_score.hpp"
#include "runtime/ordered_sum.hpp"
#include "runtime/require.hpp"
#include "runtime/strips.hpp"
#include "simd/vectorized.hpp"

namespace adaboost_cpp {
namespace {

// A row that the model is sure of, rightly or not, still has a finite working response.
constexpr double least_curvature = 1e-16;

// Weights of 0 and 1 only leave rows out. As in scikit-learn, weights that are all 1 are weights.
bool is_unweighted(const Dataset& data) {
  if (!data.weights) return true;
  const std::span weights(data.weights, data.features.rows);
  const auto dropped = std::ranges::count(weights, 0.0);
  return dropped > 0 && dropped + std::ranges::count(weights, 1.0) == std::ssize(weights);
}

}  // namespace

std::string loss_name(const Options& options, const Dataset& data) {
  if (!options.gradient_loss.empty()) return options.gradient_loss;
  return data.labels ? "log_loss" : "squared_error";
}

GradientBoosting::GradientBoosting(const Dataset& data, const Examples& examples,
                                   const Options& options, double observations,
                                   const History& earlier, History& history, Threads& threads)
    : Objective(examples, options, threads),
      loss_(make_loss(loss_name(options, data), options)),
      line_search_(dynamic_cast<QuantileBased*>(loss_.get())),
      scale_(*loss_, examples.target_exponent),
      size_(examples.size()),
      outputs_(history.outputs()),
      newton_(options.criterion == Criterion::newton),
      scores_(size_ * outputs_),
      residuals_(size_ * outputs_),
      curvatures_(loss_->has_curvature() ? size_ * outputs_ : 0),
      leaves_(size_ * outputs_),
      steps_(outputs_),
      pairs_(threads.count()) {
  const std::size_t classes = examples.classes.size();
  history.loss = loss_name(options, data);
  history.form.task = classes ? Task::classification : Task::regression;
  history.form.link = loss_->link();
  require(classes != 1, "y has 1 class, and gradient boosting needs at least 2.");
  require(!classes || !loss_->objection_to(static_cast<double>(classes - 1)), "loss='",
          history.loss, "' is only suitable for a binary classification problem, but y has ",
          classes, " classes. Use loss='log_loss'.");
  require(earlier.rounds() == 0 || earlier.form == history.form,
          "warm_start needs a loss with the same link as the earlier fit had.");
  for (std::size_t row = 0; row < examples.targets.size(); ++row)
    check_target(*loss_, history.loss, "y",
                 std::ldexp(examples.targets[row], examples.target_exponent), examples.source[row]);

  if (!uses_hessians() || !examples.weights.empty()) {
    weights_.resize(size_);
    write_initial_weights(weights_);
  }
  if (options.sampling == Sampling::none && options.subsample < 1) out_of_bag_.resize(size_);
  start_scores(data, earlier, history);
  choose_settings(observations);
  advance(0);
}

void GradientBoosting::start_scores(const Dataset& data, const History& earlier, History& history) {
  if (data.initial_scores) {
    require(data.initial_outputs == outputs_, "There are ", data.initial_outputs,
            " initial scores for each row, but the model has ", outputs_, " outputs.");
    for (const Row row : examples_.all())
      for (std::size_t k = 0; k < outputs_; ++k) {
        const double score = data.initial_scores[examples_.source[row] * outputs_ + k];
        scores_[k * size_ + row] = scale_.own_score(score);
        require(std::abs(scores_[k * size_ + row]) <= 1e99, "The initial score of row ",
                examples_.source[row], " is ", score, ", which is too far from any target.");
      }
    return;
  }
  if (earlier.rounds() > 0) {
    history.base_score = earlier.base_score;
    history.base_score.resize(outputs_);
  } else {
    for (const double score : base_scores(*loss_, examples_, is_unweighted(data)))
      history.base_score.push_back(scale_.callers_score(score));
  }
  scale_.centre_on(scale_.own_score(history.base_score[0]));
  for (std::size_t k = 0; k < outputs_; ++k)
    std::fill_n(scores_.data() + k * size_, size_, scale_.own_score(history.base_score[k]));
}

void GradientBoosting::choose_settings(double observations) {
  const auto rows = static_cast<double>(size_ + examples_.rows_elsewhere);
  const double mean_weight = examples_.reducer.sum(ordered_sum(examples_.all(), [&](Row row) {
    return examples_.weight_of(row);
  })) / rows;
  const bool classes = !examples_.classes.empty();
  settings_ = {
      .outputs = 1,
      .counted = options_.min_samples_leaf > 1,
      .bounded = options_.splitter == Splitter::exact,
      // scikit-learn's trees take residuals of probabilities this close for equal.
      // A loss that adapts must still see the errors that are tiny beside an outlier's.
      .resolution = classes && !newton_                      ? 3e-8
                    : line_search_ && line_search_->adapts() ? 0
                                                             : 1e-14,
      .l2 = options_.l2_regularization / examples_.weight_unit /
            (newton_ ? scale_.curvature_unit() : 1),
      // A leaf of rows that are all but certain would take a step without bound.
      .min_hessian = classes && newton_ ? 1e-3 * mean_weight * rows / observations : 0,
      .equal_hessians = !uses_hessians() && examples_.weights.empty(),
      // On a small table, only Newton trees trade the last digits for speed, and the others stay
      // scikit-learn's.
      .packed = options_.splitter == Splitter::hist && observations >= (newton_ ? 1000 : 30'000),
      .constrained = !options_.monotonic_cst.empty(),
      .repeats = observations > rows,
      .borrowed = true};
}

void GradientBoosting::configure(TreeOptions& options) const {
  options.channels = Channels::gradients;
  options.problems = 1;
  options.needs_gain = newton_;
  options.penalized = settings_.l2 > 0;
  const double unit = uses_hessians() ? 1 : scale_.residual_unit();
  options.divide_gains(unit * unit);
}

RowStatistics& GradientBoosting::statistics_for(const Fitted& tree) {
  std::unique_ptr<GradientPairs>& pairs = pairs_[tree.worker];
  if (!pairs)
    pairs = std::make_unique<GradientPairs>(examples_, settings_,
                                            tree.threads ? *tree.threads : threads_);
  const std::size_t first = tree.output * size_;
  pairs->borrow(uses_hessians() ? curvatures_.data() + first : weights_.data(),
                residuals_.data() + first, tree.output);
  return *pairs;
}

void GradientBoosting::start_round() {
  std::ranges::fill(out_of_bag_, 0);
  if (!line_search_ || !line_search_->adapts()) return;
  errors_.resize(size_);
  for (std::size_t row = 0; row < size_; ++row) errors_[row] = error_of(row);
  line_search_->adapt(errors_);
  advance(0);
}

void GradientBoosting::label(Fitted& tree, const RowStatistics& seen) {
  const Rows rows = options_.sampling == Sampling::gradient ? examples_.all() : seen.rows();
  line_search_ ? search_lines(tree, rows) : take_newton_steps(tree, rows);
  for (double& value : tree.values) value *= scale_.step_unit();
  // Gains then compare across trees: they are drops in the sum of squares.
  tree.gain_unit = static_cast<const GradientPairs&>(seen).root_hessian();
  if (tree.output > 0 || out_of_bag_.empty()) return;
  std::ranges::fill(out_of_bag_, 1);
  for (const Row row : rows) out_of_bag_[row] = 0;
}

void GradientBoosting::accept(const Fitted& tree) {
  steps_[tree.output] = tree.values;
  for (double& step : steps_[tree.output]) step /= scale_.step_unit();
}

double GradientBoosting::reweight(Fitted&, double alpha) {
  ++rounds_;
  // Before the first round, and after a replayed one, no row was out of the bag.
  if (!out_of_bag_.empty() && losses_.sums[3] == 0) last_oob_loss_ = advance(0).mean(1);
  if (on_step_) on_step_(alpha);
  losses_ = advance(alpha);
  require(losses_.mean(0) * scale_.loss_unit() < 1e300, "The loss overflowed in round ", rounds_,
          ": with a learning_rate of ", alpha, ", the steps overshoot more and more.");
  return 1;
}

void GradientBoosting::record(double, double, History& history) {
  history.train_loss.push_back(losses_.mean(0) * scale_.loss_unit());
  if (out_of_bag_.empty()) return;
  const bool measured = !history.oob_loss.empty() && history.oob_loss.back() > 0;
  const double before = measured ? history.oob_loss.back() : last_oob_loss_ * scale_.loss_unit();
  last_oob_loss_ = losses_.mean(1);
  history.oob_loss.push_back(last_oob_loss_ * scale_.loss_unit());
  history.oob_improvement.push_back(before - history.oob_loss.back());
}

void GradientBoosting::LossSums::operator+=(const LossSums& other) {
  for (std::size_t k = 0; k < std::size(sums); ++k) sums[k] += other.sums[k];
}

GradientBoosting::LossSums GradientBoosting::advance(double alpha) {
  const std::size_t cost = outputs_ * (loss_->has_curvature() ? 4 : 1);
  LossSums total =
      sum_strips(size_, LossRows::most_rows, cost, &threads_,
                 [&](std::size_t begin, std::size_t end, std::size_t) {
                   return vectorized([&] { return advance_rows(begin, end - begin, alpha); });
                 });
  examples_.reducer.add(total.sums);
  if (examples_.reducer.distributed()) static_cast<GradientPairs&>(statistics()).queue_root();
  examples_.reducer.exchange();
  return total;
}

GradientBoosting::LossSums GradientBoosting::advance_rows(std::size_t begin, std::size_t count,
                                                          double alpha) {
  const bool curved = loss_->has_curvature(), weighted = !examples_.weights.empty();
  for (std::size_t k = 0; alpha != 0 && k < outputs_; ++k) {
    double* __restrict scores = scores_.data() + k * size_ + begin;
    const Row* leaves = leaves_.data() + k * size_ + begin;
    const double* steps = steps_[k].data();
    const double* residuals = residuals_.data() + k * size_ + begin;
    const double* curvatures = curvatures_.data() + (curved ? k * size_ + begin : 0);
    const std::size_t ahead = std::min(count, size_ - begin - count);
    for (std::size_t line = 0; line < count; line += 8) {
      // Memory then works while the loss is computed, and not between its loops.
      if (line < ahead) {
        __builtin_prefetch(scores + count + line, 1, 2);
        __builtin_prefetch(leaves + count + line, 0, 2);
        __builtin_prefetch(residuals + count + line, 1, 2);
        if (curved) __builtin_prefetch(curvatures + count + line, 1, 2);
      }
      for (std::size_t i = line; i < std::min(count, line + 8); ++i)
        scores[i] += alpha * steps[leaves[i]];
    }
  }
  double targets[LossRows::most_rows], losses[LossRows::most_rows];
  if (examples_.targets.empty())
    std::copy_n(examples_.label.data() + begin, count, targets);
  else
    for (std::size_t i = 0; i < count; ++i)
      targets[i] = examples_.targets[begin + i] - scale_.centre();
  loss_->evaluate({count, outputs_, size_, targets, scores_.data() + begin,
                   residuals_.data() + begin, curved ? curvatures_.data() + begin : nullptr, losses,
                   !weighted && out_of_bag_.empty()});

  const double* weights = weighted ? weights_.data() + begin : nullptr;
  for (std::size_t k = 0; uses_hessians() && k < outputs_; ++k) {
    double* __restrict residuals = residuals_.data() + k * size_ + begin;
    double* __restrict curvatures = curvatures_.data() + k * size_ + begin;
    for (std::size_t i = 0; i < count; ++i) {
      curvatures[i] = std::max(curvatures[i], least_curvature);
      residuals[i] /= curvatures[i];
    }
    for (std::size_t i = 0; weighted && i < count; ++i) curvatures[i] *= weights[i];
  }

  LossSums own;
  for (std::size_t i = 0; weighted && i < count; ++i) losses[i] *= weights[i];
  if (out_of_bag_.empty()) {
    own.sums[0] = ordered_sum(std::span<const double>(losses, count), std::identity());
    own.sums[1] = weighted ? ordered_sum(std::span(weights, count), std::identity())
                           : static_cast<double>(count);
    return own;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const double out = out_of_bag_[begin + i], weight = weighted ? weights[i] : 1;
    own += {{losses[i] * (1 - out), weight * (1 - out), losses[i] * out, weight * out}};
  }
  return own;
}

}  // namespace adaboost_cpp
