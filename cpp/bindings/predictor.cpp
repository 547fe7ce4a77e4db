#include "adaboost_cpp/predictor.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>

#include "adaboost_cpp/names.hpp"
#include "bindings.hpp"
#include "model/scores.hpp"
#include "predict/median.hpp"
#include "predict/outputs.hpp"
#include "runtime/buffer.hpp"

namespace adaboost_cpp::bindings {
namespace {

template <class Job>
void without_gil(std::size_t rows, Job job) {
  // Getting the GIL back can take longer than scoring a few rows.
  std::optional<WithoutGil> unlocked;
  if (rows > 16) unlocked.emplace();
  job();
}

// `columns` 0 stands for a 1-D array.
template <class T, class Fill>
py::array_t<T> compute(std::size_t rows, std::size_t columns, Fill fill) {
  const auto size = [](std::size_t count) { return static_cast<py::ssize_t>(count); };
  py::array_t<T> out =
      columns ? py::array_t<T>({size(rows), size(columns)}) : py::array_t<T>(size(rows));
  without_gil(rows, [&, data = out.mutable_data()] { fill(data); });
  return out;
}

// Python names an output by its position, and has one more: the positions of the classes.
constexpr int class_index = 4;

// Gives `fill` the output's memory, as doubles or as positions of classes.
template <class Fill>
py::array compute_output(const History& history, int output, std::size_t rows, Fill fill) {
  if (output < 0 || output > class_index) throw py::value_error("There is no such output.");
  if (output == class_index) return compute<std::int64_t>(rows, 0, fill);
  const std::size_t columns = columns_of(history, Output(output));
  const bool flat =
      columns == 1 && (Output(output) == Output::raw_score || history.classes.size() != 1);
  return compute<double>(rows, flat ? 0 : columns, fill);
}

template <class... Cases>
struct Either : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Either(Cases...) -> Either<Cases...>;

py::array predict(const Predictor& self, py::handle x, int output, int n_jobs) {
  const Matrix matrix = view_of(x);
  return compute_output(
      self.model().history(), output, matrix.rows,
      Either{[&](double* out) { self.write(Output(output), matrix, out, {n_jobs, check_signals}); },
             [&](std::int64_t* out) { self.class_index(matrix, out, {n_jobs, check_signals}); }});
}

// Looked up at import, because the lookup would slow the prediction of a single row.
PyTypeObject* ndarray_type = nullptr;

// Whether `x` is an array of floats that the model can read as it is.
bool reads(const Predictor& self, py::handle x) {
  if (Py_TYPE(x.ptr()) != ndarray_type) return false;
  const auto array = py::reinterpret_borrow<py::array>(x);
  const py::dtype dtype = array.dtype();
  return array.ndim() == 2 && std::size_t(array.shape(1)) == self.model().n_features() &&
         (dtype.char_() == 'f' || dtype.char_() == 'd') && dtype.byteorder() == '=' &&
         (array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_);
}

// `reads` and `predict` in one call, since a second would add a tenth to the time of a single row.
py::object predict_plain(const Predictor& self, py::handle x, int output, int n_jobs) {
  return reads(self, x) ? py::object(predict(self, x, output, n_jobs)) : py::none();
}

class StageIterator {
 public:
  StageIterator(const Predictor& predictor, py::object x, int output, int n_jobs)
      : x_(std::move(x)),
        matrix_(view_of(x_)),
        model_(predictor.model()),
        output_(output),
        stages_(predictor, matrix_, {n_jobs, check_signals}) {}

  /// Makes each stage hold these labels, in place of their positions.
  void name_classes(const py::array& labels) {
    const py::dtype type = labels.dtype();
    const bool plain = type.kind() == 'O' || !type.attr("hasobject").cast<bool>();
    if (!plain || labels.ndim() != 1 || !(labels.flags() & py::array::c_style) ||
        std::size_t(labels.size()) != model_.history().classes.size())
      throw py::value_error("The labels do not fit the model.");
    labels_ = labels;
  }

  py::array next() {
    if (labels_) return labels_->dtype().kind() == 'O' ? next_objects() : next_labels();
    return compute_output(
        model_.history(), output_, matrix_.rows,
        Either{[&](double* out) { or_stop(stages_.next(out, Output(output_))); },
               [&](std::int64_t* out) { or_stop(stages_.next_class_index(out)); }});
  }

