#include <type_traits>

#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

struct Parts {
  explicit Parts(const Model& model)
      : n_features(model.n_features()), history(model.history()), trees(model.trees()) {}

  template <class Visit>
  void each_array(Visit visit) {
    History::each_array(history, visit);
    Trees::each_array(trees, visit);
  }
  Model build() const { return {n_features, history, trees}; }

  std::size_t n_features;
  History history;
  Trees trees;
};

template <class T>
T odd_value(Dice& dice) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>)
    return dice.pick({0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 5e-324, 1e-200, 1e100, -1e100, 1e150, 1e200,
                      Limits::max(), Limits::lowest(), infinity, -infinity, nan});
  else
    return static_cast<T>(dice.pick<int>(
        {0, 1, 2, 3, 6, 7, -1, -2, max_category, max_category + 1, Limits::max(), Limits::min()}));
}

template <class T>
void mutate_array(std::vector<T>& array, Dice& dice) {
  if (array.empty()) return array.push_back(odd_value<T>(dice));
  T& entry = array[dice.below(array.size())];
  const std::size_t how = dice.below(10);
  if (how < 5) entry = odd_value<T>(dice);
  if (how == 5) std::swap(entry, array[dice.below(array.size())]);
  if (how == 6) entry = array[dice.below(array.size())];
  if (how == 7) array.assign(array.size(), odd_value<T>(dice));
  if (how == 8) array.resize(dice.below(array.size()));
  if (how == 9) array.push_back(odd_value<T>(dice));
}

void mutate(Parts& parts, Dice& dice) {
  std::size_t arrays = 0;
  parts.each_array([&](const char*, auto&) { ++arrays; });
  const std::size_t chosen = dice.below(arrays + 1);
  if (chosen == arrays)
    parts.history.form = form_of(every<Algorithm>()[dice.below(every<Algorithm>().size())]);
  std::size_t position = 0;
  parts.each_array([&](const char*, auto& array) {
    if (position++ == chosen) mutate_array(array, dice);
  });
}

}  // namespace

TEST_CASE("arrays that are no forest of trees are refused with the cause") {
  const Model model = train(Sample(200, 7, 2).dataset(), options_for(Algorithm::samme));
  const auto refusal_after = [&](auto spoil) {
    Parts parts(model);
    spoil(parts);
    return refusal<InvalidModel>([&] { parts.build(); });
  };
  check_mentions(refusal_after([](Parts& parts) { parts.trees.left[1] = 0; }), "child 0");
  check_mentions(refusal_after([](Parts& parts) { parts.trees.right[0] = 1; }), "child 1");
  check_mentions(refusal_after([](Parts& parts) { parts.trees.right[0] = 1000; }), "child 1000");
  check_mentions(refusal_after([](Parts& parts) { parts.trees.feature[0] = 7; }), "'feature'");
  check_mentions(refusal_after([](Parts& parts) { parts.trees.threshold[0] = nan; }), "threshold");
  check_mentions(refusal_after([](Parts& parts) { parts.trees.tree_start.clear(); }), "tree_start");
  check_mentions(refusal_after([](Parts& parts) { parts.trees.tree_start.back() = 2'000'000'000; }),
                 "2000000000");
  check_mentions(refusal_after([](Parts& parts) { parts.n_features = max_columns + 1; }),
                 "features");
  check_mentions(refusal_after([](Parts& parts) { parts.history = {}; }), "no rounds");
}

TEST_CASE("a model with mutated arrays is refused, or predicts soundly") {
  std::vector<Model> models;
  for (const Algorithm algorithm : every<Algorithm>())
    for (const int depth : {1, 2, 7})
      for (const int classes : {2, 3})
        models.push_back(
            train(Sample(250, 7, classes).dataset(), options_for(algorithm, depth, 3)));
  const Sample rows(20, 7, 2, 1);
  int accepted = 0;
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 6000; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Parts parts(models[dice.below(models.size())]);
    for (int count = dice.pick({1, 1, 2, 3}); count > 0; --count) mutate(parts, dice);
    try {
      const Model model = parts.build();
      check_predictions(model, rows.matrix());
      if (!model.history().is_median())
        CHECK(Explainer(Predictor(model)).values(rows.matrix()).size() ==
              rows.values.size() * model.history().outputs());
      ++accepted;
    } catch (const InvalidModel&) {
      ++refused;
    }
  }
  CHECK(accepted > 600);
  CHECK(refused > 2000);
}

}  // namespace adaboost_cpp::tests
