#include "train/shard/shared_bins.hpp"

#include <algorithm>
#include <numeric>

#include "train/shard/shared_buckets.hpp"

namespace adaboost_cpp {
namespace {

// The edges do not depend on the cells. Every cell travels, even an empty one, so short columns get
// fewer of them than on one machine.
int shared_precision(const Examples& examples) {
  return quantile_precision((examples.size() + examples.rows_elsewhere) / 16);
}

// Columns go in groups, which share their exchanges and their pass over the pieces.
template <class Value>
class GroupBinner {
 public:
  GroupBinner(const Table& table, std::span<const Matrix> pieces, const Options& options,
              bool weighted, Threads& threads)
      : examples_(table.examples()),
        pieces_(pieces),
        reducer_(examples_.reducer),
        threads_(threads),
        rows_(table.rows()),
        bins_(static_cast<std::size_t>(options.max_bins)),
        weights_(fixed_point_weights(examples_, weighted)),
        places_(table.matrix().rows, left_out) {
    for (const Row row : examples_.all()) places_[examples_.source[row]] = row;
  }

  void bin(std::span<Feature> features, Code* codes) {
    columns_.resize(features.size());
    copy_columns(features[0].index);
    count_cells();
    std::vector<std::size_t> busy(features.size());
    std::iota(busy.begin(), busy.end(), std::size_t{0});
    while (!busy.empty()) refine(features, busy);
    for (std::size_t k = 0; k < features.size(); ++k) {
      const std::span<ValueBucket> buckets = columns_[k].buckets();
      features[k].categorical ? code_categories(buckets, features[k].index)
                              : code_quantiles(buckets, bins_);
      list_bins(buckets, columns_[k].has_missing(), features[k]);
    }
    each_column([&](std::size_t k) { columns_[k].write_codes(codes + k * rows_); });
  }

 private:
  static constexpr Row left_out = ~Row{0};

  template <class Body>
  void each_column(Body body) {
    threads_.run(columns_.size(), columns_.size() * rows_ * 2,
                 [&](std::size_t k, std::size_t) { body(k); });
  }

  void copy_columns(std::size_t first) {
    const std::size_t count = columns_.size();
    const std::size_t rows = rows_;
    Value* out = values_.reserve(count * rows);
    const Row* places = places_.data();
    for (const Matrix& piece : pieces_) {
      const std::ptrdiff_t down = piece.row_stride;
      const std::ptrdiff_t across = piece.column_stride;
      with_values(piece, [&](const auto* values) {
        const auto copy = [=](std::size_t begin, std::size_t end, std::size_t) {
          for (std::size_t row = begin; row < end; ++row) {
            const auto* cell = values + std::ptrdiff_t(row) * down + std::ptrdiff_t(first) * across;
            if (row + 32 < end) __builtin_prefetch(cell + 32 * down);
            if (places[row] == left_out) continue;
            for (std::size_t k = 0; k < count; ++k)
              out[k * rows + places[row]] = static_cast<Value>(cell[std::ptrdiff_t(k) * across]);
          }
        };
        threads_.run_ranges(piece.rows, 1 << 14, piece.rows * count, copy);
      });
      places += piece.rows;
    }
  }

  // The shards take turns to fill the sample that sets the cells.
  void count_cells() {
    std::vector<double> samples(columns_.size() * cell_sample);
    for (std::size_t k = 0; k < columns_.size(); ++k)
      for (std::size_t i = reducer_.rank(); i < cell_sample; i += reducer_.count())
        samples[k * cell_sample + i] = values_[k * rows_ + i * rows_ / cell_sample];
    reducer_.add(samples);
    reducer_.exchange();
    const int precision = shared_precision(examples_);
    each_column([&](std::size_t k) {
      Value sample[cell_sample];
      for (std::size_t i = 0; i < cell_sample; ++i)
        sample[i] = static_cast<Value>(samples[k * cell_sample + i]);
      columns_[k].count(
          {{values_.data() + k * rows_, rows_}, weights_.empty() ? nullptr : weights_.data()},
          map_for(Column<Value>{sample}, precision));
    });
  }

  // One exchange. Leaves in `busy` the columns that need another.
  void refine(std::span<const Feature> features, std::vector<std::size_t>& busy) {
    for (const std::size_t k : busy) columns_[k].queue(reducer_);
    reducer_.exchange();
    std::vector<std::uint8_t> opened(columns_.size());
    threads_.run(busy.size(), busy.size() * rows_, [&](std::size_t task, std::size_t) {
      const std::size_t k = busy[task];
      columns_[k].absorb();
      const Opener every = [](const ValueBucket&, Fixed) { return true; };
      const auto opener = [&](bool last_pass) {
        return features[k].categorical ? every
                                       : quantile_opener(columns_[k].buckets(), bins_, last_pass);
      };
      opened[k] = columns_[k].open(opener(false), opener(true));
    });
    std::erase_if(busy, [&](std::size_t k) { return !opened[k]; });
  }

  const Examples& examples_;
  std::span<const Matrix> pieces_;
  Reducer& reducer_;
  Threads& threads_;
  std::size_t rows_;
  std::size_t bins_;
  std::vector<Fixed> weights_;
  std::vector<Row> places_;  ///< Of the pieces' rows among the examples.
  Buffer<Value> values_;
  std::vector<SharedBuckets<Value>> columns_;
};

}  // namespace

Binned bin_shard(const Table& table, std::span<const Matrix> pieces, const Options& options,
                 Threads& threads) {
  double wide = !std::ranges::all_of(pieces, &Matrix::single_precision);
  double weighted = !table.examples().weights.empty();
  auto most_threads = static_cast<double>(threads.count());
  Reducer& reducer = table.examples().reducer;
  for (double* value : {&wide, &weighted, &most_threads}) reducer.maximize({value, 1});
  reducer.exchange();

  std::vector<Feature> features = blank_features(table, options);
  Buffer<Code> codes(features.size() * table.rows());
  // Short columns are cheap to hold and to send, and their time goes into round trips.
  const std::size_t mean_rows = (table.rows() + table.examples().rows_elsewhere) / reducer.count();
  const std::size_t group = std::clamp<std::size_t>(
      std::max(std::size_t(most_threads), (std::size_t{1} << 23) / mean_rows), 4,
      std::min(8192 >> shared_precision(table.examples()), 128));
  const auto bin_all = [&](auto binner) {
    for (std::size_t first = 0; first < features.size(); first += group)
      binner.bin(std::span(features).subspan(first, std::min(group, features.size() - first)),
                 codes.data() + first * table.rows());
  };
  if (wide > 0)
    bin_all(GroupBinner<double>(table, pieces, options, weighted > 0, threads));
  else
    bin_all(GroupBinner<float>(table, pieces, options, weighted > 0, threads));
  return {table, std::move(features), std::move(codes), options, threads};
}

}  // namespace adaboost_cpp
