"""Index arithmetic for lists of unequal length that lie end to end in one array."""

import numpy as np

from adaboost_cpp._support.types import Array


def starts_of(sizes: Array) -> Array:
    """Where each list starts, and then where the last one ends."""
    return np.append([0], np.cumsum(sizes))


def expand(firsts: Array, sizes: Array) -> Array:
    """The numbers from ``firsts[k]`` on, ``sizes[k]`` of them, for each k in turn."""
    shifts: Array = np.repeat(firsts - starts_of(sizes)[:-1], sizes)
    return shifts + np.arange(len(shifts))


def items_of(starts: Array, chosen: Array) -> Array:
    """The positions of the items of each chosen list in turn."""
    return expand(starts[chosen], starts[chosen + 1] - starts[chosen])
