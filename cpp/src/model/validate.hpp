// The checks that let every reader of a model index its arrays freely.
#pragma once

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// Throws InvalidModel, naming the array at fault.
void validate(std::size_t n_features, const History& history, const Trees& trees);

}  // namespace adaboost_cpp
