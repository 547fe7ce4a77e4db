// What each leaf adds to a row's raw scores. The amounts are rounded to multiples of one power of
// two, so their sums are exact: every engine, in any order of the trees, gets the same bits. Where
// one huge leaf would blur the others, nothing is rounded, and the trees are added in their order.
#pragma once

#include <cstdint>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "runtime/lazy.hpp"

namespace adaboost_cpp {

/// The model must outlive it.
class Contributions {
 public:
  explicit Contributions(const Model& model);

  std::size_t outputs() const { return outputs_; }
  /// Whether the amounts may be added in any order.
  bool are_exact() const { return exact_; }
  /// Whether a leaf has one amount, which goes to one of many outputs.
  bool have_one_amount() const { return layout_ == Layout::one_amount; }
  /// As `Predictor::contributions` describes them.
  const std::vector<double>& by_node() const;
  /// The most that the first rounds could add to a score. 0 for scalar leaves, which never tie.
  double reach(std::size_t rounds) const { return reaches_.empty() ? 0 : reaches_[rounds - 1]; }

  /// Calls `visit(i, output, amount)` for what `leaves[i]` adds. Zeros may be left out.
  template <class Visit>
  void each(const std::int32_t* leaves, std::size_t count, Visit visit) const {
    const double* amounts = amounts_.data();
    const std::size_t outputs = outputs_;
    if (layout_ == Layout::one_amount)
      for (std::size_t i = 0; i < count; ++i)
        visit(i, static_cast<std::size_t>(output_of_[leaves[i]]), amounts[leaves[i]]);
    else if (layout_ == Layout::shares)
      for (std::size_t i = 0; i < count; ++i)
        for (auto k = trees_.class_start[leaves[i]]; k < trees_.class_start[leaves[i] + 1]; ++k)
          visit(i, static_cast<std::size_t>(trees_.class_index[k]), amounts[k]);
    else
      for (std::size_t i = 0; i < count; ++i)
        for (std::size_t k = 0; k < outputs; ++k)
          visit(i, k, amounts[std::size_t(leaves[i]) * outputs + k]);
  }

  /// Adds the contribution of `leaves[i]` to row i of the scores.
  void add(const std::int32_t* leaves, std::size_t rows, double* scores) const;

 private:
  /// What `amounts_` holds: `outputs_` per node, one per node, or one per `Trees::class_share`.
  enum class Layout { rows, one_amount, shares };

  void weigh_leaves(const History& history);
  void scale_leaves(const History& history);
  void share_leaves(std::size_t classes);

  const Trees& trees_;
  std::size_t outputs_;
  Layout layout_ = Layout::rows;
  bool exact_ = true;
  std::vector<double> amounts_;
  std::vector<std::int32_t> output_of_;  ///< By node, if leaves have one amount.
  std::vector<double> reaches_;
  Lazy<std::vector<double>> by_node_;  ///< A forest's shares in full rows, made on request.
};

}  // namespace adaboost_cpp
