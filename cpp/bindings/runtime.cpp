#include <string>

#include "adaboost_cpp/errors.hpp"
#include "bindings.hpp"
#include "runtime/cores.hpp"
#include "simd/dispatch.hpp"

#ifdef _WIN32
#include "adaboost_cpp/json/file_windows.hpp"
#endif

// threadpoolctl finds these two by name.
extern "C" {
PYBIND11_EXPORT int adaboost_cpp_get_num_threads() {
  return static_cast<int>(adaboost_cpp::default_threads());
}
PYBIND11_EXPORT void adaboost_cpp_set_num_threads(int threads) {
  // Restoring the automatic number makes it automatic again.
  adaboost_cpp::set_default_threads(0);
  if (threads > 0 && threads != adaboost_cpp_get_num_threads())
    adaboost_cpp::set_default_threads(static_cast<std::size_t>(threads));
}
}

namespace adaboost_cpp::bindings {

void check_signals() {
  const WithGil gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void bind_runtime(py::module_& module) {
  // The kernels are chosen under a lock, which a fork during their first use would leave locked.
  try {
    kernels();
  } catch (const InvalidInput&) {
    // The first call that needs the kernels reports a wrong ADABOOST_CPP_ISA.
  }

  module.def("instruction_set", [] { return kernels().name; });
  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (const Kernels* table : supported_kernels()) names.emplace_back(table->name);
    return names;
  });
#ifdef _WIN32
  module.def("copy_security", &json::detail::copy_security);
#endif
  module.attr("MAX_ROWS") = max_rows;
  module.attr("MAX_FEATURES") = max_columns;
  module.attr("MAX_CLASSES") = max_classes;
  module.attr("MAX_CATEGORIES") = max_category + 1;
  module.attr("MAX_GRID_STEPS") = max_grid_steps;
}

}  // namespace adaboost_cpp::bindings
