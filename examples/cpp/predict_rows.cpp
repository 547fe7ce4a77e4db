// Serves a saved model: reads a JSON row from each line of input, and writes an answer for each.
//
//   echo '{"age": 41, "city": "Oslo"}' | predict_rows model.json
#include <adaboost_cpp/json.hpp>
#include <exception>
#include <iostream>
#include <string>

namespace json = adaboost_cpp::json;

int main(int count, char** arguments) try {
  if (count != 2) {
    std::cerr << "usage: predict_rows MODEL < ROWS\n";
    return 2;
  }
  const json::SavedModel saved = json::load(arguments[1]);
  for (std::string line; std::getline(std::cin, line);) {
    const json::Value row = json::Value::parse(line);
    json::Value answer = {{"prediction", saved.predict(row)}, {"raw_score", saved.raw_score(row)}};
    if (!saved.model().history().is_regression())
      answer["probabilities"] = saved.predict_proba(row);
    std::cout << answer << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
