// The model file that Python reads and writes, over nlohmann/json. Link adaboost_cpp::json.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "adaboost_cpp/json/description.hpp"
#include "adaboost_cpp/json/encoder.hpp"
#include "adaboost_cpp/json/file.hpp"
#include "adaboost_cpp/json/read.hpp"
#include "adaboost_cpp/json/write.hpp"
#include "adaboost_cpp/predictor.hpp"

namespace adaboost_cpp::json {

/// A model with its names, categories and labels. Immutable; any number of threads may use one.
///
/// A row is an array in the features' order, or an object keyed by their names. null is a missing
/// value, and so is a category that training never saw. Any other row throws InvalidInput.
class SavedModel {
 public:
  /// Throws InvalidInput if the description does not fit the model.
  explicit SavedModel(const Model& model, Description description = {})
      : SavedModel(model, detail::completed(std::move(description), model), "") {
    text_ = detail::write_text(model, description_);
  }

  /// Throws InvalidModel unless `text` is a whole, valid model file.
  static SavedModel parse(std::string text) {
    const Value document = detail::read_document(text);
    const Model model = detail::read_model(document);
    return {model, detail::read_description(document, model), std::move(text)};
  }

  const Model& model() const { return predictor_.model(); }
  const Description& description() const { return description_; }
  /// For many rows at once, after `encode`.
  const Predictor& predictor() const { return predictor_; }
  /// The file's content. That of a loaded model is unchanged, so saving it loses nothing.
  const std::string& text() const { return text_; }

  /// The row as the numbers that `predictor()` takes.
  std::vector<double> encode(const Value& row) const { return encoder_.encode(row); }

  /// The label of the class at a position that `Predictor::class_index` gave.
  Value label(std::size_t position) const {
    if (description_.labels.empty()) return model().history().classes.at(position);
    return description_.labels.at(position);
  }

  /// The row's label; for regression, its target.
  Value predict(const Value& row) const {
    if (model().history().is_regression())
      return predictor_.predict_targets(one_row(encode(row))).front();
    std::int64_t position = 0;
    predictor_.class_index(one_row(encode(row)), &position);
    return label(static_cast<std::size_t>(position));
  }

  std::vector<double> predict_proba(const Value& row) const {
    return predictor_.predict_proba(one_row(encode(row)));
  }

  std::vector<double> raw_score(const Value& row) const {
    return predictor_.raw_score(one_row(encode(row)));
  }

 private:
  SavedModel(const Model& model, Description description, std::string text)
      : predictor_(model),
        description_(std::move(description)),
        encoder_(description_, model.n_features()),
        text_(std::move(text)) {}

  static Matrix one_row(const std::vector<double>& numbers) {
    return Matrix::row_major(numbers.data(), 1, numbers.size());
  }

  Predictor predictor_;
  Description description_;
  detail::Encoder encoder_;
  std::string text_;
};

/// Throws std::filesystem::filesystem_error if the file cannot be read, and InvalidModel if it is
/// not a whole, valid model.
inline SavedModel load(const std::filesystem::path& path) {
  try {
    return SavedModel::parse(detail::read_file(path));
  } catch (const InvalidModel& error) {
    throw InvalidModel("Cannot load " + path.string() + ". " + error.what());
  }
}

/// Replaces the file atomically, or leaves it as it was and throws filesystem_error.
inline void save(const std::filesystem::path& path, const SavedModel& model) {
  detail::replace_file(path, model.text());
}

}  // namespace adaboost_cpp::json
