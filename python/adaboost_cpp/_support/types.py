"""Type aliases that the modules share."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]

# An array, nested lists, a SciPy sparse matrix, or a pandas, Polars or Arrow table.
TableLike: TypeAlias = Any
# What the core reads in place: a 2-D float array, or (format, shape, data, indices, indptr).
Matrix: TypeAlias = Array | tuple[str, tuple[int, int], Array, Array, Array]
