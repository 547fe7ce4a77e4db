"""Which rows of X early stopping holds out."""

import numpy as np

from adaboost_cpp._types import Array, Floats


def stratified_sample(codes: Array, weights: Floats | None, fraction: float, seed: int) -> Array:
    """Each class gives its share of rows, and keeps at least one for training."""
    rows = np.arange(len(codes)) if weights is None else np.flatnonzero(weights)
    own = codes[rows].astype(np.int16)
    by_class = np.split(rows[np.argsort(own, kind="stable")], np.cumsum(np.bincount(own))[:-1])
    random = np.random.default_rng(seed)
    drawn = [
        random.choice(
            part,
            min(len(part) - 1, max(1, round(fraction * len(part)))),
            replace=False,
            shuffle=False,
        )
        for part in by_class
    ]
    held_out = np.sort(np.concatenate(drawn))
    if not len(held_out):
        raise ValueError("early_stopping needs a class with at least two rows, or X_val and y_val.")
    return held_out
