#include "train/category_encoder.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/examples.hpp"
#include "model/encodings.hpp"
#include "model/splits.hpp"
#include "predict/reader.hpp"
#include "train/boosting.hpp"
#include "train/checks.hpp"

namespace adaboost_cpp {
namespace {

// How many of a feature's commonest levels a model can name, beside those that its splits do.
constexpr std::size_t most_named_levels = 255;

CategoryMap map_of(const Trees& trees, std::int32_t index) {
  const Encoding encoding(trees, index);
  std::vector<Level> list;
  for (const std::int32_t category : encoding.categories) list.push_back({category});
  return CategoryMap::constant(
      {std::size_t(trees.encoding_feature[index]), std::move(list)}, [&](std::size_t k) {
        return k < encoding.categories.size() ? encoding.values[k] : encoding.fallback;
      });
}

bool is_same(const CategoryMap& map, const Encoding& encoding) {
  const std::size_t size = map.levels->size();
  bool same = std::ranges::equal(map.levels->list(), encoding.categories, {}, &Level::category);
  for (std::size_t k = 0; same && k < size; ++k) same = map.at(k) == float(encoding.values[k]);
  return same && map.at(size) == float(encoding.fallback);
}

// Whether the splits on a feature decide as before if all values but its levels become missing.
bool names_only(const Levels& levels, const Trees& trees) {
  const auto is_level = [&](double value) { return levels.position_of(value) < levels.size(); };
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (std::size_t(trees.feature[node]) == levels.column() && encoding_of(trees, node) < 0 &&
        !(is_categorical(trees, node) && std::ranges::all_of(categories_of(trees, node), is_level)))
      return false;
  return true;
}

void append_encoding(const CategoryMap& map, Trees& trees) {
  const Levels& levels = *map.levels;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    trees.encoding_categories.push_back(levels.list()[k].category);
    trees.encoding_values.push_back(map.at(k));
  }
  trees.encoding_feature.push_back(std::int32_t(levels.column()));
  trees.encoding_default.push_back(map.at(levels.size()));
  trees.encoding_start.push_back(std::int32_t(trees.encoding_values.size()));
}

void append_levels(const Levels& levels, Trees& trees) {
  std::vector<Level> named;
  std::ranges::copy_if(levels.list(), std::back_inserter(named),
                       [&](const Level& level) { return levels.is_common(level); });
  std::ranges::stable_sort(named, std::greater(), &Level::share);
  named.resize(std::min(named.size(), most_named_levels));
  if (levels.missing_share() > 0) named.push_back({-1, 0, levels.missing_share()});
  std::ranges::sort(named, {}, &Level::category);
  for (const Level& level : named) {
    trees.levels.push_back(level.category);
    trees.level_share.push_back(level.share);
  }
  trees.level_feature.push_back(std::int32_t(levels.column()));
  trees.level_start.push_back(std::int32_t(trees.levels.size()));
}

}  // namespace

CategoryEncoder::CategoryEncoder(const Dataset& data, const Options& options, const Model* earlier,
                                 Threads& threads)
    : data_(data), options_(options), features_(data.features.columns) {
  Reducer one_machine;
  const std::int64_t order = 0;
  if (earlier) check_same_features(*earlier, data.features);
  prepare({&data.features, 1}, {&order, 1}, earlier, one_machine, threads);
}

CategoryEncoder::CategoryEncoder(const Dataset& data, std::span<const Matrix> pieces,
                                 std::span<const std::int64_t> piece_order, const Options& options,
                                 Reducer& reducer, Threads& threads)
    : data_(data), options_(options), features_(data.features.columns) {
  require(piece_order.size() == pieces.size(), "Each piece of a shard needs its place.");
  prepare(pieces, piece_order, nullptr, reducer, threads);
}

