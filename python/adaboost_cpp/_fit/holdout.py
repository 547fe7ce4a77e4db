"""Which rows of X early stopping holds out."""

from contextlib import suppress

import numpy as np

from adaboost_cpp._fit.copies import RowHashes, first_copies
from adaboost_cpp._input.table import Table, read_table
from adaboost_cpp._support.types import Array, Floats, TableLike


def stratified_sample(
    X: Table | TableLike, codes: Array, weights: Floats | None, fraction: float, seed: int
) -> Array:
    """Each class gives its share of rows, and keeps at least one for training.

    Copies of a row count as one and stay together, or validation would reward memorising.
    `X` is read only to find them, and may be None.
    """
    rows = np.arange(len(codes)) if weights is None else np.flatnonzero(weights)
    own = codes[rows].astype(np.int16)
    groups = group_copies(X, rows, own, fraction)
    units = np.arange(len(rows))
    if groups is not None:
        units = units[groups == units]
        own = own[units]
    by_class = np.split(units[np.argsort(own, kind="stable")], np.cumsum(np.bincount(own))[:-1])
    random, drawn = np.random.default_rng(seed), np.zeros(len(rows), bool)
    for part in filter(len, by_class):
        count = min(len(part) - 1, max(1, round(fraction * len(part))))
        drawn[random.choice(part, count, replace=False, shuffle=False)] = True
    if not drawn.any():
        raise ValueError("early_stopping needs a class with at least two rows, or X_val and y_val.")
    return np.asarray(rows[drawn if groups is None else drawn[groups]])


def sklearn_sample(
    y: Array, classes: Array | None, weights: Floats | None, fraction: float, seed: int
) -> Array:
    """The rows that scikit-learn's gradient boosting holds out. A regression has no `classes`."""
    from sklearn.model_selection import train_test_split

    rows = np.arange(len(y)) if weights is None else np.flatnonzero(weights)
    if classes is not None and (alone := classes[np.bincount(y[rows]) == 1].tolist()):
        raise ValueError(
            f"The class {alone[0]!r:.80} of y has only one row with weight, "
            "and n_iter_no_change needs two of each class to hold some out. Pass "
            "early_stopping=True, whose split keeps every class, or X_val and y_val."
        )
    strata = None if classes is None else y[rows].astype(np.float64)
    kept, held = train_test_split(rows, test_size=fraction, random_state=seed, stratify=strata)
    if classes is not None and not np.bincount(y[kept], minlength=len(classes)).all():
        raise ValueError(
            "The training data after the early stopping split lacks a class. Lower "
            "validation_fraction, or pass early_stopping=True, whose split keeps every class."
        )
    return np.sort(np.asarray(held))


def group_copies(X: Table | TableLike, rows: Array, codes: Array, fraction: float) -> Array | None:
    """Each row's group, as the position in `rows` of its first member. None without copies."""
    first = None
    # A foreign estimator may take input that is no table, and the fit reports a damaged one.
    with suppress(ValueError, TypeError, IndexError):
        ready = isinstance(X, Table | RowHashes | None)
        table = X if ready else read_table(X, "X", check_precision=False)
        first = None if table is None else first_copies(table, rows)
    if first is None:
        return None
    # Copies with different labels, or that make up much of their class, are separate observations
    # of a common case. Holding them all out would hide that case from training.
    recurs = np.bincount(first, codes != codes[first])[first] > 0
    recurs |= np.bincount(first)[first] > min(fraction, 0.5) * np.bincount(codes)[codes]
    return np.where(recurs, np.arange(len(rows)), first)
