// From the text of a model file to arrays for Model's validating constructor.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "adaboost_cpp/json/description.hpp"
#include "adaboost_cpp/json/packed.hpp"
#include "adaboost_cpp/names.hpp"

namespace adaboost_cpp::json::detail {

inline constexpr const char* format_name = "adaboost_cpp";
inline constexpr int format_version = 2;
inline constexpr int max_nesting = 32;

/// Whether a file may lack the array. Those of format version 1 need not have these.
inline bool is_optional_array(std::string_view name) {
  for (const std::string_view prefix : {"cover", "weightless", "base_score", "train_loss",
                                        "validation_score", "oob_", "encoding", "level"})
    if (name.substr(0, prefix.size()) == prefix) return true;
  return false;
}

/// An absent field reads as null.
inline const Value& field(const Value& parent, const char* name) {
  static const Value null;
  const auto found = parent.find(name);
  return found == parent.end() ? null : *found;
}

template <class T>
const T& typed_field(const Value& parent, const char* name) {
  const T* value = field(parent, name).get_ptr<const T*>();
  expect(value != nullptr, name, "is missing or of the wrong type");
  return *value;
}

inline const Value::array_t& list_field(const Value& parent, const char* name) {
  return typed_field<Value::array_t>(parent, name);
}

inline std::size_t size_field(const Value& parent, const char* name) {
  expect(field(parent, name).is_number_unsigned(), name, "must be a whole number, 0 or more");
  return field(parent, name).get<std::size_t>();
}

template <class Enum>
Enum enum_field(const Value& parent, const char* name) {
  const std::string& text = typed_field<std::string>(parent, name);
  try {
    return from_name<Enum>(text);
  } catch (const InvalidInput& error) {
    throw InvalidModel(std::string("The model's '") + name + "' is unknown: " + error.what());
  }
}

template <class T>
T read_entry(const Value& entry, const char* name) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    if (entry.is_number()) return entry.get<T>();
    expect(entry == "inf" || entry == "-inf", name, "has an entry that is no number");
    return entry == "inf" ? Limits::infinity() : -Limits::infinity();
  } else {
    expect(entry.is_number_integer(), name, "has an entry that is no integer");
    const auto number = entry.get<double>();
    expect(number >= Limits::min() && number <= Limits::max(), name, "has an entry out of range");
    return static_cast<T>(number);
  }
}

template <class Arrays>
Arrays read_arrays(const Value& document, const char* section) {
  typed_field<Value::object_t>(document, section);
  Arrays arrays;
  Arrays::each_array(arrays, [&](const char* name, auto& array) {
    if (is_optional_array(name) && !field(document, section).contains(name)) return;
    using Entry = typename std::decay_t<decltype(array)>::value_type;
    if (const auto* text = field(field(document, section), name).get_ptr<const std::string*>())
      return expect(unpack(*text, array), name, "has a bad entry");
    const Value::array_t& entries = list_field(field(document, section), name);
    array.resize(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) array[i] = read_entry<Entry>(entries[i], name);
  });
  return arrays;
}

inline bool nests_within(const Value& value, int levels) {
  if (!value.is_structured()) return true;
  return levels > 0 && std::all_of(value.begin(), value.end(), [&](const Value& child) {
           return nests_within(child, levels - 1);
         });
}

/// nlohmann/json parses and frees without recursion, but copies with it: hence the limit.
inline Value read_document(std::string_view text) {
  Value document;
  try {
    document = Value::parse(text);
  } catch (const Value::exception& error) {
    throw InvalidModel("It is cut short, or is no JSON model: " +
                       std::string(error.what()).substr(0, 300));
  }
  // The parser takes a NUL for the end of the text.
  if (text.find('\0') != text.npos) throw InvalidModel("It is no JSON model: it has a NUL byte.");
  if (!nests_within(document, max_nesting))
    throw InvalidModel("It is no JSON model: it is nested too deeply.");
  if (field(document, "format") != format_name)
    throw InvalidModel("It is not an adaboost_cpp model.");
  if (const std::size_t version = size_field(document, "version");
      version < 1 || version > format_version)
    throw InvalidModel("It has format version " + std::to_string(version) +
                       ", and this release reads versions 1 to " + std::to_string(format_version) +
                       ". Upgrade adaboost_cpp.");
  return document;
}

inline Model read_model(const Value& document) {
  const auto algorithm = enum_field<Algorithm>(document, "algorithm");
  History history = read_arrays<History>(document, "history");
  history.algorithm = algorithm;
  if (size_field(document, "version") == 1) {
    history.form = form_of(algorithm);
  } else {
    history.loss = typed_field<std::string>(document, "loss");
    typed_field<Value::object_t>(document, "form");
    Form::each_field(history.form, [&](const char* name, auto& part) {
      part = enum_field<std::decay_t<decltype(part)>>(field(document, "form"), name);
    });
  }
  history.stop_reason = enum_field<StopReason>(document, "stop_reason");
  return {size_field(field(document, "features"), "count"), std::move(history),
          read_arrays<Trees>(document, "trees")};
}

inline Description read_description(const Value& document, const Model& model) {
  Description description;
  const Value& features = field(document, "features");
  expect(features.contains("names"), "names", "is missing");
  expect(document.contains("labels"), "labels", "is missing");
  if (!field(features, "names").is_null()) {
    description.feature_names = list_field(features, "names");
    expect(!description.feature_names.empty(), "names", "is empty");
  }
  for (const Value& entry : list_field(features, "special")) {
    Column column{enum_field<Kind>(entry, "kind"), list_field(entry, "categories")};
    for (const char* flag : {"zoned", "mixed"})
      expect(!entry.contains(flag) || entry[flag].is_boolean(), flag, "must be true or false");
    if (entry.contains("zoned")) column.zoned = entry["zoned"].get<bool>();
    column.mixed = entry.value("mixed", false);
    expect(description.special.emplace(size_field(entry, "index"), std::move(column)).second,
           "index", "is repeated");
  }
  if (const Value& labels = field(document, "labels"); !labels.is_null()) {
    description.label_type = typed_field<std::string>(labels, "dtype");
    description.labels = list_field(labels, "values");
    expect(!description.labels.empty(), "values", "is empty");
  }
  validate(description, model);
  return description;
}

}  // namespace adaboost_cpp::json::detail
