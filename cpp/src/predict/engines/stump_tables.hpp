// The engine for stumps. A sum of stumps is an additive model (Friedman, Hastie and Tibshirani
// 2000): all those on one feature add up to one step function. That is stored as a table with an
// entry per bin, so a row costs one look-up per feature, however many stumps there are.
//
//   x <= 1 ? 2 : 0   and   x <= 3 ? -1 : 4   become   bin    x <= 1   1 < x <= 3   x > 3
//                                                     score     1         -1         4
#pragma once

#include <span>
#include <vector>

#include "predict/contributions.hpp"
#include "predict/engines/quantizer.hpp"

namespace adaboost_cpp {

class StumpTables {
 public:
  /// Merging reorders the sum, so that must be exact.
  static bool can_run(const Trees& trees, std::size_t tree, const Contributions& contributions) {
    return count_nodes(trees, tree) <= 3 && contributions.are_exact();
  }

  StumpTables(const Trees& trees, std::span<const std::size_t> stumps, const Quantizer& quantizer,
              const Contributions& contributions);

  /// These two overwrite the scores.
  void score_block(const Code* codes, std::size_t count, double* scores) const;
  void score_row(const Quantizer& quantizer, const Reader& reader, std::size_t row,
                 double* scores) const;

 private:
  struct Table {
    std::size_t column, offset;
  };

  std::vector<double> base_;
  std::vector<Table> tables_;
  std::vector<double> entries_;
};

}  // namespace adaboost_cpp
