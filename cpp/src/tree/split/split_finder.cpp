#include "tree/split/split_finder.hpp"

#include <algorithm>
#include <limits>

#include "data/thresholds.hpp"

namespace adaboost_cpp {

SplitFinder::SplitFinder(const Binned& binned, const TreeOptions& options, Threads& threads)
    : binned_(binned),
      options_(options),
      threads_(threads),
      search_(threads),
      small_(binned, options.splitter == Splitter::exact, threads),
      drawn_features_(binned),
      drawn_(std::min(binned.features().size(),
                      options.max_features ? options.max_features : max_columns)),
      methods_(binned, options, drawn_),
      interactions_(binned, options),
      feature_order_(binned.slots_by_column()),
      allowed_(feature_order_.size()) {
  if (options.splitter == Splitter::exact) refiner_.emplace(binned, threads);
}

void SplitFinder::start_tree(const RowStatistics& statistics, double root_weight, CarriedRoot root,
                             Random random, std::size_t number) {
  if (methods_.presorts() && !presorted_) presorted_.emplace(binned_, options_, threads_);
  root_ = std::move(root);
  statistics_ = &statistics;
  rules_ = {options_.criterion, static_cast<Fixed>(options_.min_samples_leaf),
            options_.min_weight_fraction_leaf * root_weight, options_.directions};
  random_ = random;
  number_ = number;
  if (drawn_ < feature_order_.size()) feature_order_ = binned_.slots_by_column();
}

std::optional<FoundSplit> SplitFinder::find(const Node& node, Rows rows, const Histogram& histogram,
                                            bool last_level) {
  const NodeStatistics& stats = node.stats;
  depth_ = node.depth;
  rules_.range = node.limits.range;
  if (options_.limits_interactions()) interactions_.allowed_slots(node.limits, feature_order_);
  if (drawn_ == allowed_.size())
    return find_among(feature_order_, stats, rows, histogram, last_level);
  // Features are drawn again for as long as none of them can split the node.
  for (std::size_t begin = 0; begin < feature_order_.size(); begin += drawn_) {
    const std::size_t end = std::min(feature_order_.size(), begin + drawn_);
    for (std::size_t k = begin; k < end; ++k)
      std::swap(feature_order_[k], feature_order_[k + random_.below(feature_order_.size() - k)]);
    auto found = find_among(Slots(feature_order_).subspan(begin, end - begin), stats, rows,
                            histogram, last_level);
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<FoundSplit> SplitFinder::find_among(Slots slots, const NodeStatistics& stats,
                                                  Rows rows, const Histogram& inherited,
                                                  bool last_level) {
  const bool all = slots.size() == allowed_.size();
  const std::uint8_t* allowed = all ? nullptr : allowed_.data();
  const auto allow = [&](bool value) {
    for (std::size_t k = 0; !all && k < slots.size(); ++k) allowed_[slots[k]] = value;
  };
  allow(true);
  // Small nodes tie all the time. If the lowest feature always won, deep trees would be more alike,
  // and skew on the first columns however weak those are.
  const auto shuffle = static_cast<std::uint32_t>(options_.independent ? random_.bits()
                                                  : depth_ >= 3        ? 1000 * number_ + depth_
                                                                       : 0);
  const SplitMethod method = inherited.empty() ? methods_.of(stats) : SplitMethod::histogram;
  OwnBins* own = make_own_bins(method, slots, allowed, stats, rows);
  const bool drawn = !own && inherited.empty();
  if (drawn) drawn_features_.build(*statistics_, stats, rows, slots);
  const Layout& layout = own ? own->layout() : drawn ? drawn_features_.layout() : binned_.layout();
  const Histogram& histogram = own     ? own->histogram()
                               : drawn ? drawn_features_.histogram()
                                       : inherited;
  const CarriedRoot no_root;
  Refiner* refiner = !own && refiner_ ? &*refiner_ : nullptr;
  if (refiner) refiner->enter(*statistics_, drawn ? no_root : root_, stats, histogram, rows);
  NodeCells node{rules_,         stats,  binned_, layout, histogram, allowed, refiner != nullptr,
                 own != nullptr, shuffle};
  std::optional<Choice> choice = search_.find(node, refiner);
  const Ties ties = node.rules.ties;
  const double gain = choice && choice->where.gain > ties.noise ? choice->where.gain : 0;
  // Often no split lowers the error. Taking the first would peel off one row at each level.
  if (choice && gain == 0 && !last_level && rules_.criterion == Criterion::error &&
      stats.kind != Channels::gradients) {
    node.rules.criterion = Criterion::gini;
    choice = search_.find(node, refiner);
  }
  allow(false);
  if (!choice) return std::nullopt;
  Split split = node.feature(choice->where.position).categorical
                    ? describe_categories(node, *choice, own)
                    : describe_threshold(node, *choice, own);
  split.saw_missing = node.occupied(choice->where.position, 0);
  return FoundSplit{std::move(split), gain, ties.tolerance(gain), std::move(choice->left)};
}

OwnBins* SplitFinder::make_own_bins(SplitMethod method, Slots slots, const std::uint8_t* allowed,
                                    const NodeStatistics& stats, Rows rows) {
  if (method == SplitMethod::presorted &&
      presorted_->build(rules_, *statistics_, stats, rows, slots, allowed))
    return &*presorted_;
  if (method != SplitMethod::small_node) return nullptr;
  small_.build(*statistics_, stats, rows,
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

Split SplitFinder::describe_threshold(const NodeCells& node, Choice& choice, OwnBins* own) {
  const Candidate& where = choice.where;
  const Feature& feature = node.feature(where.position);
  const std::uint32_t slot = node.layout.slots[where.position];
  const std::size_t bins = node.bins(where.position);
  std::uint32_t next = where.bin + 1u;
  while (!where.inside && next < bins && !node.occupied(where.position, next)) ++next;

  Split split{feature.index, 0, where.missing_left, {}};
  if (where.inside) {
    split.threshold = threshold_between(refiner_->value_of(slot, choice.below),
                                        refiner_->value_of(slot, choice.above));
  } else if (next == bins) {
    split.threshold = std::numeric_limits<double>::infinity();
  } else if (refiner_) {
    split.threshold = own ? threshold_between(own->key_of(where.position, where.bin, true),
                                              own->key_of(where.position, next, false))
                          : threshold_between(refiner_->extreme({slot, where.bin}, true),
                                              refiner_->extreme({slot, next}, false));
  } else {
    const auto bin =
        own ? static_cast<std::size_t>(own->key_of(where.position, where.bin, true)) : where.bin;
    split.threshold = feature.grid.empty()
                          ? threshold_between(feature.bins[bin].high, feature.bins[bin + 1].low)
                          : feature.grid[bin];
  }
  require_unchanged(!std::isnan(split.threshold));
  split.threshold += 0.0;
  return split;
}

// The sides are named so that missing values, and with them unknown categories, go right.
Split SplitFinder::describe_categories(const NodeCells& node, Choice& choice, OwnBins* own) {
  const Candidate& where = choice.where;
  const Feature& feature = node.feature(where.position);
  std::vector<Code> order;
  categories_.read(node, where.position);
  categories_.order(where.ordering, order);
  for (Code& place : order) place = categories_.bins()[place];
  const auto categories_in = [&](std::span<const Code> codes) {
    std::vector<std::int32_t> categories;
    for (const Code code : codes) {
      if (code == 0) continue;
      const auto bin =
          own ? static_cast<std::size_t>(own->key_of(where.position, code, true)) : code;
      categories.push_back(static_cast<std::int32_t>(feature.bins[bin].low));
    }
    std::ranges::sort(categories);
    return categories;
  };
  const std::span<const Code> left = std::span(order).first(where.bin + 1u);
  Split split{feature.index, 0, false, categories_in(left)};
  split.other_categories = categories_in(std::span(order).subspan(left.size()));
  if (std::ranges::count(left, 0) == 0) return split;
  split.categories.swap(split.other_categories);
  for (std::size_t k = 0; k < choice.left.size(); ++k)
    choice.left[k] = node.stats.sums[k].fixed - choice.left[k];
  return split;
}

}  // namespace adaboost_cpp
