// All stumps on one feature, merged into one step function: a table by code.
#pragma once

#include <span>
#include <vector>

#include "predict/coder.hpp"
#include "predict/contributions.hpp"

namespace adaboost_cpp {

class Steps {
 public:
  /// For these trees, which have at most one split.
  Steps(const Trees& trees, std::span<const std::size_t> stumps, const Coder& coder,
        const Contributions& contributions);

  /// These two overwrite the scores.
  void score_block(const Code* codes, std::size_t count, double* scores) const;
  void score_row(const Coder& coder, const Reader& reader, std::size_t row, double* scores) const;

 private:
  struct Table {
    std::size_t column, offset;
  };

  std::vector<double> base_;
  std::vector<Table> tables_;
  std::vector<double> entries_;
};

}  // namespace adaboost_cpp
