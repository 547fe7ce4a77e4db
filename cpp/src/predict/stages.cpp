#include "predict/engines.hpp"

namespace adaboost_cpp {

// The leaves of several rounds are found in one pass over X, and used up one round at a time.
struct Stages::State {
  template <class Write>
  bool next(std::size_t nanoseconds, Write write) {
    const History& history = engines->model.history();
    if (rounds == history.rounds()) return false;
    const bool median = history.algorithm == Algorithm::r2;
    if (!median && rounds == last_found) find_more_leaves();
    const Stage stage = engines->stage(++rounds);
    const std::size_t rows = reader.rows();
    each_strip(rows, block_rows, median ? 4 * rounds : nanoseconds * history.outputs(), how,
               [&](std::size_t begin, std::size_t count) {
                 double* own = sums.data() + begin * history.outputs();
                 if (median)
                   engines->find_medians(reader, begin, count, rounds, own);
                 else
                   engines->contributions.add(
                       leaves.data() + (rounds - 1 - first_found) * rows + begin, count, own);
                 write(stage, own, begin, count);
               });
    return true;
  }

  void find_more_leaves() {
    const std::size_t rows = reader.rows();
    const std::size_t batch = std::clamp<std::size_t>((std::size_t{1} << 22) / (rows + 1), 4, 64);
    const std::size_t last = std::min(rounds + batch, engines->model.history().rounds());
    leaves.reserve((last - rounds) * rows);
    each_strip(rows, engines->strip_rows, 4 * (last - rounds), how,
               [&](std::size_t begin, std::size_t count) {
                 engines->find_leaves(reader, begin, count, rounds, last,
                                      [&](std::size_t tree, std::size_t first, std::size_t size,
                                          const std::int32_t* found) {
                                        std::copy_n(
                                            found, size,
                                            leaves.data() + (tree - rounds) * rows + begin + first);
                                      });
               });
    first_found = rounds;
    last_found = last;
  }

  std::shared_ptr<const Predictor::Engines> engines;
  Reader reader;
  Execution how;
  std::vector<double> sums;
  Buffer<std::int32_t> leaves{};
  std::size_t rounds = 0, first_found = 0, last_found = 0;
};

Stages::Stages(const Predictor& predictor, const Matrix& x, const Execution& how)
    : state_(new State{predictor.engines_, Reader(x, predictor.model().n_features(), "X"), how,
                       std::vector<double>(x.rows * predictor.model().history().outputs())}) {}

Stages::~Stages() = default;

bool Stages::next(double* out, Output output) {
  const std::size_t columns = columns_of(state_->engines->model.history(), output);
  return state_->next(
      output == Output::probabilities ? 5 : 2,
      [&](const Stage& stage, const double* sums, std::size_t begin, std::size_t count) {
        write_output(stage, output, sums, count, out + begin * columns);
      });
}

bool Stages::next_class_index(std::int64_t* out) {
  columns_of(state_->engines->model.history(), Output::probabilities);
  return state_->next(
      2, [&](const Stage& stage, const double* sums, std::size_t begin, std::size_t count) {
        write_class_index(stage, sums, count, out + begin);
      });
}

}  // namespace adaboost_cpp
