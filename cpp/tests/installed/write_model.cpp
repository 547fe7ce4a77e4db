// Writes a model file from C++. Standard input has the request, as JSON:
//   {"output", "rebuild": a model file}, or
//   {"output", "algorithm", "n_estimators", "max_depth", "categorical", "X", "y", "labels"}.
#include <adaboost_cpp/adaboost_cpp.hpp>
#include <adaboost_cpp/json.hpp>
#include <cmath>
#include <iostream>

namespace ada = adaboost_cpp;
namespace json = adaboost_cpp::json;

json::SavedModel rebuilt(const std::string& path) {
  const json::SavedModel loaded = json::load(path);
  return json::SavedModel(loaded.model(), loaded.description());
}

json::SavedModel trained(const json::Value& request) {
  std::vector<double> values;
  for (const json::Value& row : request["X"])
    for (const json::Value& cell : row) values.push_back(cell.is_null() ? NAN : cell.get<double>());
  const auto targets = request["y"].get<std::vector<double>>();
  const auto labels = request["y"].get<std::vector<std::int32_t>>();
  const auto x = ada::Matrix::row_major(values.data(), labels.size(), request["X"][0].size());

  ada::Options options;
  options.algorithm = ada::from_name<ada::Algorithm>(request["algorithm"].get<std::string>());
  request["n_estimators"].get_to(options.n_estimators);
  request["max_depth"].get_to(options.max_depth);
  request["categorical"].get_to(options.categorical_features);
  json::Description description;
  request["labels"].get_to(description.labels);
  return json::SavedModel(ada::train({x, labels.data(), targets.data()}, options), description);
}

int main() {
  const json::Value request = json::Value::parse(std::cin);
  json::save(request["output"].get<std::string>(),
             request.contains("rebuild") ? rebuilt(request["rebuild"].get<std::string>())
                                         : trained(request));
}
