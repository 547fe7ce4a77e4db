// A column's atoms over all shards, found without any row leaving its own. The shards count their
// values into the same cells. Each cell in which an edge may fall is then cut into a few equal
// parts, and those are counted, again and again until such atoms are single values.
#pragma once

#include <vector>

#include "data/atoms.hpp"
#include "runtime/peers.hpp"

namespace adaboost_cpp {

template <class Value>
class SharedAtoms {
 public:
  /// `count` and `open` each leave counts to be queued, exchanged and then absorbed.
  void count(const Column<Value>& column, const CellMap& map);
  /// Returns whether any atom was wanted.
  bool open(const Opener& wanted);
  void queue(Peers& peers);
  void absorb();
  /// Gives each of this shard's values its atom's code.
  void write_codes(Code* out);

  /// The same on every shard.
  std::span<Atom> atoms() { return atoms_; }
  bool has_missing() const { return missing_ > 0; }

 private:
  void clear_parts(std::size_t count);
  void add_to_part(std::size_t part, const Atom& atom);
  void sort_opened_cells();

  Atoms<Value> own_;
  bool sorted_ = false;
  double missing_ = 0;
  std::vector<Atom> atoms_;
  std::vector<std::size_t> opened_;  ///< Positions in `atoms_`.
  std::vector<Ticks> totals_;        ///< Per part: its rows and its weight.
  std::vector<double> ends_;         ///< Per part: minus its least value, and its greatest.
};

}  // namespace adaboost_cpp
