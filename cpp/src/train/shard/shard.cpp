#include "train/shard/shard.hpp"

#include "runtime/require.hpp"
#include "train/boosting.hpp"
#include "train/checks.hpp"
#include "train/shard/shared_bins.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {
namespace {

Options checked_for_shards(Options options) {
  check_options(options, {});
  const Algorithm algorithm = options.algorithm;
  require(
      (algorithm == Algorithm::samme || algorithm == Algorithm::real ||
       algorithm == Algorithm::gentle) &&
          options.splitter == Splitter::hist && !draws_rows(options) && options.max_features == 0 &&
          !options.stop_at_zero_error,
      "Shards can fit samme, real and gentle with the hist splitter, on all rows and features.");
  return options;
}

Matrix shape_of(std::size_t rows, std::size_t columns) {
  return Matrix::strided(static_cast<const float*>(nullptr), rows, columns, 0, 0);
}

Matrix joint_shape(std::span<const Matrix> pieces, const Options& options) {
  require(!pieces.empty(), "A shard needs some rows.");
  std::size_t rows = 0;
  for (const Matrix& piece : pieces) {
    check_features(piece, options);
    require(piece.layout == Matrix::Layout::dense && piece.columns == pieces[0].columns,
            "The pieces of a shard must be dense, and have the same features.");
    rows += piece.rows;
  }
  require(rows <= max_rows, "X has at least ", rows, " rows; the limit is ", max_rows, ".");
  return shape_of(rows, pieces[0].columns);
}

}  // namespace

Shard::Shard(std::span<const Matrix> pieces, std::span<const std::int64_t> piece_order,
             const std::int32_t* labels, const double* weights, std::size_t classes,
             Options options, Reducer reducer)
    : options_(checked_for_shards(std::move(options))),
      reducer_(std::move(reducer)),
      threads_(options_.n_jobs),
      original_{joint_shape(pieces, options_), labels, nullptr, weights},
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

Model Shard::train(DistinctRows distinct, const std::optional<Model>& earlier,
                   const std::function<void()>& on_round) {
  distinct.observations = observations_;
  Extras extras;
  if (earlier) check_same_features(*earlier, original_.features);
  if (earlier) extras.warm_start = encoder_.to_learner(*earlier);
  extras.on_round = [&](const History&) { on_round(); };
  return encoder_.from_learner(
      boost_binned({shape_}, binned_, encoder_.options(), extras, distinct, threads_));
}

}  // namespace adaboost_cpp