void CategoryEncoder::prepare(std::span<const Matrix> pieces,
                              std::span<const std::int64_t> piece_order, const Model* earlier,
                              Reducer& reducer, Threads& threads) {
  options_.input_features.clear();
  std::vector<int>& categorical = options_.categorical_features;
  if (categorical.empty() && (!earlier || earlier->trees().encoding.empty())) return;
  const bool regression = fits_targets(options_, data_);
  check_examples(data_, regression);
  std::ranges::sort(categorical);
  categorical.erase(std::unique(categorical.begin(), categorical.end()), categorical.end());

  if (data_.weights) {
    weights_.assign(data_.weights, data_.weights + data_.features.rows);
    data_.weights = weights_.data();
  }
  const double unit = std::ldexp(1, std::ilogb(check_weights(data_, "sample_weight", reducer)));
  std::vector<double> storage;
  for (const double weight : weights_)
    storage.push_back(weight > 0 ? std::max(weight / unit, 1e-200) : 0);
  const double* scaled = data_.weights ? storage.data() : nullptr;

  const Columns columns(pieces);
  levels_ = count_levels(columns, categorical, scaled, reducer, threads);
  require_usable();
  std::optional<Folds> folds;
  if (std::ranges::any_of(levels_, needs_encoding)) {
    const LabelledRows rows{columns, piece_order, regression ? nullptr : data_.labels,
                            data_.targets, data_.weights};
    folds.emplace(rows, levels_, reducer, threads);
    lay_out(encode_targets(rows, scaled, unit, levels_, *folds, reducer, threads),
            folds->splits_rows);
  }
  if (earlier) add_earlier_columns(earlier->trees());
  if (!encodes()) return;
  matrix_ = std::make_unique<MappedMatrix>(columns, layout_, folds ? &*folds : nullptr, threads);
  data_.features = matrix_->view();
  if (folds && folds->splits_rows) split_rows(*folds);
  adapt_options();
}

void CategoryEncoder::require_usable() const {
  require(levels_.size() < features_ || std::ranges::any_of(levels_, &Levels::size),
          "Every column of X is categorical, and no value occurs in more than one row, as with ids "
          "or free text. There is nothing to learn from. Add columns whose values recur, or turn "
          "the text into numbers first, as with TfidfVectorizer.");
}

void CategoryEncoder::start_layout() {
  if (encodes()) return;
  for (std::size_t feature = 0; feature < features_; ++feature) layout_.push_back({feature, {}});
  roles_.assign(features_, Role::plain);
}

void CategoryEncoder::lay_out(std::vector<std::vector<CategoryMap>> maps, bool splits_rows) {
  if (std::ranges::all_of(maps, &std::vector<CategoryMap>::empty)) return;
  start_layout();
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    const Levels& levels = levels_[k];
    const std::size_t feature = levels.column();
    auto next = maps[k].begin();
    if (!has_few_levels(levels)) {
      layout_[feature].map = std::move(*next++);
      roles_[feature] = Role::encoded;
      std::erase(options_.categorical_features, int(feature));
    } else if (splits_rows) {
      // The learner would take the parts of one row for a category that recurs.
      layout_[feature].map = CategoryMap::constant(levels, [&](std::size_t i) -> double {
        return i < levels.size() ? double(levels.list()[i].category) : std::nan("");
      });
    }
    for (; next != maps[k].end(); ++next) {
      layout_.push_back({feature, std::move(*next)});
      roles_.push_back(Role::encoded);
    }
  }
}

// An earlier model's encodings were fitted to other rows, or leak the targets of these. Its trees
// must be able to read them, but no new split may.
void CategoryEncoder::add_earlier_columns(const Trees& trees) {
  for (const auto& [feature, encoding] : columns_read(trees)) {
    if (column_for(trees, feature, encoding) >= 0) continue;
    start_layout();
    layout_.push_back({std::size_t(feature), {}});
    if (encoding >= 0) layout_.back().map = map_of(trees, encoding);
    roles_.push_back(Role::replayed);
  }
}

void CategoryEncoder::split_rows(const Folds& folds) {
  for (Row row = 0; row + 1 < folds.part_start.size(); ++row)
    sources_.resize(folds.part_start[row + 1], row);
  const auto repeat = [&]<class T>(const T*& values, std::size_t width, std::vector<T>& copies) {
    if (!values) return;
    for (const Row row : sources_)
      std::copy_n(values + row * width, width, std::back_inserter(copies));
    values = copies.data();
  };
  repeat(data_.labels, 1, labels_);
  repeat(data_.targets, 1, targets_);
  repeat(data_.initial_scores, data_.initial_outputs, initial_scores_);
  weights_ = folds.weight;
  data_.weights = weights_.data();
}

