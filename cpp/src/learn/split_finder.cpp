#include "learn/split_finder.hpp"

#include <algorithm>
#include <limits>

namespace adaboost_cpp {
namespace {

// How much more weight goes left than right, as a share of the node's; 0 for a tie.
double left_excess(const Tally& tally, const std::vector<Ticks>& left) {
  double weight = 0;
  for (std::size_t k = 0; k < left.size(); ++k)
    weight += static_cast<double>(left[k]) * tally.sums[k].unit;
  const double excess = 2 * weight / tally.weight() - 1;
  return std::abs(excess) > tie_tolerance ? excess : 0;
}

}  // namespace

SplitFinder::SplitFinder(const Binned& binned, const Options& options, Threads& threads)
    : binned_(binned),
      options_(options),
      threads_(threads),
      search_(threads),
      small_(binned, options.splitter == Splitter::exact, threads),
      drawn_node_(binned),
      drawn_(std::min(binned.features().size(),
                      options.max_features ? std::size_t(options.max_features) : max_columns)),
      methods_(binned, options, drawn_),
      deck_(binned.slots_by_column()),
      allowed_(deck_.size()) {
  if (options.splitter == Splitter::exact) refiner_.emplace(binned, threads);
}

void SplitFinder::start_tree(const Weights& weights, double root_weight, const Histogram& root,
                             Random random) {
  if (methods_.sifts() && !sieve_) sieve_.emplace(binned_, options_, threads_);
  root_ = root;
  weights_ = &weights;
  objective_ = {weights.form() == Form::targets ? Criterion::gini : options_.criterion,
                weights.paired(), options_.min_samples_leaf,
                options_.min_weight_fraction_leaf * root_weight};
  random_ = random;
  if (drawn_ < deck_.size()) deck_ = binned_.slots_by_column();
}

std::optional<FoundSplit> SplitFinder::find(const Tally& tally, Rows rows,
                                            const Histogram& histogram) {
  if (drawn_ == deck_.size()) return find_among(deck_, tally, rows, histogram);
  // Features are drawn again for as long as none of them can split the node.
  for (std::size_t begin = 0; begin < deck_.size(); begin += drawn_) {
    const std::size_t end = std::min(deck_.size(), begin + drawn_);
    for (std::size_t k = begin; k < end; ++k)
      std::swap(deck_[k], deck_[k + random_.below(deck_.size() - k)]);
    auto found = find_among(Slots(deck_).subspan(begin, end - begin), tally, rows, histogram);
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<FoundSplit> SplitFinder::find_among(Slots slots, const Tally& tally, Rows rows,
                                                  const Histogram& inherited) {
  const bool all = slots.size() == deck_.size();
  const std::uint8_t* allowed = all ? nullptr : allowed_.data();
  const auto allow = [&](bool value) {
    for (std::size_t k = 0; !all && k < slots.size(); ++k) allowed_[slots[k]] = value;
  };
  allow(true);
  // Small nodes tie all the time. If the lowest feature won, a forest's trees would be more alike,
  // and the first columns would seem more important.
  const auto shuffle =
      static_cast<std::uint32_t>(is_forest(options_.algorithm) ? random_.bits() : 0);
  const Method method = inherited.empty() ? methods_.of(tally) : Method::table;
  OwnBins* own = make_own_bins(method, slots, allowed, tally, rows);
  const bool drawn = !own && inherited.empty();
  if (drawn) drawn_node_.build(*weights_, tally, rows, slots);
  const Layout& layout = own ? own->layout() : drawn ? drawn_node_.layout() : binned_.layout();
  const Histogram& histogram = own ? own->histogram() : drawn ? drawn_node_.histogram() : inherited;
  static const Histogram no_root;
  Refiner* refiner = !own && refiner_ ? &*refiner_ : nullptr;
  if (refiner)
    refiner->enter(objective_, *weights_, drawn ? no_root : root_, tally, histogram, rows);
  const NodeCells node{objective_,         tally,  binned_, layout, histogram, allowed,
                       refiner != nullptr, shuffle};
  std::optional<Choice> choice = search_.find(node, refiner);
  allow(false);
  if (!choice) return std::nullopt;
  return node.feature(choice->where.position).categorical ? describe_categories(node, *choice, own)
                                                          : describe_threshold(node, *choice, own);
}

OwnBins* SplitFinder::make_own_bins(Method method, Slots slots, const std::uint8_t* allowed,
                                    const Tally& tally, Rows rows) {
  if (method == Method::sieve && sieve_->build(objective_, *weights_, tally, rows, slots, allowed))
    return &*sieve_;
  if (method != Method::small) return nullptr;
  small_.build(*weights_, tally, rows,
               binned_.table().sparse() ? with_non_zeros(rows, allowed) : slots);
  return &small_;
}

SplitFinder::Slots SplitFinder::with_non_zeros(Rows rows, const std::uint8_t* allowed) {
  present_.clear();
  for (const Row row : rows)
    for (const std::uint32_t cell : binned_.row_cells(row)) {
      const std::size_t slot = binned_.slot_of_cell(cell);
      if (!allowed || allowed[slot]) present_.push_back(static_cast<std::uint32_t>(slot));
    }
  std::ranges::sort(present_);
  present_.erase(std::unique(present_.begin(), present_.end()), present_.end());
  return present_;
}

FoundSplit SplitFinder::describe_threshold(const NodeCells& node, Choice& choice, OwnBins* own) {
  const Candidate& where = choice.where;
  const Feature& feature = node.feature(where.position);
  const std::uint32_t slot = node.layout.slots[where.position];
  const std::size_t bins = node.layout.blocks[where.position / lanes].bins;
  std::uint32_t next = where.bin + 1u;
  while (!where.inside && next < bins && !node.occupied(where.position, next)) ++next;

  Split split{feature.index, 0, where.missing_left, {}};
  if (where.inside) {
    split.threshold =
        midpoint_of(refiner_->value_of(slot, choice.below), refiner_->value_of(slot, choice.above));
  } else if (next == bins) {
    split.threshold = std::numeric_limits<double>::infinity();
  } else if (refiner_) {
    split.threshold = own ? midpoint_of(own->key_of(where.position, where.bin, true),
                                        own->key_of(where.position, next, false))
                          : midpoint_of(refiner_->extreme({slot, where.bin}, true),
                                        refiner_->extreme({slot, next}, false));
  } else {
    const auto bin =
        own ? static_cast<std::size_t>(own->key_of(where.position, where.bin, true)) : where.bin;
    split.threshold = feature.grid.empty()
                          ? midpoint_of(feature.bins[bin].high, feature.bins[bin + 1].low)
                          : feature.grid[bin];
  }
  require_unchanged(!std::isnan(split.threshold));
  split.threshold += 0.0;
  if (!node.occupied(where.position, 0))
    split.missing_left = left_excess(node.tally, choice.left) >= 0;
  return {std::move(split), where.gain, std::move(choice.left)};
}

// The sides are named so that missing values, and with them unknown categories, go right.
FoundSplit SplitFinder::describe_categories(const NodeCells& node, Choice& choice, OwnBins* own) {
  const Candidate& where = choice.where;
  const Feature& feature = node.feature(where.position);
  std::vector<Code> order;
  categories_.read(node, where.position);
  categories_.order(where.ordering, order);
  for (Code& place : order) place = categories_.bins()[place];
  std::span<const Code> left = std::span(order).first(where.bin + 1u);
  if (node.occupied(where.position, 0) ? std::ranges::count(left, 0) > 0
                                       : left_excess(node.tally, choice.left) > 0) {
    left = std::span(order).subspan(left.size());
    for (std::size_t k = 0; k < choice.left.size(); ++k)
      choice.left[k] = node.tally.sums[k].ticks - choice.left[k];
  }
  Split split{feature.index, 0, false, {}};
  for (const Code code : left) {
    const auto bin = own ? static_cast<std::size_t>(own->key_of(where.position, code, true)) : code;
    split.categories.push_back(static_cast<std::int32_t>(feature.bins[bin].low));
  }
  std::ranges::sort(split.categories);
  return {std::move(split), where.gain, std::move(choice.left)};
}

}  // namespace adaboost_cpp
