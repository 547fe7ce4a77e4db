// Turns a row of JSON values into the numbers that the trees read, as Python does with a table.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <unordered_map>
#include <vector>

#include "adaboost_cpp/json/description.hpp"

namespace adaboost_cpp::json::detail {

class Encoder {
 public:
  Encoder(const Description& description, std::size_t n_features) : n_features_(n_features) {
    for (const Value& name : description.feature_names)
      names_.push_back(name.is_string() ? name.get<std::string>() : name.dump());
    for (const auto& [feature, column] : description.special) {
      if (!column.has_dictionary()) continue;
      Dictionary& dictionary = dictionaries_[feature];
      dictionary.only_text =
          !column.mixed && !column.categories.empty() && all_are(is_text, column.categories);
      for (std::size_t code = 0; code < column.categories.size(); ++code)
        dictionary.codes.emplace(key_of(column.categories[code]), static_cast<double>(code));
    }
  }

  std::vector<double> encode(const Value& row) const {
    if (!row.is_structured())
      throw InvalidInput("A row must be an array or an object, but it is " + shown(row) + ".");
    if (row.is_object() && names_.empty())
      throw InvalidInput("The model has no feature names, so a row must be an array.");
    for (std::size_t k = 0; row.is_object() && k < n_features_; ++k)
      if (!row.contains(names_[k]))
        throw InvalidInput(title(k) + " is not in the row. Give null for a missing value.");
    if (row.size() != n_features_)
      throw InvalidInput("The row has " + std::to_string(row.size()) +
                         " features, but the model is expecting " + std::to_string(n_features_) +
                         ".");
    std::vector<double> numbers(n_features_);
    for (std::size_t k = 0; k < n_features_; ++k)
      numbers[k] = encode_cell(k, row.is_object() ? row[names_[k]] : row[k]);
    return numbers;
  }

 private:
  struct Dictionary {
    std::unordered_map<std::string, double> codes;
    bool only_text = false;
  };
  static constexpr double missing = std::numeric_limits<double>::quiet_NaN();

  double encode_cell(std::size_t feature, const Value& cell) const {
    if (cell.is_null() || (cell.is_number() && std::isnan(cell.get<double>()))) return missing;
    const auto dictionary = dictionaries_.find(feature);
    if (dictionary != dictionaries_.end())
      return encode_category(feature, dictionary->second, cell);
    if (cell.is_number()) return cell.get<double>();
    if (cell.is_boolean()) return cell.get<bool>();
    throw InvalidInput(title(feature) + " should be a number, but it is " + shown(cell) + ".");
  }

  double encode_category(std::size_t feature, const Dictionary& dictionary,
                         const Value& cell) const {
    if (!cell.is_number() && !is_label(cell))
      throw InvalidInput(title(feature) + " should be a category, but it is " + shown(cell) + ".");
    const std::string key = key_of(cell);
    if (const auto found = dictionary.codes.find(key); found != dictionary.codes.end())
      return found->second;
    // The number 1 is not the text "1", and every row would silently count as unseen.
    if (cell.is_string() ? spells_a_category(dictionary, key.substr(1))
                         : dictionary.only_text || dictionary.codes.count('"' + key))
      throw InvalidInput(title(feature) + " is " + shown(cell) +
                         ", but its categories in training were of another type. Convert it.");
    return missing;
  }

  static bool spells_a_category(const Dictionary& dictionary, const std::string& text) {
    const Value number = Value::parse(text, nullptr, false);
    return number.is_number() && dictionary.codes.count(key_of(number));
  }

  std::string title(std::size_t feature) const {
    return "Feature " + (names_.empty() ? std::to_string(feature) : shown(names_[feature]));
  }

  std::size_t n_features_;
  std::vector<std::string> names_;
  std::unordered_map<std::size_t, Dictionary> dictionaries_;
};

}  // namespace adaboost_cpp::json::detail
