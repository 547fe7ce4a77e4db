// The members of GradientBoosting that give a tree's leaves their values.
#include <numeric>

#include "objective/gradient_boosting.hpp"
#include "runtime/strips.hpp"

namespace adaboost_cpp {
namespace {

// By node: the negative gradient, then the hessian.
struct LeafSums {
  std::vector<double> sums;
  void operator+=(const LeafSums& other) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += other.sums[k];
  }
};

using Pair = double __attribute__((vector_size(2 * sizeof(double))));

// Neighbouring rows often share a leaf. They add to different sums, so that none waits for another.
template <class PairOf>
LeafSums add_by_leaf(Rows rows, const Row* leaf_of, std::size_t nodes, PairOf pair_of) {
  constexpr std::size_t ways = 4;
  Buffer<Pair> storage(ways * nodes);
  Pair* __restrict sums = storage.data();
  std::fill_n(sums, ways * nodes, Pair{});
  const auto add = [&](auto row_at) {
    std::size_t i = 0;
    for (; i + ways <= rows.size(); i += ways)
      for (std::size_t way = 0; way < ways; ++way)
        sums[leaf_of[row_at(i + way)] * ways + way] += pair_of(row_at(i + way));
    for (; i < rows.size(); ++i) sums[leaf_of[row_at(i)] * ways] += pair_of(row_at(i));
  };
  if (are_consecutive(rows))
    add([first = std::size_t{rows[0]}](std::size_t i) { return first + i; });
  else
    add([rows](std::size_t i) { return std::size_t{rows[i]}; });

  LeafSums total{std::vector<double>(2 * nodes)};
  for (std::size_t k = 0; k < ways * nodes; ++k)
    for (std::size_t half = 0; half < 2; ++half) total.sums[k / ways * 2 + half] += sums[k][half];
  return total;
}

}  // namespace

void GradientBoosting::take_newton_steps(Fitted& tree, Rows rows) const {
  const std::size_t nodes = tree.values.size(), first = tree.output * size_;
  const double* residuals = residuals_.data() + first;
  const double* curvatures = loss_->has_curvature() ? curvatures_.data() + first : nullptr;
  const auto add_up = [&, leaf_of = tree.leaf_of](auto weight_of, auto hessian_of) {
    return sum_strips(rows.size(), std::max<std::size_t>(8192, 64 * nodes), 1, tree.threads,
                      [&](std::size_t begin, std::size_t end, std::size_t) {
                        return add_by_leaf(
                            rows.subspan(begin, end - begin), leaf_of, nodes, [&](std::size_t row) {
                              return Pair{weight_of(row) * residuals[row], hessian_of(row)};
                            });
                      });
  };
  const auto weight = [own = weights_.data()](std::size_t row) { return own[row]; };
  const auto curvature = [=](std::size_t row) { return curvatures[row]; };
  LeafSums total =
      uses_hessians() ? add_up(curvature, curvature)
      : curvatures ? add_up(weight, [=](std::size_t row) { return weight(row) * curvature(row); })
                   : add_up(weight, weight);
  examples_.reducer.add(total.sums);
  examples_.reducer.exchange();

  const double l2 = options_.l2_regularization / examples_.weight_unit / scale_.curvature_unit();
  // Newton trees seek out the rows of a rare class that the model is wrongly sure of. Their step is
  // near 1 / probability where its logarithm would do, and the next round's would be larger still.
  const double limit = newton_ && !examples_.classes.empty() ? 10 : 1e90;
  for (const Leaf& leaf : tree.leaves) {
    const double gradient = total.sums[2 * leaf.node], hessian = total.sums[2 * leaf.node + 1] + l2;
    const double step = hessian > 1e-150 ? loss_->safe_step(gradient / hessian) : 0;
    tree.values[leaf.node] = std::clamp(step, -limit, limit);
  }
}

void GradientBoosting::search_lines(Fitted& tree, Rows rows) {
  std::vector<std::size_t> start(tree.values.size() + 2);
  for (const Row row : rows) ++start[tree.leaf_of[row] + 2];
  std::partial_sum(start.begin(), start.end(), start.begin());
  errors_.resize(size_);
  for (const Row row : rows) errors_[start[tree.leaf_of[row] + 1]++] = error_of(row);
  tree.threads->run(tree.leaves.size(), rows.size() * 8, [&](std::size_t k, std::size_t) {
    const std::size_t node = tree.leaves[k].node;
    tree.values[node] = line_search_->best_constant(
        std::span(errors_).subspan(start[node], start[node + 1] - start[node]));
  });
}

}  // namespace adaboost_cpp
