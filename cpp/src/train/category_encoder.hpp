// Stands between the caller's table and the tree learner, which searches subsets only of a few
// categories. Any other categorical column reaches it as numbers (data/categories/), and the
// finished model is translated back, so that its splits name the caller's features.
//
// The learner's column k is the caller's feature k. After those come further columns of encoded
// features, and then any that only an earlier model's trees read. A table that needs no encoding is
// not copied.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "adaboost_cpp/train.hpp"
#include "data/categories/mapped_matrix.hpp"

namespace adaboost_cpp {

class CategoryEncoder {
 public:
  /// For one machine. `earlier` is a model whose rounds will be replayed, or null.
  CategoryEncoder(const Dataset& data, const Options& options, const Model* earlier,
                  Threads& threads);
  /// For a shard. `data` has the joint shape of the pieces, and `piece_order` says where each
  /// stands among those of all shards.
  CategoryEncoder(const Dataset& data, std::span<const Matrix> pieces,
                  std::span<const std::int64_t> piece_order, const Options& options,
                  Reducer& reducer, Threads& threads);

  /// Whether the learner's table differs from the caller's.
  bool encodes() const { return !layout_.empty(); }
  /// The learner's rows and options. `Options::input_features` leads back to the caller's features.
  const Dataset& data() const { return data_; }
  const Options& options() const { return options_; }
  /// The caller's row that one of the learner's is, or is a part of.
  std::size_t source_of(std::size_t row) const { return sources_.empty() ? row : sources_[row]; }
  /// Frees the learner's features.
  void release_features() { matrix_.reset(); }

  /// Rows that are not trained on, for the learner. They last until the next call.
  Dataset encode_held_out(Dataset data, Threads& threads);
  Model to_learner(const Model& model) const;
  Model from_learner(const Model& model) const;

 private:
  enum class Role {
    plain,     ///< The caller's own values. A map only makes those missing that are no levels.
    encoded,   ///< Numbers that stand for categories.
    replayed,  ///< Read only by an earlier model's trees.
  };

  void prepare(std::span<const Matrix> pieces, std::span<const std::int64_t> piece_order,
               const Model* earlier, Reducer& reducer, Threads& threads);
  void require_usable() const;
  void lay_out(std::vector<std::vector<CategoryMap>> maps, bool splits_rows);
  void add_earlier_columns(const Trees& trees);
  void start_layout();
  void split_rows(const Folds& folds);
  void adapt_options();
  /// The column that gives a feature's own values, or those of an encoding. -1 if there is none.
  std::int32_t column_for(const Trees& trees, std::int32_t feature, std::int32_t encoding) const;

  Dataset data_;
  Options options_;
  std::size_t features_;
  std::vector<Levels> levels_;  ///< Of each categorical feature, ascending.
  std::vector<MappedColumn> layout_;
  std::vector<Role> roles_;  ///< By column.
  std::unique_ptr<MappedMatrix> matrix_, held_out_;
  std::vector<Row> sources_;
  std::vector<std::int32_t> labels_;
  std::vector<double> targets_, weights_, initial_scores_;
};

}  // namespace adaboost_cpp
