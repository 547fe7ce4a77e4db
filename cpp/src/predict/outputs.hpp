// From the sums of a model's first rounds to what a caller asks for.
#pragma once

#include "adaboost_cpp/predictor.hpp"

namespace adaboost_cpp {

/// The first `rounds` rounds of a model.
struct Stage {
  const History& history;
  std::size_t rounds;
  double tolerance;  ///< Sums this close to each other tie.
  double total_alpha;
  bool cold = false;  ///< Whether the sums are too many to stay in a cache.
};

/// Both throw InvalidInput for an output that the model's task does not have.
void require_classes(const History& history);
std::size_t columns_of(const History& history, Output output);

void write_output(const Stage& stage, Output output, const double* sums, std::size_t rows,
                  double* out);
void write_class_index(const Stage& stage, const double* sums, std::size_t rows, std::int64_t* out);
void write_labels(const Stage& stage, const LabelTable& labels, const double* sums,
                  std::size_t rows, std::byte* out);

}  // namespace adaboost_cpp
