#include <optional>

#include "adaboost_cpp/forest.hpp"
#include "adaboost_cpp/names.hpp"
#include "adaboost_cpp/replay.hpp"
#include "adaboost_cpp/train.hpp"
#include "bindings.hpp"
#include "data.hpp"
#include "objective/losses/loss_function.hpp"
#include "train/best_prefix.hpp"
#include "train/cross_validation.hpp"

namespace adaboost_cpp::bindings {
namespace {

std::vector<double> to_vector(py::handle object) {
  const Array<double> array = as_array<double>(object);
  return {array.data(), array.data() + array.size()};
}

Extras extras_of(const Data* validation, const py::object& on_round) {
  Extras extras;
  if (validation) extras.validation = validation->view;
  extras.poll = check_signals;
  if (!on_round.is_none())
    extras.on_round = [&on_round](const History& history) {
      const WithGil gil;
      for (const auto& [name, scores] : {std::pair("held-out score", &history.validation_score),
                                         std::pair("training loss", &history.train_loss),
                                         std::pair("learner's error", &history.error)})
        if (!scores->empty()) return void(on_round(name, scores->back()));
      on_round();
    };
  return extras;
}

WatchWeights watcher_of(const py::function& watch) {
  return [&watch](std::size_t rounds, const std::vector<double>& weights) {
    const WithGil gil;
    watch(rounds, to_array(weights));
  };
}

void bind_replay(py::module_& module) {
  module.def("replay", [](const Data& data, const Model& model, const Options options,
                          const py::function& watch) {
    const WithoutGil unlocked;
    return replay(data.view, model, options, watcher_of(watch), check_signals);
  });

  module.def(
      "replay_learners", [](const Data& data, const History& history, const py::function& predict,
                            const Options options, const py::function& watch) {
        const auto predictions = [&predict](std::size_t round, const std::vector<double>&) {
          const WithGil gil;
          return Predictions{to_vector(predict(round)), {}};
        };
        const WithoutGil unlocked;
        return replay(data.view, history, predictions, options, watcher_of(watch), check_signals);
      });
}

void bind_cross_validation(py::module_& module) {
  using Parts = std::vector<std::tuple<const Data*, const Data*, double>>;
  const auto make = [](const Parts& parts, const Options options) {
    std::vector<Fold> folds;
    for (const auto& [training, validation, share] : parts)
      folds.push_back({training->view, validation->view, share});
    const WithoutGil unlocked;
    return std::make_unique<CrossValidation>(folds, options, check_signals);
  };
  py::class_<CrossValidation>(module, "CrossValidation")
      .def(py::init(make), py::keep_alive<1, 2>())
      .def("boost", [](CrossValidation& self, const std::tuple<int, double, int, int>& trial,
                       std::size_t count, const py::function& watch) {
        const auto report = [&watch](std::size_t rounds, double loss) {
          const WithGil gil;
          watch(rounds, loss);
        };
        const WithoutGil unlocked;
        const auto [leaves, rate, rounds, patience] = trial;
        return self.boost({leaves, rate, rounds, patience}, count, report);
      });
}

}  // namespace

void bind_training(py::module_& module) {
  using Values = std::optional<Array<double>>;
  py::class_<Data>(module, "Data")
      .def(py::init<py::object, std::optional<Array<std::int32_t>>, Values, Values, Values>(),
           py::arg("x"), py::kw_only(), py::arg("labels") = py::none(),
           py::arg("targets") = py::none(), py::arg("weights") = py::none(),
           py::arg("initial_scores") = py::none());

  module.def(
      "train",
      [](const Data& data, const Options options, const Data* validation,
         std::optional<Model> warm_start, const py::object& on_round,
         const py::object& should_stop) {
        Extras extras = extras_of(validation, on_round);
        if (!should_stop.is_none())
          extras.should_stop = [&should_stop](const History& history) {
            const WithGil gil;
            return should_stop(History(history)).cast<bool>();
          };
        extras.warm_start = std::move(warm_start);
        const WithoutGil unlocked;
        return train(data.view, options, extras);
      },
      py::arg("data"), py::arg("options"), py::arg("validation"), py::arg("warm_start"),
      py::arg("on_round"), py::arg("should_stop") = py::none());

  module.def("gradient_losses", [] {
    py::dict losses;
    for (const GradientLoss& loss : gradient_losses())
      losses[loss.name] = py::make_tuple(name_of(loss.task), loss.distributable);
    return losses;
  });

  module.def("link_of_loss",
             [](const std::string& name) { return name_of(make_loss(name, {})->link()); });

  bind_replay(module);
  bind_cross_validation(module);

  module.def("out_of_bag", [](const Predictor& forest, const Data& data, const Options options) {
    std::vector<double> predictions;
    {
      const WithoutGil unlocked;
      predictions = out_of_bag(forest, data.view, options, check_signals);
    }
    return to_array(predictions);
  });

  module.def("best_prefix", [](std::size_t rounds, const py::function& error_of) {
    return best_prefix(rounds, [&](std::size_t count) { return error_of(count).cast<double>(); });
  });

  module.def("boost", [](const Data& data, const Options options, const Data* validation,
                         const std::optional<History> earlier, const py::function& fit,
                         const py::object& on_round) {
    const Extras extras = extras_of(validation, on_round);
    const auto fit_learner = [&fit](std::size_t round, const std::vector<double>& weights) {
      const WithGil gil;
      const py::tuple outputs = fit(round, to_array(weights));
      return Predictions{to_vector(outputs[0]), to_vector(outputs[1])};
    };
    const WithoutGil unlocked;
    return boost(data.view, fit_learner, options, extras, earlier.value_or(History{}));
  });
}

}  // namespace adaboost_cpp::bindings