 private:
  static void or_stop(bool went_on) {
    if (!went_on) throw py::stop_iteration();
  }

  void write_labels(void* out) {
    const LabelTable labels{labels_->data(), static_cast<std::size_t>(labels_->itemsize())};
    without_gil(matrix_.rows, [&] { or_stop(stages_.next_labels(labels, out)); });
  }

  py::array next_labels() {
    py::array out(labels_->dtype(), static_cast<py::ssize_t>(matrix_.rows));
    write_labels(out.mutable_data());
    return out;
  }

  // The array gets the objects only once nothing can fail, with a reference for each.
  py::array next_objects() {
    PyObject** found = objects_.reserve(matrix_.rows);
    write_labels(found);
    py::array out(labels_->dtype(), static_cast<py::ssize_t>(matrix_.rows));
    std::transform(found, found + matrix_.rows, static_cast<PyObject**>(out.mutable_data()),
                   [](PyObject* label) { return py::handle(label).inc_ref().ptr(); });
    return out;
  }

  py::object x_;
  Matrix matrix_;
  Model model_;
  int output_;
  Stages stages_;
  std::optional<py::array> labels_;
  Buffer<PyObject*> objects_;
};

// For scores that Python has added up itself, as for a foreign learner: turns the sums of the first
// `rounds` rounds into an output.
py::array output_of_sums(const History& history, std::size_t rounds, int output,
                         const Array<double>& sums) {
  const auto rows = static_cast<std::size_t>(sums.shape(0));
  if (static_cast<std::size_t>(sums.size()) != rows * history.outputs() || rounds == 0 ||
      rounds > history.rounds() ||
      (!history.temperature.empty() && rounds > history.temperature.size()))
    throw py::value_error("The sums do not fit the history.");
  const double total = std::accumulate(history.alpha.data(), history.alpha.data() + rounds, 0.0);
  const Stage stage{history, rounds, total * score_tolerance, total};
  return compute_output(
      history, output, rows,
      Either{[&](double* out) { write_output(stage, Output(output), sums.data(), rows, out); },
             [&](std::int64_t* out) { write_class_index(stage, sums.data(), rows, out); }});
}

// For foreign regressors. `predictions` has a row for each of them.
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
  ndarray_type = py::detail::npy_api::get().PyArray_Type_;

  py::class_<StageIterator>(module, "Stages")
      .def("__iter__", [](const py::object& self) { return self; })
      .def("name_classes", &StageIterator::name_classes)
      .def("__next__", &StageIterator::next);

  py::class_<Predictor>(module, "Predictor")
      .def(py::init([](const Model& model, const std::string& engine) {
             const WithoutGil unlocked;
             return Predictor(model, from_name<Engine>(engine));
           }),
           py::arg("model"), py::arg("engine") = "auto")
      .def("predict", predict)
      .def("reads", reads)
      .def("predict_plain", predict_plain)
      .def("apply",
           [](const Predictor& self, py::handle x, std::size_t tree, int n_jobs) {
             const Matrix matrix = view_of(x);
             return compute<std::int32_t>(matrix.rows, 0, [&](std::int32_t* out) {
               self.apply(matrix, tree, out, {n_jobs, check_signals});
             });
           })
      .def("stages",
           [](const Predictor& self, const py::object& x, int output, int n_jobs) {
             return std::make_unique<StageIterator>(self, x, output, n_jobs);
           })
      .def("contributions", [](const Predictor& self) { return to_array(self.contributions()); })
      .def_property_readonly("tie_tolerance", &Predictor::tie_tolerance);

  module.attr("ENGINES") = names_of(Engine{});
  module.attr("RAW_SCORE") = static_cast<int>(Output::raw_score);
  module.attr("DECISIONS") = static_cast<int>(Output::decisions);
  module.attr("PROBABILITIES") = static_cast<int>(Output::probabilities);
  module.attr("TARGETS") = static_cast<int>(Output::targets);
  module.attr("CLASS_INDEX") = class_index;
  module.def("output_of_sums", output_of_sums);
  module.def("weighted_median", weighted_median);
}

}  // namespace adaboost_cpp::bindings
