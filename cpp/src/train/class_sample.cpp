#include "train/class_sample.hpp"

#include <algorithm>
#include <numeric>

#include "model/scores.hpp"

namespace adaboost_cpp {
namespace {

// With two classes, this tells a mean probability to within about 3%.
constexpr std::size_t most_rows_per_class = 4096;
constexpr std::size_t runs_per_class = 32;
constexpr Row not_sampled = ~Row{0};

}  // namespace

ClassSample::ClassSample(const Examples& examples, const History& kind)
    : kind_(kind), table_rows_(examples.size()), offsets_(kind.outputs()) {
  const std::size_t classes = examples.classes.size();
  const std::size_t run_length = ceil_div(most_rows_per_class / runs_per_class, classes - 1);
  weights_.reserve(std::min(table_rows_, classes * runs_per_class * run_length));
  const auto take = [&](std::size_t begin, std::size_t count) {
    const RowRange rows{static_cast<Row>(begin), static_cast<Row>(begin + count)};
    runs_.push_back({rows, static_cast<Row>(size())});
    weights_.resize(size() + count, 1);
    if (!examples.weights.empty())
      std::copy_n(examples.weights.data() + begin, count, weights_.data() + runs_.back().first);
  };
  for (std::size_t k = 0; k < classes; ++k) {
    const std::size_t begin = examples.class_start[k], count = examples.class_start[k + 1] - begin;
    if (count <= runs_per_class * run_length) {
      take(begin, count);
    } else {
      const std::size_t skipped = count - runs_per_class * run_length;
      for (std::size_t run = 0; run < runs_per_class; ++run)
        take(begin + run * run_length + skipped * (2 * run + 1) / (2 * runs_per_class), run_length);
      const std::span own = std::span(weights_).subspan(class_start_.back());
      const double scale = examples.class_weight(k) / std::accumulate(own.begin(), own.end(), 0.0);
      for (double& weight : own) weight *= scale;
    }
    class_start_.push_back(size());
  }
  scores_.resize(size() * kind.outputs());
  // Listing rows may write a vector's worth past the last one.
  found_.reserve(size() + 64);
}

void ClassSample::read_scores(std::size_t output, std::size_t begin, std::size_t count,
                              double* out) const {
  const double* scores = scores_.data() + output * size() + begin;
  const double offset = offsets_[output];
  for (std::size_t i = 0; i < count; ++i) out[i] = scores[i] + offset;
}

// A search for every run in every leaf would cost more than a pass over a large tree's rows.
std::span<const Row> ClassSample::sampled_rows(Fitted& learner, const Leaf& leaf) {
  Row* found = found_.data();
  if (learner.leaves.size() <= 2) {
    for (const Run& run : runs_) {
      const std::size_t count = learner.rows.copy(leaf.node, run.rows, found);
      const Row shift = run.rows.begin - run.first;
      for (std::size_t i = 0; shift && i < count; ++i) found[i] -= shift;
      found += count;
    }
    return {found_.data(), found};
  }
  if (size() == table_rows_) return learner.rows.rows(leaf.node);
  if (numbers_.empty()) {
    numbers_.resize(table_rows_, not_sampled);
    for (const Run& run : runs_)
      std::iota(numbers_.data() + run.rows.begin, numbers_.data() + run.rows.end, run.first);
  }
  for (const Row row : learner.rows.rows(leaf.node)) {
    *found = numbers_[row];
    found += *found != not_sampled;
  }
  return {found_.data(), found};
}

double ClassSample::add_round(Fitted& learner, double alpha, const double* gradient,
                              const double* column_sums) {
  const std::size_t outputs = offsets_.size();
  double *shared = leaf_scores_.reserve(2 * outputs), *own = shared + outputs;
  const auto write_scores = [&](const Leaf& leaf, double* out) {
    const auto node = static_cast<std::int32_t>(leaf.node);
    std::fill_n(out, outputs, 0);
    add_leaves(kind_, learner.values.data(), &node, 1, alpha, out);
  };
  const Leaf& fullest = *std::ranges::max_element(
      learner.leaves, {}, [&](const Leaf& leaf) { return learner.rows.size(leaf.node); });
  write_scores(fullest, shared);
  double product = 0;
  for (std::size_t k = 0; k < outputs; ++k) {
    offsets_[k] += shared[k];
    product += shared[k] * column_sums[k];
  }
  for (const Leaf& leaf : learner.leaves) {
    write_scores(leaf, own);
    if (std::equal(own, own + outputs, shared)) continue;
    const std::span<const Row> rows = sampled_rows(learner, leaf);
    for (std::size_t k = 0; k < outputs; ++k) {
      const double change = own[k] - shared[k];
      if (change == 0) continue;
      double* scores = scores_.data() + k * size();
      const double* slopes = gradient + k * size();
      double sum = 0;
      for (const Row row : rows) {
        scores[row] += change;
        sum += slopes[row];
      }
      product += change * sum;
    }
  }
  return product;
}

}  // namespace adaboost_cpp
