// From a model to the text of its file.
#pragma once

#include <cmath>
#include <string>
#include <utility>

#include "adaboost_cpp/json/read.hpp"

namespace adaboost_cpp::json::detail {

template <class Arrays>
Value write_arrays(const Arrays& arrays) {
  Value section;
  Arrays::each_array(arrays, [&](const char* name, const auto& array) {
    if (array.size() > longest_plain_array) return void(section[name] = pack(array));
    Value::array_t entries(array.begin(), array.end());
    for (std::size_t i = 0; i < array.size(); ++i)
      if (std::isinf(array[i])) entries[i] = array[i] > 0 ? "inf" : "-inf";
    section[name] = std::move(entries);
  });
  return section;
}

inline Value write_features(const Description& description, std::size_t count) {
  Value features = {{"count", count}, {"names", nullptr}, {"special", Value::array()}};
  if (!description.feature_names.empty()) features["names"] = description.feature_names;
  for (const auto& [index, column] : description.special) {
    Value entry = {
        {"index", index}, {"kind", name_of(column.kind)}, {"categories", column.categories}};
    if (column.zoned) entry["zoned"] = *column.zoned;
    if (column.mixed) entry["mixed"] = true;
    features["special"].push_back(std::move(entry));
  }
  return features;
}

inline std::string write_text(const Model& model, const Description& description) {
  Value document = {{"format", format_name},
                    {"version", format_version},
                    {"algorithm", name_of(model.history().algorithm)},
                    {"loss", model.history().loss},
                    {"stop_reason", name_of(model.history().stop_reason)},
                    {"labels", nullptr},
                    {"estimator", nullptr}};
  Form::each_field(model.history().form,
                   [&](const char* name, auto part) { document["form"][name] = name_of(part); });
  document["features"] = write_features(description, model.n_features());
  document["history"] = write_arrays(model.history());
  document["trees"] = write_arrays(model.trees());
  if (!description.labels.empty())
    document["labels"] = {{"dtype", description.label_type}, {"values", description.labels}};
  try {
    return document.dump();
  } catch (const Value::exception& error) {
    throw InvalidInput(std::string("Names, categories and labels must be UTF-8: ") + error.what());
  }
}

}  // namespace adaboost_cpp::json::detail
