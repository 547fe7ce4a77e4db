// A described model, and a folder to save it in.
#pragma once

#include <filesystem>

#include "adaboost_cpp/json.hpp"
#include "support.hpp"

namespace adaboost_cpp::tests {

namespace fs = std::filesystem;
using json::SavedModel;
using json::Value;

/// Three features. The category "c3" has the code 3, and so on.
inline json::Description description_for(Algorithm algorithm) {
  json::Description description;
  description.feature_names = {"größe \"\n\U0001F332", 7, "city"};
  for (int code = 0; code < 19; ++code)
    description.special[category_column].categories.push_back("c" + std::to_string(code));
  if (!is_regression(algorithm)) description.labels = {"high", "low", "中"};
  return description;
}

inline SavedModel described_model(Algorithm algorithm = Algorithm::samme) {
  return SavedModel(train(Sample(200, 3, 3).dataset(), options_for(algorithm, 3, 3)),
                    description_for(algorithm));
}

struct Folder {
  Folder() { fs::create_directory(path); }
  Folder(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  std::ptrdiff_t size() const { return std::distance(fs::directory_iterator(path), {}); }

  const fs::path path =
      fs::temp_directory_path() / ("adaboost_cpp-" + std::to_string(std::random_device()()));
};

}  // namespace adaboost_cpp::tests
