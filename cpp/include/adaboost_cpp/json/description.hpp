// What a model file knows beyond the trees: names, category dictionaries and labels.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "adaboost_cpp/errors.hpp"
#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp::json {

/// A name, a label, a category, a cell or a row.
using Value = nlohmann::json;

enum class Kind {
  datetime,  ///< Microseconds since 1970 began: in UTC, or without a zone on its own clock.
  duration,  ///< Microseconds.
  code,      ///< A category that is a small whole number, and stands for itself.
  category,  ///< Stands for its position in `Column::categories`.
  ordinal,   ///< Likewise, but the positions are ranks, which trees split as numbers.
};

constexpr auto names_of(Kind) {
  return std::array{"datetime", "duration", "code", "category", "ordinal"};
}

struct Column {
  Kind kind = Kind::category;
  std::vector<Value> categories;   ///< Texts or numbers.
  std::optional<bool> zoned = {};  ///< Whether the times in training had a zone, if that is known.
  bool mixed = false;  ///< Whether the categories in training were both texts and numbers.

  bool has_dictionary() const { return kind == Kind::category || kind == Kind::ordinal; }
};

/// Every part may be left empty.
struct Description {
  std::vector<Value> feature_names;       ///< Texts or integers.
  std::map<std::size_t, Column> special;  ///< The features that are not plain numbers.
  std::vector<Value> labels;              ///< Ascending; one for each of `History::classes`.
  std::string label_type;                 ///< NumPy's name for it; by default, found from `labels`.
};

namespace detail {

inline void expect(bool condition, const char* name, const char* rule) {
  if (!condition)
    throw InvalidModel(std::string("The model is damaged: '") + name + "' " + rule + ".");
}

/// A value as a message shows it.
inline std::string shown(const Value& value) {
  if (value.is_structured()) return std::string("an ") + value.type_name();
  return value.dump(-1, ' ', true, Value::error_handler_t::replace).substr(0, 100);
}

/// Equal for values that Python holds equal: 1, 1.0 and true. An infinity is the text "inf".
inline std::string key_of(const Value& value) {
  if (value.is_string()) return '"' + value.get_ref<const std::string&>();
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (!value.is_number_float()) return value.dump();
  const double number = value.get<double>();
  if (std::isinf(number)) return number > 0 ? "\"inf" : "\"-inf";
  if (number != std::floor(number)) return value.dump();
  char digits[320];
  std::snprintf(digits, sizeof digits, "%.0f", number == 0 ? 0.0 : number);
  return digits;
}

inline bool is_text(const Value& value) { return value.is_string(); }
inline bool is_boolean(const Value& value) { return value.is_boolean(); }
inline bool is_integer(const Value& value) { return value.is_number_integer(); }
inline bool is_finite(const Value& value) {
  return value.is_number() && std::isfinite(value.get<double>());
}
inline bool is_name(const Value& value) { return is_text(value) || is_integer(value); }
inline bool is_category(const Value& value) { return is_text(value) || is_finite(value); }
inline bool is_label(const Value& value) { return is_category(value) || is_boolean(value); }

using Test = bool (*)(const Value&);

inline bool all_are(Test test, const std::vector<Value>& values) {
  return std::all_of(values.begin(), values.end(), test);
}

inline bool are_distinct(Test test, const std::vector<Value>& values) {
  std::unordered_set<std::string> keys;
  for (const Value& value : values)
    if (!test(value) || !keys.insert(key_of(value)).second) return false;
  return true;
}

inline Test test_for_labels(const std::string& type) {
  const auto starts = [&](const char* prefix) { return type.rfind(prefix, 0) == 0; };
  if (starts("object")) return is_label;
  if (type == "str" || type == "bytes") return is_text;
  if (type == "bool") return is_boolean;
  if (starts("float") || type == "longdouble") return is_finite;
  expect(starts("int") || starts("uint") || starts("datetime64") || starts("timedelta64"), "dtype",
         "is no type of label");
  return is_integer;
}

inline const char* type_of_labels(const std::vector<Value>& labels) {
  const auto is_huge = [](const Value& label) {
    return label.is_number_unsigned() && label.get<std::uint64_t>() >> 63;
  };
  if (all_are(is_text, labels)) return "str";
  if (all_are(is_boolean, labels)) return "bool";
  if (all_are(is_integer, labels))
    return std::any_of(labels.begin(), labels.end(), is_huge) ? "object" : "int64";
  return all_are(is_finite, labels) ? "float64" : "object";
}

/// Whether the split has a set of categories, or an encoding.
inline bool reads_categories(const Trees& trees, std::size_t node) {
  return trees.category_start[node] < trees.category_start[node + 1] ||
         (!trees.encoding.empty() && trees.encoding[node] >= 0);
}

inline void validate_dictionaries(const Description& description, const Trees& trees) {
  using Integers = std::vector<std::int32_t>;
  const auto column_of = [&](std::int32_t feature) -> const Column* {
    const auto found = description.special.find(static_cast<std::size_t>(feature));
    return found != description.special.end() && found->second.has_dictionary() ? &found->second
                                                                                : nullptr;
  };
  // Each list ascends, so its last code is its greatest.
  const auto expect_known = [&](const Integers& features, const Integers& start,
                                const Integers& codes) {
    for (std::size_t k = 0; k < features.size(); ++k)
      if (const Column* column = column_of(features[k]); column && start[k] < start[k + 1])
        expect(codes[std::size_t(start[k + 1]) - 1] < std::int32_t(column->categories.size()),
               "categories", "lacks an entry that a tree uses");
  };
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (const Column* column = column_of(trees.feature[node]))
      expect(reads_categories(trees, node) == (column->kind == Kind::category) &&
                 !(column->kind == Kind::ordinal && column->categories.empty()),
             "categories",
             "is given for a feature that was not trained as categorical, or as ordinal");
  expect_known(trees.feature, trees.category_start, trees.categories);
  expect_known(trees.encoding_feature, trees.encoding_start, trees.encoding_categories);
  expect_known(trees.level_feature, trees.level_start, trees.levels);
}

inline void validate(const Description& description, const Model& model) {
  const std::vector<Value>& names = description.feature_names;
  expect(names.empty() || (names.size() == model.n_features() && are_distinct(is_name, names)),
         "names", "must have a distinct text or integer for each feature");
  for (const auto& [feature, column] : description.special) {
    expect(feature < model.n_features(), "index", "must be the position of a feature");
    expect(column.categories.size() <= max_category + 1 &&
               are_distinct(is_category, column.categories),
           "categories", "must be distinct texts or finite numbers");
  }
  validate_dictionaries(description, model.trees());
  const std::vector<Value>& labels = description.labels;
  expect(labels.empty() || (labels.size() == model.history().classes.size() &&
                            are_distinct(test_for_labels(description.label_type), labels)),
         "labels", "must have a distinct value of its type for each class");
}

/// Fills in what follows from the model and the labels.
inline Description completed(Description description, const Model& model) {
  const Trees& trees = model.trees();
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (reads_categories(trees, node))
      description.special.try_emplace(static_cast<std::size_t>(trees.feature[node]),
                                      Column{Kind::code, {}});
  if (description.label_type.empty() && !description.labels.empty())
    description.label_type = type_of_labels(description.labels);
  validate(description, model);
  // Python's estimators search their labels by bisection.
  if (!std::is_sorted(description.labels.begin(), description.labels.end()))
    throw InvalidInput("labels must be ascending. Number the classes in their labels' order.");
  return description;
}

}  // namespace detail
}  // namespace adaboost_cpp::json
