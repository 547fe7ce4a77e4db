#include <cstdint>

#include "bindings.hpp"

namespace adaboost_cpp::bindings {
namespace {

// Python has converted the arrays already; these checks only keep a slip there from being a crash.
void expect(bool condition) {
  if (!condition) throw py::type_error("The core was given an array that it cannot read in place.");
}

template <class Narrow, class Wide, class Body>
Matrix with_data(py::handle object, Body body) {
  const auto aligned = [&]<class T>(T) {
    const auto array = py::reinterpret_borrow<py::array>(object);
    expect(reinterpret_cast<std::uintptr_t>(array.data()) % sizeof(T) == 0 || array.size() == 0);
    return body(array, static_cast<const T*>(array.data()));
  };
  if (py::array_t<Narrow>::check_(object)) return aligned(Narrow{});
  expect(py::array_t<Wide>::check_(object));
  return aligned(Wide{});
}

Matrix sparse_view(const py::tuple& parts) {
  const bool by_row = parts[0].cast<std::string>() == "csr";
  const auto [rows, columns] = parts[1].cast<std::pair<std::size_t, std::size_t>>();
  const auto lines = static_cast<py::ssize_t>(by_row ? rows : columns);
  const auto flat = [](const py::array& array) {
    return array.ndim() == 1 && (array.flags() & py::array::c_style);
  };
  const auto view = [&, rows = rows, columns = columns](const py::array& data, const auto* values) {
    return with_data<std::int32_t, std::int64_t>(
        parts[3], [&](const py::array& index, const auto* indices) {
          return with_data<std::int32_t, std::int64_t>(
              parts[4], [&](const py::array& start, const auto* starts) {
                expect(flat(data) && flat(index) && flat(start));
                if (start.size() != lines + 1)
                  throw py::value_error(
                      "X is a damaged sparse matrix: its index pointer does not fit its shape.");
                const auto stored = static_cast<std::size_t>(std::min(data.size(), index.size()));
                return Matrix::sparse(by_row ? Matrix::Layout::csr : Matrix::Layout::csc, values,
                                      indices, starts, stored, rows, columns);
              });
        });
  };
  return with_data<float, double>(parts[2], view);
}

}  // namespace

Matrix view_of(py::handle x) {
  if (py::isinstance<py::tuple>(x)) return sparse_view(py::reinterpret_borrow<py::tuple>(x));
  return with_data<float, double>(x, [](const py::array& array, const auto* values) {
    expect(array.ndim() == 2);
    const py::ssize_t size = sizeof *values;
    return Matrix::strided(values, static_cast<std::size_t>(array.shape(0)),
                           static_cast<std::size_t>(array.shape(1)), array.strides(0) / size,
                           array.strides(1) / size);
  });
}

}  // namespace adaboost_cpp::bindings
