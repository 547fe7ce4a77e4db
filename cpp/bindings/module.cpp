#include "bindings.hpp"

namespace adaboost_cpp::bindings {
namespace {

// Python's default `__reduce__` makes an instance of pybind11's base class, which aborts.
void refuse_pickling(const py::module_& module) {
  for (const auto& [name, value] : py::dict(module.attr("__dict__"))) {
    if (!PyType_Check(value.ptr()) || PyExceptionClass_Check(value.ptr())) continue;
    const std::string message = "The core's " + name.cast<std::string>() +
                                " cannot be pickled or copied. Use the estimator, or its model_.";
    value.attr("__reduce__") = py::cpp_function(
        [message](py::handle) { throw py::type_error(message); }, py::is_method(value));
  }
}

}  // namespace
}  // namespace adaboost_cpp::bindings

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
  refuse_pickling(module);
}
