// The rows that Python hands to a fit.
#pragma once

#include <optional>

#include "adaboost_cpp/train.hpp"
#include "bindings.hpp"

namespace adaboost_cpp::bindings {

/// Null without an array.
template <class T>
const T* one_per_row(const std::optional<Array<T>>& array, std::size_t rows) {
  if (array && static_cast<std::size_t>(array->size()) != rows)
    throw py::value_error("X, y and the weights differ in their number of rows.");
  return array ? array->data() : nullptr;
}

/// A Dataset, and the arrays that it points into.
struct Data {
  Data(py::object features, std::optional<Array<std::int32_t>> given_labels,
       std::optional<Array<double>> given_targets, std::optional<Array<double>> given_weights,
       std::optional<Array<double>> given_scores)
      : x(std::move(features)),
        labels(std::move(given_labels)),
        targets(std::move(given_targets)),
        weights(std::move(given_weights)),
        initial_scores(std::move(given_scores)) {
    // A foreign learner keeps its features to itself, and only their number of rows is given.
    if (py::isinstance<py::int_>(x))
      view.features.rows = x.cast<std::size_t>();
    else
      view.features = view_of(x);
    view.labels = one_per_row(labels, view.features.rows);
    view.targets = one_per_row(targets, view.features.rows);
    view.weights = one_per_row(weights, view.features.rows);
    if (!initial_scores) return;
    if (initial_scores->ndim() != 2 || std::size_t(initial_scores->shape(0)) != view.features.rows)
      throw py::value_error("The initial scores need one row for each row of X.");
    view.initial_scores = initial_scores->data();
    view.initial_outputs = static_cast<std::size_t>(initial_scores->shape(1));
  }

  py::object x;
  std::optional<Array<std::int32_t>> labels;
  std::optional<Array<double>> targets, weights, initial_scores;
  Dataset view;
};

}  // namespace adaboost_cpp::bindings
