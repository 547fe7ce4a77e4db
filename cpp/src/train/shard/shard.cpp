#include "train/shard/shard.hpp"

#include "objective/gradient_boosting.hpp"
#include "runtime/require.hpp"
#include "train/boosting.hpp"
#include "train/checks.hpp"
#include "train/shard/shared_bins.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {
namespace {

Options checked_for_shards(Options options, const Dataset& rows, std::size_t classes) {
  // The validation rows come later.
  Extras later;
  later.validation.emplace();
  check_options(options, later);
  const Algorithm algorithm = options.algorithm;
  require((algorithm == Algorithm::samme || algorithm == Algorithm::real ||
           algorithm == Algorithm::gentle || algorithm == Algorithm::gradient_boosting) &&
              options.splitter == Splitter::hist && !draws_rows(options) &&
              options.max_features == 0 && !options.stop_at_zero_error && !rows.initial_scores,
          "Shards can fit samme, real, gentle and gradient boosting with the hist splitter, on all "
          "rows and features, and without initial scores.");
  if (algorithm == Algorithm::gradient_boosting) {
    options.gradient_loss = loss_name(options, rows);
    require(describe_loss(options.gradient_loss).distributable, "Shards can fit no loss '",
            options.gradient_loss, "': its leaves need quantiles of their rows.");
  }
  require(fits_targets(options, rows) == (classes == 0),
          "A shard has 0 classes if and only if it is for a regression.");
  return with_depth(std::move(options));
}

Matrix shape_of(std::size_t rows, std::size_t columns) {
  return Matrix::strided(static_cast<const float*>(nullptr), rows, columns, 0, 0);
}

Dataset with_joint_shape(Dataset data, std::span<const Matrix> pieces, const Options& options) {
  require(!pieces.empty(), "A shard needs some rows.");
  std::size_t rows = 0;
  for (const Matrix& piece : pieces) {
    check_features(piece, options);
    require(piece.layout == Matrix::Layout::dense && piece.columns == pieces[0].columns,
            "The pieces of a shard must be dense, and have the same features.");
    rows += piece.rows;
  }
  require(rows <= max_rows, "X has at least ", rows, " rows; the limit is ", max_rows, ".");
  require(rows == data.features.rows, "X, y and the weights differ in their number of rows.");
  data.features = shape_of(rows, pieces[0].columns);
  return data;
}

}  // namespace

Shard::Shard(std::span<const Matrix> pieces, std::span<const std::int64_t> piece_order,
             const Dataset& rows, std::size_t classes, Options options, Reducer reducer)
    : options_(checked_for_shards(std::move(options), rows, classes)),
      reducer_(std::move(reducer)),
      threads_(options_.n_jobs),
      original_(with_joint_shape(rows, pieces, options_)),
      encoder_(original_, pieces, piece_order, options_, reducer_, threads_),
      shape_(shape_of(encoder_.data().features.rows, encoder_.data().features.columns)),
      examples_(encoder_.data(), classes, reducer_),
      observations_(count_observations(original_, reducer_)),
      table_(shape_, examples_),
      binned_(bin_shard(table_,
                        encoder_.encodes() ? std::span(&encoder_.data().features, 1) : pieces,
                        encoder_.options(), threads_)) {
  encoder_.release_features();
}

Model Shard::train(DistinctRows distinct, const Dataset* validation,
                   const std::optional<Model>& earlier, const std::function<void()>& on_round) {
  distinct.observations = observations_;
  Extras extras;
  if (validation) extras.validation = encoder_.encode_held_out(*validation, threads_);
  check_options(options_, extras);
  if (earlier) check_same_features(*earlier, original_.features);
  if (earlier) extras.warm_start = encoder_.to_learner(*earlier);
  extras.on_round = [&](const History&) { on_round(); };
  return encoder_.from_learner(
      boost_binned({shape_}, binned_, encoder_.options(), extras, distinct, threads_));
}

}  // namespace adaboost_cpp
