#include "adaboost_cpp/model.hpp"

#include <algorithm>
#include <numeric>

#include "model/encodings.hpp"
#include "model/validate.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

void History::keep(std::size_t count) {
  each_round_array(*this, [count](const char*, std::vector<double>& array) {
    array.resize(std::min(count, array.size()));
  });
}

void Trees::keep(std::size_t trees, std::size_t value_width) {
  if (trees >= count()) return;
  const auto cut = [](std::vector<std::int32_t>& start, std::size_t ranges) {
    start.resize(ranges + 1);
    return static_cast<std::size_t>(start.back());
  };
  const auto shorten = [](std::size_t size, auto&... arrays) {
    (arrays.resize(std::min(size, arrays.size())), ...);
  };
  const std::size_t nodes = cut(tree_start, trees);
  shorten(nodes, feature, threshold, missing_left, left, right, encoding, gain, weight, rows, cover,
          deviation);
  shorten(nodes * value_width, value);
  shorten(cut(category_start, nodes), categories);
  shorten(cut(class_start, nodes), class_index, class_share);
}

Model::Model(std::size_t n_features, History history, Trees trees)
    : n_features_(n_features),
      history_(std::make_shared<const History>(std::move(history))),
      trees_(std::make_shared<const Trees>(std::move(trees))) {
  validate(n_features_, *history_, *trees_);
}

Model Model::truncate(std::size_t rounds) const {
  require(rounds >= 1 && rounds <= history_->rounds(), "The number of rounds must be from 1 to ",
          history_->rounds(), ", but it is ", rounds, ".");
  if (rounds == history_->rounds()) return *this;
  History history = *history_;
  Trees trees = *trees_;
  history.keep(rounds);
  history.stop_reason = StopReason::truncated;
  trees.keep(rounds * history.trees_per_round(), history.value_width());
  drop_unused_category_tables(trees);
  return {n_features_, std::move(history), std::move(trees)};
}

// Votes are weighed as scikit-learn does. Where trees add up scores, a split counts by its gain.
// AdaBoost's gains are parts of the training loss that was left before their round.
std::vector<double> Model::feature_importances() const {
  std::vector<double> importances(n_features_);
  const std::vector<double>& gain = trees_->gain;
  const bool by_gain = !history_->has_votes() && history_->form.aggregation == Aggregation::sum;
  double loss = 1;
  for (std::size_t tree = 0; tree < trees_->count(); ++tree) {
    const std::int32_t begin = trees_->tree_start[tree];
    const std::int32_t end = trees_->tree_start[tree + 1];
    const std::size_t round = tree / history_->trees_per_round();
    const double total = std::accumulate(gain.begin() + begin, gain.begin() + end, 0.0);
    for (std::int32_t node = begin; node < end && total > 0; ++node)
      if (trees_->feature[node] >= 0)
        importances[trees_->feature[node]] +=
            history_->alpha[round] * (by_gain ? gain[node] * loss : gain[node] / total);
    if (history_->form.leaf == LeafKind::vector)
      loss = std::min(loss * history_->normalizer[round], 1.0);
  }
  const double total = std::accumulate(importances.begin(), importances.end(), 0.0);
  for (double& importance : importances) importance = total > 0 ? importance / total : 0;
  return importances;
}

}  // namespace adaboost_cpp
