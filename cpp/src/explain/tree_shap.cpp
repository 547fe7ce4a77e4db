#include "explain/tree_shap.hpp"

#include <algorithm>

namespace adaboost_cpp {

Paths::Paths(const TreeSum& model, const std::vector<std::size_t>& chosen)
    : earlier(model.trees().feature.size()) {
  const Trees& all = model.trees();
  // By feature: the depth of its last split on the current path, or -1.
  std::vector<std::int32_t> latest(std::size_t(std::ranges::max(all.feature) + 1), -1);
  for (const std::size_t index : chosen) {
    const auto root = static_cast<std::size_t>(all.tree_start[index]);
    std::int32_t depth = 0, deepest = 0;
    std::size_t features = 0, most_features = 0;
    // A split is on the stack twice: to be entered, and to be left.
    for (std::vector<std::pair<std::size_t, bool>> stack{{root, true}}; !stack.empty();) {
      const auto [node, entering] = stack.back();
      stack.pop_back();
      if (model.is_leaf(node)) continue;
      std::int32_t& own = latest[all.feature[node]];
      if (!entering) {
        --depth;
        own = earlier[node];
        features -= own < 0;
        continue;
      }
      features += own < 0;
      earlier[node] = own;
      own = depth++;
      deepest = std::max(deepest, depth);
      most_features = std::max(most_features, features);
      stack.insert(stack.end(), {{node, false},
                                 {model.child(root, node, true), true},
                                 {model.child(root, node, false), true}});
    }
    // Two points make a pair, and each is exact for two more degrees.
    const std::size_t pairs = ceil_div(most_features, 4);
    trees.push_back({root, std::size_t(all.tree_start[index + 1]) - root, std::size_t(deepest),
                     &quadratures.try_emplace(pairs, pairs).first->second});
  }
}

void TreeShap::add(const Paths::Tree& tree, std::size_t begin, std::size_t end) {
  // A very deep tree takes fewer rows at a time, which bounds the memory for its path.
  constexpr std::size_t most_pairs = std::size_t{1} << 20;
  quadrature_ = tree.quadrature;
  const std::size_t pairs = quadrature_->point.size();
  const std::size_t step = std::max<std::size_t>(1, most_pairs / (tree.depth * pairs));
  if (levels_.size() < tree.depth) levels_.resize(tree.depth);
  // Loops of a known length unroll; 0 stands for any length.
  constexpr std::array walks{&TreeShap::walk<0>, &TreeShap::walk<1>, &TreeShap::walk<2>,
                             &TreeShap::walk<3>, &TreeShap::walk<4>, &TreeShap::walk<5>,
                             &TreeShap::walk<6>};
  for (begin_ = begin; begin_ < end; begin_ += rows_) {
    rows_ = std::min(step, end - begin_);
    levels_[0].product.assign(rows_ * pairs, Pair{1, 1});
    (this->*walks[pairs < walks.size() ? pairs : 0])(tree.root);
  }
}

template <std::size_t pairs>
void TreeShap::walk(std::size_t root) {
  enter_split(levels_[0], root);
  for (Level* level = levels_.data();;) {
    if (level->branches == 2) {
      if (level == levels_.data()) break;
      for (auto& [output, sum] : level->sums) collect<pairs>(level[-1], output, sum);
      --level;
      continue;
    }
    const bool left = level->branches++ == 0;
    const std::size_t child = model_.child(root, level->node, left);
    enter_branch(*level, root, left);
    if (model_.is_leaf(child)) {
      model_.each_amount(child, [&](std::size_t output, double amount) {
        Plane sum = take_plane();
        multiply<pairs>(*level, amount, sum);
        collect<pairs>(*level, output, sum);
      });
    } else {
      multiply<pairs>(*level, 1, level[1].product);
      enter_split(*++level, child);
    }
  }
  for (auto& [output, sum] : levels_[0].sums) spare_.push_back(std::move(sum));
}

void TreeShap::enter_split(Level& level, std::size_t node) {
  const Trees& trees = model_.trees();
  level.node = node;
  level.branches = 0;
  level.sums.clear();
  const auto feature = static_cast<std::size_t>(trees.feature[node]);
  const SplitTest test(trees, node);
  reader_.with_cells([&, begin = begin_, rows = rows_](auto cell) {
    for (std::size_t i = 0; i < rows; ++i)
      level.goes_left[i] = test.sends_left(cell(begin + i, feature));
  });
}

// A feature that is met again has its factor, and its term in the values, replaced.
void TreeShap::enter_branch(Level& level, std::size_t root, bool left) {
  const std::int32_t depth = paths_.earlier[level.node];
  const Level* earlier = depth < 0 ? nullptr : &levels_[std::size_t(depth)];
  std::array<std::uint8_t, most_rows> standing;
  for (std::size_t i = 0; i < most_rows; ++i)
    standing[i] = level.goes_left[i] == left ? passes : fails;
  if (earlier)
    for (std::size_t i = 0; i < most_rows; ++i)
      standing[i] = earlier->standing[i] == passes ? standing[i] : std::uint8_t{failed};
  level.standing = standing;

  const double share = model_.share(root, level.node, left);
  const double before = earlier ? earlier->share : 1;
  const double after = level.share = before * share;
  const std::size_t pairs = quadrature_->point.size();
  level.ratio.resize(3 * pairs);
  level.slope.resize(3 * pairs);
  for (std::size_t k = 0; k < pairs; ++k) {
    const Pair t = quadrature_->point[k], rest = quadrature_->rest[k],
               weight = quadrature_->weight[k];
    const Pair factor = after * rest + t;
    const Pair undo = earlier ? 1 / (before * rest + t) : Pair{1, 1};
    const Pair undone = weight * (1 - before) * undo;
    level.ratio[failed * pairs + k] = Pair{share, share};
    level.ratio[fails * pairs + k] = after * rest * undo;
    level.ratio[passes * pairs + k] = factor * undo;
    level.slope[failed * pairs + k] = Pair{0, 0};
    level.slope[fails * pairs + k] = -quadrature_->weight_by_rest[k] - undone;
    level.slope[passes * pairs + k] = weight * (1 - after) / factor - undone;
  }
}

template <std::size_t fixed>
void TreeShap::multiply(const Level& level, double amount, Plane& out) const {
  const std::size_t pairs = fixed ? fixed : quadrature_->point.size();
  const std::size_t rows = rows_;
  if (out.size() < rows * pairs) out.resize(rows * pairs);
  const Pair* from = level.product.data();
  const Pair* ratios = level.ratio.data();
  Pair* to = out.data();
  for (std::size_t i = 0; i < rows; ++i, from += pairs, to += pairs) {
    const Pair* ratio = ratios + level.standing[i] * pairs;
    for (std::size_t k = 0; k < pairs; ++k) to[k] = from[k] * ratio[k] * amount;
  }
}

// Credits the split's feature with its part of a branch's sum, and adds that sum to the split's.
template <std::size_t fixed>
void TreeShap::collect(Level& level, std::size_t output, Plane& sum) {
  const std::size_t pairs = fixed ? fixed : quadrature_->point.size();
  const std::size_t rows = rows_;
  const std::size_t row_size = model_.features() * model_.outputs();
  double* out = out_ + begin_ * row_size +
                std::size_t(model_.trees().feature[level.node]) * model_.outputs() + output;
  const Pair* from = sum.data();
  const Pair* slopes = level.slope.data();
  for (std::size_t i = 0; i < rows; ++i) {
    const Pair* slope = slopes + level.standing[i] * pairs;
    Pair integral = from[i * pairs] * slope[0];
    for (std::size_t k = 1; k < pairs; ++k) integral += from[i * pairs + k] * slope[k];
    out[i * row_size] += integral[0] + integral[1];
  }
  const auto own =
      std::ranges::lower_bound(level.sums, output, {}, &std::pair<std::size_t, Plane>::first);
  if (own == level.sums.end() || own->first != output) {
    level.sums.emplace(own, output, std::move(sum));
    return;
  }
  Pair* to = own->second.data();
  for (std::size_t k = 0; k < rows * pairs; ++k) to[k] += from[k];
  spare_.push_back(std::move(sum));
}

TreeShap::Plane TreeShap::take_plane() {
  if (spare_.empty()) return {};
  Plane plane = std::move(spare_.back());
  spare_.pop_back();
  return plane;
}

}  // namespace adaboost_cpp
