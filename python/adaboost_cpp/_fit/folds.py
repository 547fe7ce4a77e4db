"""Which rows each fold of a cross-validation trains on, and which it holds out."""

import itertools
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._fit.holdout import group_copies
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input.column import as_array
from adaboost_cpp._input.table import Table
from adaboost_cpp._support.types import Array, TableLike

# More held-out rows than this would not change the choices, and are better spent on training.
_MOST_HELD_OUT = 50_000


class Split(NamedTuple):
    trains: Array
    """A flag for each row."""
    held_out: Array
    """Positions of rows."""


def make_splits(
    cv: Any,
    X: TableLike,
    table: Table,
    supervision: Supervision,
    groups: Any,
    options: _core.Options,
) -> list[Split]:
    """Only rows with weight take part. There is no split if no row can be spared."""
    y, weights = supervision.training.y, supervision.training.weights
    present = np.ones(len(y), bool) if weights is None else weights > 0
    codes = np.zeros(len(y), np.int32) if supervision.classes is None else y
    if groups is not None and np.shape(groups) != y.shape:
        raise ValueError(
            f"groups needs one entry for each of the {len(y)} rows, but it has the shape "
            f"{np.shape(groups)}."
        )
    if isinstance(cv, Integral):
        splits = _stratified_splits(
            int(cv), table, np.flatnonzero(present), codes, groups, options.random_state
        )
    else:
        from sklearn.model_selection import check_cv

        labels = y if supervision.classes is None else supervision.classes[y]
        pairs = check_cv(cv).split(X, labels, groups)
        splits = [_read_split(pair, present) for pair in pairs]
        if not splits:
            raise ValueError("cv gave no splits. A generator is used up after one fit.")
    # A log link needs a target above 0 in each fold, as a classifier needs a row of each class.
    needed = present & (y > 0) if _core.link_of_loss(options.gradient_loss) == "log" else present
    completed = (_with_every_class(split, codes, needed) for split in splits)
    return [split for split in completed if len(split.held_out) and split.trains.any()]


def _most_folds(rows: int) -> int | None:
    """Averaging gains less as a table grows, while each fold costs more. None is no limit."""
    return None if rows <= 20_000 else 3 if rows <= 50_000 else 2 if rows <= 150_000 else 1


def _stratified_splits(
    folds: int, table: Table, rows: Array, codes: Array, groups: Any, seed: int
) -> list[Split]:
    """Each fold gets its share of each class. Groups stay whole."""
    used = _most_folds(len(rows))
    if used == 1:
        folds = max(folds, 10, len(rows) // _MOST_HELD_OUT)
    own = codes[rows]
    units = _copy_codes(table, rows, own, folds) if groups is None else _group_codes(groups, rows)
    sizes = np.bincount(units)
    strata = np.zeros(len(sizes), np.int16)
    np.maximum.at(strata, units, own.astype(np.int16))
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    if groups is not None:
        if len(order) < 2:
            raise ValueError("groups has only one group, and cross-validation needs at least 2.")
        # Large groups come first, so that each fold gets its share of them.
        order = order[np.argsort(-sizes[order], kind="stable")]
    order = order[np.argsort(strata[order], kind="stable")]
    fold_of_unit = np.zeros(len(sizes), np.int32)
    fold_of_unit[order] = np.arange(len(order)) % folds
    fold_of = np.full(len(codes), -1, np.int32)
    fold_of[rows] = fold_of_unit[units]
    return [
        Split((fold_of >= 0) & (fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in itertools.islice(range(min(folds, len(order))), used)
    ]


def _copy_codes(table: Table, rows: Array, codes: Array, folds: int) -> Array:
    """Number the rows, with one number for the copies of a row if a class looks oversampled.

    A few copies are natural, and new rows will repeat old ones as often as held-out rows do.
    """
    alone, first = np.arange(len(rows)), group_copies(table, rows, codes, 1 / folds)
    if first is None or (np.bincount(codes, first != alone) <= np.bincount(codes) / 4).all():
        return alone
    return first


def _group_codes(groups: Any, rows: Array) -> Array:
    """Number the rows' groups in the order in which they appear."""
    numbers: dict[Any, int] = {}
    names = as_array(groups)[rows].tolist()
    if any(name is None or (name == name) is not True for name in names):
        raise ValueError("groups has a missing value. Give each row a group.")
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _read_split(pair: Any, present: Array) -> Split:
    trains, held = np.zeros((2, len(present)), bool)
    try:
        trains[pair[0]], held[pair[1]] = True, True
    except (IndexError, TypeError) as error:
        raise ValueError(f"cv must give pairs of positions of rows in X: {error}") from error
    if (trains & held).any():
        raise ValueError(f"cv holds out row {np.argmax(trains & held)}, and also trains on it.")
    return Split(trains & present, np.flatnonzero(held & present))


def _with_every_class(split: Split, codes: Array, needed: Array) -> Split:
    """A fold that has none of a class's `needed` rows trains on all of them."""
    lacking = np.bincount(codes[split.trains & needed], minlength=codes.max() + 1) == 0
    if not lacking.any():
        return split
    moved = lacking[codes] & needed
    return Split(split.trains | moved, split.held_out[~moved[split.held_out]])
