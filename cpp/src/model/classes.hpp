// Classes without training weight. Training never sees them: they are added to the finished model,
// and taken out again before its rounds are continued or replayed.
#pragma once

#include <cstdint>
#include <vector>

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// The labels of the classes that had training weight.
std::vector<std::int32_t> weighted_classes(const History& history);

/// The same model with other `History::classes` and `History::weightless`. The weighted classes
/// must be as many as before, and take the old ones' places in order.
Model with_classes(const Model& model, std::vector<std::int32_t> classes,
                   std::vector<std::int32_t> weightless);

inline Model without_weightless_classes(const Model& model) {
  if (model.history().weightless.empty()) return model;
  return with_classes(model, weighted_classes(model.history()), {});
}

}  // namespace adaboost_cpp
