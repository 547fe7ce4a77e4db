#include "adaboost_cpp/explain.hpp"

#include "bindings.hpp"

namespace adaboost_cpp::bindings {

void bind_explain(py::module_& module) {
  py::class_<Explainer>(module, "Explainer")
      .def(py::init<Predictor>(), py::call_guard<WithoutGil>())
      .def("base_values", [](const Explainer& self) { return to_array(self.base_values()); })
      .def("values",
           [](const Explainer& self, py::handle x, int n_jobs) {
             const Matrix matrix = view_of(x);
             // NumPy's zeros take no memory until they are written, and wide tables write few.
             auto out = py::module_::import("numpy")
                            .attr("zeros")(py::make_tuple(matrix.rows, matrix.columns,
                                                          self.base_values().size()))
                            .cast<py::array_t<double>>();
             double* data = out.mutable_data();
             {
               const WithoutGil unlocked;
               self.add_values(matrix, data, {n_jobs, check_signals});
             }
             return out;
           })
      .def("step_functions", [](const Explainer& self) {
        py::list functions;
        for (const StepFunction& own : self.step_functions())
          functions.append(py::make_tuple(own.feature, own.categorical, to_array(own.marks),
                                          to_array(own.values)));
        return functions;
      });
}

}  // namespace adaboost_cpp::bindings
