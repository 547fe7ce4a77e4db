// A node's histogram in bins that were made for that node. No threshold inside one has to be tried.
#pragma once

#include <limits>

#include "tree/histogram/histograms.hpp"

namespace adaboost_cpp {

class OwnBins {
 public:
  const Layout& layout() const { return layout_; }
  const Histogram& histogram() const { return histogram_; }
  /// The least or greatest key in an occupied bin.
  virtual double key_of(std::size_t position, std::size_t bin, bool greatest) = 0;

 protected:
  /// With `exact`, a row's key is its value; otherwise, and for categories, its bin in the table.
  OwnBins(const Binned& binned, bool exact) : binned_(binned), exact_(exact) {}
  ~OwnBins() = default;

  void gather_keys(std::size_t slot, Rows rows, double* out, std::size_t stride,
                   Buffer<Code>& scratch) const {
    const Feature& feature = binned_.features()[slot];
    if (exact_ && !feature.categorical)
      return binned_.table().gather(feature.index, rows, out, stride);
    const Code* codes = binned_.codes_of(slot, rows, scratch);
    for (std::size_t i = 0; i < rows.size(); ++i)
      out[i * stride] = codes[i] ? codes[i] : std::numeric_limits<double>::quiet_NaN();
  }

  double key_of_row(std::size_t position, Row row) {
    double key;
    gather_keys(layout_.slots[position], {&row, 1}, &key, 1, one_code_);
    return key;
  }

  /// Makes room for the layout's cells, and leaves them as they are.
  std::span<Fixed> make_planes(std::size_t count) {
    Fixed* cells = cells_.reserve(count * layout_.cells);
    histogram_.resize(count);
    for (std::size_t k = 0; k < count; ++k) histogram_[k] = {cells + k * layout_.cells, false};
    return {cells, count * layout_.cells};
  }

  const Binned& binned_;
  bool exact_;
  Layout layout_;
  Histogram histogram_;

 private:
  Buffer<Fixed> cells_;
  Buffer<Code> one_code_;
};

}  // namespace adaboost_cpp
