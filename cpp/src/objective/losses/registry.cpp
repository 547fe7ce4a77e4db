// The losses by name.
#include "objective/losses/exponential.hpp"
#include "objective/losses/huber.hpp"
#include "objective/losses/log_loss.hpp"
#include "objective/losses/pinball.hpp"
#include "objective/losses/squared_error.hpp"
#include "objective/losses/tweedie.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

struct LossEntry {
  GradientLoss description;
  std::unique_ptr<LossFunction> (*make)(const Options&);
};

template <class Make>
constexpr LossEntry entry(const char* name, Task task, Make) {
  using Made = std::invoke_result_t<Make, Options>;
  return {{name, task, !std::is_base_of_v<QuantileBased, Made>},
          [](const Options& options) -> std::unique_ptr<LossFunction> {
            return std::make_unique<Made>(Make{}(options));
          }};
}

constexpr LossEntry loss_entries[] = {
    entry("log_loss", Task::classification, [](const Options&) { return LogLoss(); }),
    entry("exponential", Task::classification, [](const Options&) { return Exponential(); }),
    entry("squared_error", Task::regression, [](const Options&) { return SquaredError(); }),
    entry("absolute_error", Task::regression, [](const Options&) { return Pinball(0.5, 2); }),
    entry("huber", Task::regression, [](const Options& o) { return Huber(o.quantile); }),
    entry("quantile", Task::regression, [](const Options& o) { return Pinball(o.quantile, 1); }),
    entry("poisson", Task::regression, [](const Options&) { return Tweedie(1); }),
    entry("gamma", Task::regression, [](const Options&) { return Tweedie(2); }),
    entry("tweedie", Task::regression, [](const Options& o) { return Tweedie(o.tweedie_power); }),
};

const LossEntry& entry_named(std::string_view name) {
  const auto found = std::ranges::find_if(
      loss_entries, [&](const LossEntry& own) { return own.description.name == name; });
  require(found != std::end(loss_entries), "Gradient boosting has no loss named '",
          name.substr(0, 100), "'.");
  return *found;
}

}  // namespace

std::vector<GradientLoss> gradient_losses() {
  std::vector<GradientLoss> losses;
  for (const LossEntry& own : loss_entries) losses.push_back(own.description);
  return losses;
}

const GradientLoss& describe_loss(std::string_view name) { return entry_named(name).description; }

std::unique_ptr<LossFunction> make_loss(std::string_view name, const Options& options) {
  return entry_named(name).make(options);
}

}  // namespace adaboost_cpp
