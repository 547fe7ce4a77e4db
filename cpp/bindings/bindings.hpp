// What the binding files share: views of NumPy arrays, and the way to let Ctrl-C through.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <vector>

#include "adaboost_cpp/matrix.hpp"
#include "gil.hpp"

namespace adaboost_cpp::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// A view of an aligned 2-D float array, or of a tuple (format, shape, data, indices, indptr).
Matrix view_of(py::handle x);

/// Throws if a signal handler raised. For a thread that does not hold the GIL.
void check_signals();

template <class T>
py::array_t<T> to_array(const std::vector<T>& values) {
  // NumPy's own copy would give up the GIL, and pybind11 misses its running out of memory.
  py::array_t<T> array(static_cast<py::ssize_t>(values.size()));
  std::ranges::copy(values, array.mutable_data());
  return array;
}

/// What a Python function returned, as an array.
template <class T>
Array<T> as_array(py::handle object) {
  Array<T> array = Array<T>::ensure(object);
  if (!array) throw py::type_error("The core was given something other than an array of numbers.");
  return array;
}

void bind_runtime(py::module_& module);
void bind_options(py::module_& module);
void bind_shard(py::module_& module);
void bind_model(py::module_& module);
void bind_predictor(py::module_& module);
void bind_explain(py::module_& module);
void bind_training(py::module_& module);

}  // namespace adaboost_cpp::bindings
