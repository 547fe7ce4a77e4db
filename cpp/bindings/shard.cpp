#include "train/shard/shard.hpp"

#include <memory>
#include <optional>

#include "bindings.hpp"
#include "data.hpp"
#include "objective/base_score.hpp"
#include "train/shard/row_hashes.hpp"

namespace adaboost_cpp::bindings {
namespace {

// Histograms are large, and copying them would cost more than sending them.
template <class T>
py::array_t<T> borrowed(std::vector<T>& values) {
  return py::array_t<T>(std::ssize(values), values.data(), py::none());
}

// `combine` overwrites its arrays, which it must not keep, and answers false if a peer is lost. The
// shard keeps it alive.
Reducer::Combine combine_through(py::handle combine) {
  return [combine](Message& message) {
    const WithGil gil;
    const py::object complete =
        combine(borrowed(message.counts), borrowed(message.sums), borrowed(message.peaks));
    if (!complete.cast<bool>()) throw ShardLost();
  };
}

std::unique_ptr<Shard> make_shard(const std::vector<py::array>& arrays,
                                  const std::vector<std::int64_t>& piece_order, const Data& rows,
                                  std::size_t classes, const Options options, std::size_t rank,
                                  std::size_t count, const py::function& combine) {
  std::vector<Matrix> pieces;
  for (const py::array& array : arrays) pieces.push_back(view_of(array));
  const WithoutGil unlocked;
  return std::make_unique<Shard>(pieces, piece_order, rows.view, classes, options,
                                 Reducer(rank, count, combine_through(combine)));
}

}  // namespace

void bind_shard(py::module_& module) {
  py::register_exception<ShardLost>(module, "PeerLost");

  py::class_<Shard>(module, "Shard")
      .def(py::init(&make_shard), py::keep_alive<1, 9>())
      .def("train",
           [](Shard& self, std::pair<std::size_t, std::size_t> distinct, const Data* validation,
              const std::optional<Model> earlier, const py::function& on_round) {
             const WithoutGil unlocked;
             return self.train({distinct.first, distinct.second},
                               validation ? &validation->view : nullptr, earlier, [&on_round] {
                                 const WithGil gil;
                                 on_round();
                               });
           });

  // Python checks each partition, so that an error can name it. A shard would give the number of a
  // row among its own, which tells the user nothing.
  module.def(
      "check_targets", [](const Array<double>& targets, const std::optional<Array<double>>& weights,
                          const Options& options, const std::string& name) {
        const auto rows = static_cast<std::size_t>(targets.size());
        const double* counted = one_per_row(weights, rows);
        const auto loss = make_loss(options.gradient_loss, options);
        for (std::size_t row = 0; row < rows; ++row)
          if (!counted || counted[row] > 0)
            check_target(*loss, options.gradient_loss, name.c_str(), targets.data()[row], row);
      });

  module.def("hash_into_buckets",
             [](const py::array& x, const std::optional<Array<std::int32_t>>& labels,
                const std::optional<Array<double>>& weights, std::size_t buckets, int n_jobs) {
               Dataset data{view_of(x)};
               data.labels = one_per_row(labels, data.features.rows);
               data.weights = one_per_row(weights, data.features.rows);
               std::vector<std::vector<Hash>> dealt;
               {
                 const WithoutGil unlocked;
                 Threads threads(n_jobs);
                 dealt = hash_into_buckets(data, buckets, threads);
               }
               py::list arrays;
               for (const std::vector<Hash>& bucket : dealt) arrays.append(to_array(bucket));
               return arrays;
             });

  module.def("count_distinct", [](const Array<Hash>& hashes, int n_jobs) {
    const auto size = static_cast<std::size_t>(hashes.size());
    const WithoutGil unlocked;
    Threads threads(n_jobs);
    return count_distinct(hashes.data(), size, threads);
  });
}

}  // namespace adaboost_cpp::bindings
