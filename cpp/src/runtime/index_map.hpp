// A number for each of a few features, or categories, among very many, found without a search or a
// branch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace adaboost_cpp {

class IndexMap {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  bool empty() const { return pages_.size() == 1; }

  std::uint32_t operator[](std::size_t key) const {
    return numbers_[pages_[std::min(key / page, pages_.size() - 1)] + key % page];
  }

  /// Gives the key this number, unless it has one. Returns the one that it has.
  std::uint32_t insert(std::size_t key, std::size_t number) {
    if (key / page + 1 >= pages_.size()) pages_.resize(key / page + 2);
    std::uint32_t& start = pages_[key / page];
    if (start == 0) {
      start = static_cast<std::uint32_t>(numbers_.size());
      numbers_.resize(start + page, none);
    }
    std::uint32_t& own = numbers_[start + key % page];
    if (own == none) own = static_cast<std::uint32_t>(number);
    return own;
  }

 private:
  static constexpr std::size_t page = 64;

  /// Where the numbers of each run of keys start. Runs without any, as the last, share page 0.
  std::vector<std::uint32_t> pages_{0};
  std::vector<std::uint32_t> numbers_ = std::vector<std::uint32_t>(page, none);
};

}  // namespace adaboost_cpp
