#include "adaboost_cpp/predictor.hpp"

#include <optional>

#include "bindings.hpp"
#include "model/scores.hpp"
#include "predict/median.hpp"

namespace adaboost_cpp::bindings {
namespace {

// `columns` 0 stands for a 1-D array.
template <class T, class Fill>
py::array_t<T> compute(std::size_t rows, std::size_t columns, Fill fill) {
  const auto size = [](std::size_t count) { return static_cast<py::ssize_t>(count); };
  py::array_t<T> out =
      columns ? py::array_t<T>({size(rows), size(columns)}) : py::array_t<T>(size(rows));
  T* data = out.mutable_data();
  // Getting the GIL back can take longer than scoring a few rows.
  std::optional<py::gil_scoped_release> unlocked;
  if (rows > 16) unlocked.emplace();
  fill(data);
  unlocked.reset();
  return out;
}

std::size_t score_columns(const Model& model) {
  return model.history().outputs() > 1 ? model.history().outputs() : 0;
}

struct StageIterator {
  py::object x;
  std::size_t rows, columns;
  Stages stages;
};

py::array_t<double> probabilities(const Array<double>& scores, std::size_t classes,
                                  double temperature) {
  const auto rows = static_cast<std::size_t>(scores.shape(0));
  if (static_cast<std::size_t>(scores.size()) != rows * (classes > 2 ? classes : 1))
    throw py::value_error("The scores do not fit the classes.");
  return compute<double>(rows, classes, [&](double* out) {
    to_probabilities(scores.data(), rows, classes, temperature, out);
  });
}

// For learners that are not the core's: one row of predictions per learner.
py::array_t<double> weighted_median(const Array<double>& predictions,
                                    const Array<double>& weights) {
  const auto learners = static_cast<std::size_t>(weights.size());
  if (learners == 0 || predictions.ndim() != 2 || predictions.shape(0) != weights.size())
    throw py::value_error("The predictions do not fit the weights.");
  const auto rows = static_cast<std::size_t>(predictions.shape(1));
  return compute<double>(rows, 0, [&](double* out) {
    median_of_rows(predictions.data(), rows, {weights.data(), learners}, out);
  });
}

}  // namespace

void bind_predictor(py::module_& module) {
  py::class_<StageIterator>(module, "Stages")
      .def("__iter__", [](const py::object& self) { return self; })
      .def("__next__", [](StageIterator& self) {
        return compute<double>(self.rows, self.columns, [&](double* out) {
          if (!self.stages.next(out)) throw py::stop_iteration();
        });
      });

  py::class_<Predictor>(module, "Predictor")
      .def(py::init<Model>(), py::call_guard<py::gil_scoped_release>())
      .def("raw_score",
           [](const Predictor& self, py::handle x, int n_jobs) {
             const Matrix matrix = view_of(x);
             return compute<double>(matrix.rows, score_columns(self.model()), [&](double* out) {
               self.raw_score(matrix, out, {n_jobs, check_signals});
             });
           })
      .def("class_index",
           [](const Predictor& self, py::handle x, int n_jobs) {
             const Matrix matrix = view_of(x);
             return compute<std::int64_t>(matrix.rows, 0, [&](std::int64_t* out) {
               self.class_index(matrix, out, {n_jobs, check_signals});
             });
           })
      .def("predict_proba",
           [](const Predictor& self, py::handle x, int n_jobs) {
             const Matrix matrix = view_of(x);
             return compute<double>(
                 matrix.rows, self.model().history().classes.size(),
                 [&](double* out) { self.predict_proba(matrix, out, {n_jobs, check_signals}); });
           })
      .def("apply",
           [](const Predictor& self, py::handle x, std::size_t tree, int n_jobs) {
             const Matrix matrix = view_of(x);
             return compute<std::int32_t>(matrix.rows, 0, [&](std::int32_t* out) {
               self.apply(matrix, tree, out, {n_jobs, check_signals});
             });
           })
      .def("stages",
           [](const Predictor& self, const py::object& x, int n_jobs) {
             const Matrix matrix = view_of(x);
             return new StageIterator{x, matrix.rows, score_columns(self.model()),
                                      Stages(self, matrix, {n_jobs, check_signals})};
           })
      .def("contributions", [](const Predictor& self) { return to_array(self.contributions()); })
      .def_property_readonly("tie_tolerance", &Predictor::tie_tolerance);

  module.def("probabilities", probabilities);
  module.def("weighted_median", weighted_median);
  module.def("settle_ties", [](const Array<double>& scores, std::size_t classes, double reach) {
    const auto size = static_cast<std::size_t>(scores.size());
    const std::size_t outputs = classes > 2 ? classes : 1;
    return compute<double>(size / outputs, outputs > 1 ? outputs : 0, [&](double* out) {
      std::copy_n(scores.data(), size / outputs * outputs, out);
      settle_ties(out, size / outputs, classes, reach * score_tolerance);
    });
  });
}

}  // namespace adaboost_cpp::bindings
