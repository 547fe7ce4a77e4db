#include "predict/dispatcher.hpp"

namespace adaboost_cpp {

// The leaves of several rounds are found in one pass over X, and used up one round at a time.
struct Stages::State {
  /// Calls `write(stage, sums, begin, count)` on each strip, which costs `nanoseconds` per sum.
  template <class Write>
  bool next(std::size_t nanoseconds, Write write) {
    const History& history = dispatcher->model.history();
    require(!interrupted, "A stage was interrupted, so no later one can be computed. Start again.");
    if (rounds == history.rounds()) return false;
    if (rounds == last_found) find_more_leaves();
    const std::size_t outputs = history.outputs();
    Stage stage = dispatcher->stage(++rounds);
    stage.cold = reader.rows() * outputs * sizeof(double) > 12 << 20;
    // A strip's sums should stay in the nearest cache until they are written.
    const std::size_t length = ceil_div(8, outputs) * block_rows;
    interrupted = true;
    each_strip(
        reader.rows(), length, nanoseconds * (median ? rounds : outputs), how,
        [&](std::size_t begin, std::size_t count) {
          double* own = sums.data() + begin * outputs;
          if (median) {
            dispatcher->median.find(leaves.data() + begin, reader.rows(), rounds, count, own);
          } else {
            if (rounds == 1) std::fill_n(own, count * outputs, 0);
            for (std::size_t tree = (rounds - 1) * per_round; tree < rounds * per_round; ++tree)
              dispatcher->contributions.add(leaves_of(tree) + begin, count, own);
          }
          write(stage, own, begin, count);
        });
    interrupted = false;
    return true;
  }

  void find_more_leaves() {
    const std::size_t rows = reader.rows();
    const std::size_t left = dispatcher->model.history().rounds() - rounds;
    // A larger batch costs page faults, and a smaller one more passes over a wide table.
    const std::size_t batch = std::clamp<std::size_t>(
        std::max(reader.matrix().columns / 2, (1 << 18) / (rows + 1)), 16, 64);
    // Each median needs all earlier trees again.
    const std::size_t last = rounds + (median ? left : std::min(ceil_div(batch, per_round), left));
    dispatcher->find_leaves(reader, rounds * per_round, last * per_round, how,
                            leaves.reserve((last - rounds) * per_round * rows));
    first_found = rounds;
    last_found = last;
  }

  std::int32_t* leaves_of(std::size_t tree) {
    return leaves.data() + (tree - first_found * per_round) * reader.rows();
  }

  std::shared_ptr<const Predictor::Dispatcher> dispatcher;
  Reader reader;
  Execution how;
  bool median = dispatcher->model.history().is_median();
  std::size_t per_round = dispatcher->model.history().trees_per_round();
  Buffer<double> sums{reader.rows() * dispatcher->model.history().outputs()};
  Buffer<std::int32_t> leaves{};
  std::size_t rounds = 0, first_found = 0, last_found = 0;
  bool interrupted = false;  ///< Whether only some rows' sums have the last round.
};

Stages::Stages(const Predictor& predictor, const Matrix& x, const Execution& how)
    : state_(
          new State{predictor.dispatcher_, Reader(x, predictor.model().n_features(), "X"), how}) {}

Stages::~Stages() = default;

bool Stages::next(double* out, Output output) {
  const std::size_t columns = columns_of(state_->dispatcher->model.history(), output);
  return state_->next(
      output == Output::probabilities ? 3 : 1,
      [&](const Stage& stage, const double* sums, std::size_t begin, std::size_t count) {
        write_output(stage, output, sums, count, out + begin * columns);
      });
}

bool Stages::next_class_index(std::int64_t* out) {
  require_classes(state_->dispatcher->model.history());
  return state_->next(
      1, [&](const Stage& stage, const double* sums, std::size_t begin, std::size_t count) {
        write_class_index(stage, sums, count, out + begin);
      });
}

bool Stages::next_labels(const LabelTable& labels, void* out) {
  require_classes(state_->dispatcher->model.history());
  return state_->next(2, [&](const Stage& stage, const double* sums, std::size_t begin,
                             std::size_t count) {
    write_labels(stage, labels, sums, count, static_cast<std::byte*>(out) + begin * labels.bytes);
  });
}

}  // namespace adaboost_cpp
