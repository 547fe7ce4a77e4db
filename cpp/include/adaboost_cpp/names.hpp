// The enumerations' names, as Python and the model file spell them.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "adaboost_cpp/errors.hpp"
#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

constexpr auto names_of(Algorithm) {
  return std::array{"samme",
                    "real",
                    "gentle",
                    "logit",
                    "samme.r",
                    "r2",
                    "forest",
                    "regression_forest",
                    "gradient_boosting"};
}
constexpr auto names_of(Task) { return std::array{"classification", "regression"}; }
constexpr auto names_of(LeafKind) { return std::array{"vote", "shares", "vector", "scalar"}; }
constexpr auto names_of(Aggregation) { return std::array{"sum", "mean", "median"}; }
constexpr auto names_of(Link) { return std::array{"identity", "log", "logit", "half_logit"}; }
constexpr auto names_of(DecisionScale) { return std::array{"raw", "mean", "symmetric"}; }
constexpr auto names_of(Criterion) { return std::array{"gini", "entropy", "error", "newton"}; }
constexpr auto names_of(SplitMethod) {
  return std::array{"auto", "histogram", "drawn_features", "small_node", "presorted"};
}
constexpr auto names_of(Splitter) { return std::array{"exact", "hist", "grid"}; }
constexpr auto names_of(Sampling) {
  return std::array{"none", "bootstrap", "balanced", "gradient"};
}
constexpr auto names_of(Loss) { return std::array{"linear", "square", "exponential"}; }
constexpr auto names_of(Scoring) { return std::array{"loss", "error", "auc"}; }
constexpr auto names_of(Calibration) { return std::array{"auto", "logit", "sklearn"}; }
constexpr auto names_of(StopReason) {
  return std::array{"n_estimators",        "perfect_learner", "no_better_than_chance",
                    "zero_training_error", "weight_overflow", "early_stopping",
                    "best_prefix",         "truncated"};
}

template <class Enum>
const char* name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

/// Throws InvalidInput for a name that the enumeration does not have.
template <class Enum>
Enum from_name(std::string_view name) {
  constexpr auto names = names_of(Enum{});
  std::string known;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (name == names[k]) return static_cast<Enum>(k);
    known += std::string(k ? ", " : "") + names[k];
  }
  throw InvalidInput("'" + std::string(name.substr(0, 100)) + "' is not one of: " + known + ".");
}

}  // namespace adaboost_cpp
