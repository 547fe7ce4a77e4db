// A bounded sample of each class's training rows, and their raw scores so far. A small class is
// taken whole. Of a large one it takes evenly spaced runs of rows, because a stump can list a run's
// part of a leaf without touching the other rows.
#pragma once

#include <span>
#include <vector>

#include "data/examples.hpp"
#include "objective/fitted.hpp"

namespace adaboost_cpp {

class ClassSample {
 public:
  ClassSample(const Examples& examples, const History& kind);

  /// The sampled rows are numbered from 0, class by class.
  std::size_t size() const { return weights_.size(); }
  std::size_t class_start(std::size_t label) const { return class_start_[label]; }
  /// Those of a class add up to the weight of all its rows.
  const double* weights() const { return weights_.data(); }
  /// Writes column `output` of the raw scores of `count` rows.
  void read_scores(std::size_t output, std::size_t begin, std::size_t count, double* out) const;

  /// Adds a learner to the scores. Returns the dot product of their change with `gradient`, which
  /// holds one column after another; `column_sums` are the sums of its columns.
  double add_round(Fitted& learner, double alpha, const double* gradient,
                   const double* column_sums);

 private:
  struct Run {
    RowRange rows;
    Row first;  ///< The number of its first row in the sample.
  };

  std::span<const Row> sampled_rows(Fitted& learner, const Leaf& leaf);

  const History& kind_;
  std::size_t table_rows_;
  std::vector<Run> runs_;
  std::vector<std::size_t> class_start_{0};
  std::vector<double> weights_;
  std::vector<double> scores_;   ///< Column after column, each less its entry in `offsets_`.
  std::vector<double> offsets_;  ///< The fullest leaves' scores, which all rows are given.
  std::vector<Row> numbers_;     ///< Each training row's number in the sample. Built on demand.
  Buffer<Row> found_;
  Buffer<double> leaf_scores_;
};

}  // namespace adaboost_cpp
