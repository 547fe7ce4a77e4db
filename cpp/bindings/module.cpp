#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace adaboost_cpp::bindings;
  module.doc() = "The compiled core. Private: use the adaboost_cpp package.";
  bind_runtime(module);
  bind_options(module);
  bind_model(module);
  bind_shard(module);
  bind_predictor(module);
  bind_explain(module);
  bind_training(module);
}
