#include "shard/shared_atoms.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace adaboost_cpp {
namespace {

std::size_t parts_of(const Atom& atom) {
  return std::min<std::size_t>(16, 2 * std::size_t{atom.rows});
}

// Rises with the value. Cutting its range, and not the value's, bounds the passes for any data.
std::uint64_t rank_among_doubles(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits >> 63 ? ~bits : bits | std::uint64_t{1} << 63;
}

}  // namespace

template <class Value>
void SharedAtoms<Value>::count(const Column<Value>& column, const CellMap& map) {
  own_.count(column, map);
  sorted_ = false;
  missing_ = own_.has_missing();
  atoms_.clear();
  opened_.clear();
  clear_parts(cell_count(map));
  for (std::size_t k = 0; k < own_.atoms().size(); ++k)
    add_to_part(own_.cell_of(k), own_.atoms()[k]);
}

template <class Value>
bool SharedAtoms<Value>::open(const Opener& wanted) {
  std::size_t parts = 0;
  Ticks before = 0;
  for (std::size_t k = 0; k < atoms_.size(); before += atoms_[k++].weight) {
    if (atoms_[k].low == atoms_[k].high || !wanted(atoms_[k], before)) continue;
    opened_.push_back(k);
    parts += parts_of(atoms_[k]);
  }
  if (opened_.empty()) return false;
  if (!sorted_) sort_opened_cells();
  clear_parts(parts);
  const std::span<const Atom> own = own_.atoms();
  std::size_t first = 0;
  for (const std::size_t k : opened_) {
    const Atom& whole = atoms_[k];
    const std::uint64_t origin = rank_among_doubles(whole.low);
    const std::uint64_t width = (rank_among_doubles(whole.high) - origin) / parts_of(whole) + 1;
    for (auto atom = std::ranges::lower_bound(own, whole.low, {}, &Atom::low);
         atom != own.end() && atom->low <= whole.high; ++atom)
      add_to_part(first + (rank_among_doubles(atom->low) - origin) / width, *atom);
    first += parts_of(whole);
  }
  return true;
}

// Later passes only open parts of these cells.
template <class Value>
void SharedAtoms<Value>::sort_opened_cells() {
  own_.open([&](const Atom& atom, Ticks) {
    const auto found = std::ranges::lower_bound(opened_, atom.low, {},
                                                [&](std::size_t k) { return atoms_[k].high; });
    return found != opened_.end() && atoms_[*found].low <= atom.low;
  });
  sorted_ = true;
}

template <class Value>
void SharedAtoms<Value>::clear_parts(std::size_t count) {
  totals_.assign(2 * count, 0);
  ends_.assign(2 * count, -std::numeric_limits<double>::infinity());
}

template <class Value>
void SharedAtoms<Value>::add_to_part(std::size_t part, const Atom& atom) {
  totals_[2 * part] += atom.rows;
  totals_[2 * part + 1] += atom.weight;
  ends_[2 * part] = std::max(ends_[2 * part], -atom.low);
  ends_[2 * part + 1] = std::max(ends_[2 * part + 1], atom.high);
}

template <class Value>
void SharedAtoms<Value>::queue(Peers& peers) {
  peers.add(totals_);
  peers.maximize(ends_);
  peers.maximize({&missing_, 1});
}

template <class Value>
void SharedAtoms<Value>::absorb() {
  std::vector<Atom> atoms;
  std::size_t part = 0;
  const auto take_parts = [&](std::size_t count) {
    for (const std::size_t end = part + count; part < end; ++part)
      if (const auto rows = static_cast<Row>(totals_[2 * part]))
        atoms.push_back({-ends_[2 * part], ends_[2 * part + 1], totals_[2 * part + 1], rows, 0});
  };
  if (opened_.empty()) take_parts(totals_.size() / 2);
  for (std::size_t k = 0, next = 0; k < atoms_.size(); ++k) {
    const bool opened = next < opened_.size() && opened_[next] == k;
    opened ? take_parts(parts_of(atoms_[k])) : atoms.push_back(atoms_[k]);
    next += opened;
  }
  atoms_ = std::move(atoms);
  opened_.clear();
}

template <class Value>
void SharedAtoms<Value>::write_codes(Code* out) {
  auto whole = atoms_.begin();
  for (Atom& atom : own_.atoms()) {
    while (whole->high < atom.low) ++whole;
    atom.code = whole->code;
  }
  own_.write_codes(out);
}

template class SharedAtoms<float>;
template class SharedAtoms<double>;

}  // namespace adaboost_cpp
