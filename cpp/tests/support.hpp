// The comparisons that the tests share.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "samples.hpp"

namespace adaboost_cpp::tests {

bool identical(const Model& first, const Model& second);

/// Runs every way to predict, on one row and on many, and checks that the answers are sound.
void check_predictions(const Model& model, const Matrix& x);

/// The message of the `Error` that `action` throws.
template <class Error = InvalidInput, class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

void check_mentions(const std::string& message, const std::string& part);

}  // namespace adaboost_cpp::tests
