"""Type aliases that the modules share."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.float64]
type Path = str | os.PathLike[str]

# An array, nested lists, a SciPy sparse matrix, or a pandas, Polars or Arrow table.
type TableLike = Any
# What the core reads in place: a 2-D float array, or (format, shape, data, indices, indptr).
type Matrix = Array | tuple[str, tuple[int, int], Array, Array, Array]