void CategoryEncoder::adapt_options() {
  std::size_t splittable = 0;
  for (std::size_t k = 0; k < layout_.size(); ++k) {
    options_.input_features.push_back(roles_[k] == Role::replayed ? -1 : int(layout_[k].source));
    splittable += roles_[k] != Role::replayed;
  }
  if (!options_.monotonic_cst.empty()) options_.monotonic_cst.resize(layout_.size());
  // A node draws the same share of the learner's columns as it would of the caller's features.
  const std::size_t drawn = std::min(std::size_t(options_.max_features), features_);
  options_.max_features = int((drawn * splittable + features_ / 2) / features_);
}

Dataset CategoryEncoder::encode_held_out(Dataset data, Threads& threads) {
  if (!encodes()) return data;
  const Reader checked(data.features, features_, "X_val");
  held_out_ =
      std::make_unique<MappedMatrix>(Columns({&checked.matrix(), 1}), layout_, nullptr, threads);
  data.features = held_out_->view();
  return data;
}

std::int32_t CategoryEncoder::column_for(const Trees& trees, std::int32_t feature,
                                         std::int32_t encoding) const {
  if (encoding < 0 && !encodes()) return feature;
  if (encoding < 0 && roles_[feature] == Role::plain) {
    const std::optional<CategoryMap>& filter = layout_[feature].map;
    if (!filter || names_only(*filter->levels, trees)) return feature;
  }
  for (std::size_t k = feature; k < layout_.size(); k = std::max(k + 1, features_)) {
    const auto& [source, map] = layout_[k];
    if (source != std::size_t(feature) || roles_[k] == Role::plain) continue;
    if (encoding < 0 ? !map : map && is_same(*map, Encoding(trees, encoding)))
      return std::int32_t(k);
  }
  return -1;
}

Model CategoryEncoder::to_learner(const Model& model) const {
  if (!encodes() && model.trees().encoding.empty()) return model;
  Trees trees = model.trees();
  std::map<ColumnRead, std::int32_t> columns;
  for (const ColumnRead& read : columns_read(trees))
    require((columns[read] = column_for(trees, read.first, read.second)) >= 0,
            "X has changed since the earlier rounds were fitted.");
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (trees.feature[node] >= 0)
      trees.feature[node] = columns[{trees.feature[node], encoding_of(trees, node)}];
  clear_category_tables(trees);
  return {data_.features.columns, model.history(), std::move(trees)};
}

Model CategoryEncoder::from_learner(const Model& model) const {
  if (!encodes() && levels_.empty()) return model;
  Trees trees = model.trees();
  clear_category_tables(trees);
  std::vector<std::int32_t> encodings(layout_.size(), -1);
  for (std::size_t k = 0; k < layout_.size(); ++k) {
    if (roles_[k] == Role::plain || !layout_[k].map) continue;
    encodings[k] = std::int32_t(trees.encoding_feature.size());
    append_encoding(*layout_[k].map, trees);
  }
  for (std::size_t node = 0; encodes() && node < trees.feature.size(); ++node) {
    const std::int32_t column = trees.feature[node];
    trees.encoding.push_back(column < 0 ? -1 : encodings[column]);
    if (column >= 0) trees.feature[node] = std::int32_t(layout_[column].source);
    // An encoding gives every value a number.
    if (trees.encoding.back() >= 0) trees.missing_left[node] = 0;
  }
  // The lists of levels must ascend by feature. Those of categorical features are made afresh, and
  // between them go the shares of missing values that the learner listed for features of numbers.
  const Trees& own = model.trees();
  std::size_t next = 0;
  const auto append_numbers_before = [&](std::size_t end) {
    for (; next < own.level_feature.size() && std::size_t(own.level_feature[next]) <= end; ++next) {
      const std::int32_t first = own.level_start[next];
      if (std::size_t(own.level_feature[next]) < end && own.level_start[next + 1] == first + 1 &&
          own.levels[first] == -1)
        append_missing_share(own.level_feature[next], own.level_share[first], trees);
    }
  };
  for (const Levels& levels : levels_) {
    append_numbers_before(levels.column());
    append_levels(levels, trees);
  }
  append_numbers_before(features_);
  drop_unused_category_tables(trees);
  return {features_, model.history(), std::move(trees)};
}

}  // namespace adaboost_cpp
