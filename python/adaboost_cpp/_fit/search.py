"""Which settings of gradient boosting to try, and which to keep.

Quick trials at a high learning rate compare tree sizes. The rounds that the best size needed then
give the lowest rate at which the final fit stays within its budget of rounds.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from adaboost_cpp import _core

_FEW_LEAVES, _USUAL_LEAVES, _MANY_LEAVES = 6, 31, (96, 255)
_TRIAL_RATE, _LOWEST_RATE, _STUMP_RATE = 0.3, 0.04, 0.2
# The trials use as many folds as it takes to hold out about this many rows.
_TRIAL_ROWS = 600
# Of the final fit, over all folds.
_ROUND_BUDGET = 600
# Averaging the folds helps large trees more than small ones, which no fold's own loss shows.
_SMALL_TREE_MARGIN = 0.01
_PATIENCE = 20
_L2, _ROWS_PER_LEAF = 0.1, 3
# A node draws this share of the features. A tree draws sqrt(_DRAWN_ROWS * rows) of the rows.
_DRAWN_FEATURES, _DRAWN_ROWS = 0.4, 4000
# The share by which the held-out loss must fall within the patience.
TOLERANCE = 1e-3


class Settings(NamedTuple):
    leaves: int
    learning_rate: float
    most_rounds: int
    patience: int


class Trial(NamedTuple):
    settings: Settings
    models: list[_core.Model]
    """One for each fold."""
    loss: float

    @property
    def rounds(self) -> int:
        return len(self.models[0].history.arrays()["alpha"])


Run = Callable[[Settings, int], Trial]
"""Tries settings on so many folds."""


def fixed_parameters(rows: int, features: int, max_depth: int | None) -> dict[str, Any]:
    """Those that follow from the table's shape, by GradientBoostingClassifier's names."""
    return {
        "criterion": "newton",
        "splitter": "hist",
        "max_bins": 255,
        "max_depth": max_depth,
        "min_samples_leaf": max(1, min(_ROWS_PER_LEAF, rows // 15)),
        "max_features": math.ceil(_DRAWN_FEATURES * features),
        "l2_regularization": _L2,
        "sampling": "gradient",
        "subsample": round(min(0.75, max(0.15, math.sqrt(_DRAWN_ROWS / rows))), 2),
    }


def search(run: Run, rows: int, folds: int, max_depth: int | None) -> Trial:
    if max_depth == 1:
        return run(Settings(2, _STUMP_RATE, 5000, 40), folds)
    best = _best_size(run, min(folds, math.ceil(5 * _TRIAL_ROWS / rows)), max_depth)
    rounds = _ROUND_BUDGET // min(folds, 5)
    rate = min(max(_TRIAL_RATE * best.rounds / rounds, _LOWEST_RATE), _TRIAL_RATE)
    return run(Settings(best.settings.leaves, round(rate, 3), 4 * rounds, _PATIENCE), folds)


def _best_size(run: Run, folds: int, max_depth: int | None) -> Trial:
    """Trees that overfit within a few rounds may be too large. If they take long, too small."""
    most = 2 ** min(max_depth or 8, 8)

    def trial(leaves: int) -> Trial:
        return run(Settings(min(leaves, most), _TRIAL_RATE, 150, 6), folds)

    best = trial(_USUAL_LEAVES)
    if best.rounds < 25 and most > _FEW_LEAVES:
        other = trial(_FEW_LEAVES)
        return other if other.loss < best.loss - _SMALL_TREE_MARGIN * abs(best.loss) else best
    for leaves in _MANY_LEAVES:
        if best.rounds < 60 or best.settings.leaves == most:
            break
        if (other := trial(leaves)).loss >= best.loss:
            break
        best = other
    return best
