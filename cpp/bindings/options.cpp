#include "adaboost_cpp/options.hpp"

#include "adaboost_cpp/names.hpp"
#include "bindings.hpp"
#include "train/checks.hpp"

namespace adaboost_cpp::bindings {

void bind_options(py::module_& module) {
  py::class_<Options> options(module, "Options");
  options.def(py::init([] { return with_depth({}); }))
      .def_readwrite("n_estimators", &Options::n_estimators)
      .def_readwrite("learning_rate", &Options::learning_rate)
      .def_readwrite("gradient_loss", &Options::gradient_loss)
      .def_readwrite("quantile", &Options::quantile)
      .def_readwrite("tweedie_power", &Options::tweedie_power)
      .def_readwrite("l2_regularization", &Options::l2_regularization)
      .def_readwrite("tol", &Options::tol)
      .def_readwrite("keep_late_rounds", &Options::keep_late_rounds)
      .def_readwrite("max_bins", &Options::max_bins)
      .def_readwrite("grid_steps", &Options::grid_steps)
      .def_readwrite("max_depth", &Options::max_depth)
      .def_readwrite("max_leaf_nodes", &Options::max_leaf_nodes)
      .def_readwrite("min_samples_leaf", &Options::min_samples_leaf)
      .def_readwrite("min_weight_fraction_leaf", &Options::min_weight_fraction_leaf)
      .def_readwrite("min_samples_split", &Options::min_samples_split)
      .def_readwrite("max_features", &Options::max_features)
      .def_readwrite("categorical_features", &Options::categorical_features)
      .def_readwrite("min_impurity_decrease", &Options::min_impurity_decrease)
      .def_readwrite("ccp_alpha", &Options::ccp_alpha)
      .def_readwrite("monotonic_cst", &Options::monotonic_cst)
      .def_readwrite("interaction_cst", &Options::interaction_cst)
      .def_readwrite("max_interacting", &Options::max_interacting)
      .def_readwrite("subsample", &Options::subsample)
      .def_readwrite("random_state", &Options::random_state)
      .def_readwrite("early_stopping", &Options::early_stopping)
      .def_readwrite("n_iter_no_change", &Options::n_iter_no_change)
      .def_readwrite("stop_at_zero_error", &Options::stop_at_zero_error)
      .def_readwrite("n_jobs", &Options::n_jobs);
  const auto by_name = [&]<class Enum>(const char* name, Enum Options::* member) {
    options.def_property(
        name, [member](const Options& self) { return name_of(self.*member); },
        [member](Options& self, const std::string& text) { self.*member = from_name<Enum>(text); });
  };
  by_name("algorithm", &Options::algorithm);
  by_name("loss", &Options::loss);
  by_name("criterion", &Options::criterion);
  by_name("splitter", &Options::splitter);
  by_name("split_method", &Options::split_method);
  by_name("sampling", &Options::sampling);
  by_name("scoring", &Options::scoring);
  by_name("calibration", &Options::calibration);
}

}  // namespace adaboost_cpp::bindings
