#include "adaboost_cpp/model.hpp"

#include <map>
#include <optional>

#include "adaboost_cpp/names.hpp"
#include "bindings.hpp"
#include "model/classes.hpp"

namespace adaboost_cpp::bindings {
namespace {

// Read-only views that keep their owner alive.
template <class Arrays>
py::dict views_of(const py::object& owner) {
  py::dict views;
  Arrays::each_array(
      owner.cast<const Arrays&>(), [&]<class T>(const char* name, const std::vector<T>& array) {
        py::array_t<T> view(static_cast<py::ssize_t>(array.size()), array.data(), owner);
        view.attr("setflags")(false);
        views[name] = view;
      });
  return views;
}

template <class Arrays>
Arrays copy_of(const py::dict& arrays) {
  Arrays out;
  Arrays::each_array(out, [&]<class T>(const char* name, std::vector<T>& array) {
    if (!arrays.contains(name)) return;
    const auto given = arrays[name].cast<Array<T>>();
    array.assign(given.data(), given.data() + given.size());
  });
  return out;
}

using Names = std::map<std::string, std::string>;

// Without a form, the history gets its algorithm's.
History make_history(const std::string& algorithm, const std::string& stop_reason,
                     const py::dict& arrays, std::optional<Names> form, const std::string& loss) {
  History history = copy_of<History>(arrays);
  history.algorithm = from_name<Algorithm>(algorithm);
  history.loss = loss;
  history.stop_reason = from_name<StopReason>(stop_reason);
  history.form = form_of(history.algorithm);
  if (form)
    Form::each_field(history.form, [&]<class Enum>(const char* name, Enum& field) {
      field = from_name<Enum>((*form)[name]);
    });
  return history;
}

Names names_of_form(const History& history) {
  Names names;
  Form::each_field(history.form,
                   [&](const char* name, auto field) { names[name] = name_of(field); });
  return names;
}

}  // namespace

void bind_model(py::module_& module) {
  py::class_<History>(module, "History")
      .def(py::init(&make_history), py::arg("algorithm"), py::arg("stop_reason"), py::arg("arrays"),
           py::arg("form") = py::none(), py::arg("loss") = "")
      .def(py::init())
      .def_property_readonly("algorithm",
                             [](const History& self) { return name_of(self.algorithm); })
      .def_property_readonly("stop_reason",
                             [](const History& self) { return name_of(self.stop_reason); })
      .def_property_readonly("form", names_of_form)
      .def_readonly("loss", &History::loss)
      .def("arrays", views_of<History>);

  py::class_<Trees>(module, "Trees")
      .def(py::init(&copy_of<Trees>))
      .def(py::init())
      .def("arrays", views_of<Trees>);

  py::class_<Model>(module, "Model")
      .def(py::init<std::size_t, History, Trees>())
      .def_property_readonly("n_features", &Model::n_features)
      .def_property_readonly("history", &Model::history)
      .def_property_readonly("trees", &Model::trees)
      .def("with_classes", with_classes)
      .def("truncate", &Model::truncate)
      .def("feature_importances",
           [](const Model& self) { return to_array(self.feature_importances()); });
}

}  // namespace adaboost_cpp::bindings
