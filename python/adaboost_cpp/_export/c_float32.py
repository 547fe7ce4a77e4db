"""Restates a plan in float32 and 32-bit integers, or says why those cannot serve the model."""

import math
from dataclasses import replace
from typing import NoReturn

import numpy as np

from adaboost_cpp._export.plan import Plan
from adaboost_cpp._support.types import Floats

_LARGEST = float(np.finfo(np.float32).max)
# From here on, float32 skips whole numbers.
_WHOLE = 2**24
# The most that rounding may move a logit, or a regression's value as a share of their range.
_LARGEST_ERROR = 1e-3


def narrow(plan: Plan) -> Plan:
    """A float32 row takes the same branches in the result as in `plan`."""
    _check_features(plan)
    plan = _rank_tables(plan)
    plan = replace(plan, splits=replace(plan.splits, threshold=_round_down(plan.splits.threshold)))
    if plan.labels is not None:
        if plan.labels.dtype.kind == "f" and (_round_down(plan.labels) != plan.labels).any():
            _refuse("its labels are floats that float32 lacks", "Fit on integer labels")
        return _count_in_units(plan)
    _check_targets(plan)
    return replace(plan, alpha=np.rint(plan.alpha / plan.alpha.sum() * 2**30))


def _refuse(reason: str, remedy: str) -> NoReturn:
    raise ValueError(
        f"precision='float32' cannot serve this model: {reason}. "
        f"{remedy}, or use precision='float64'."
    )


def _round_down(values: Floats) -> Floats:
    """For a float32 x, `x <= value` holds just where `x <= _round_down(value)` does."""
    with np.errstate(over="ignore", under="ignore"):
        near = values.astype(np.float32)
        lower = np.nextafter(near, np.float32(-np.inf))
    return np.where(near > values, lower, near).astype(np.float64)


def _gap(size: float) -> float:
    """Between neighbouring float32 values of that size."""
    return max(math.ulp(size) * 2**29, 2.0**-149)


def _check_features(plan: Plan) -> None:
    splits, sizes = plan.splits, np.diff(plan.splits.member_start)

    def title(feature: int) -> str:
        return f"feature {feature if plan.names is None else plan.names[feature]!r:.80}"

    sets = [(np.repeat(splits.feature, sizes), splits.members)]
    sets += [(np.full(len(table.keys), table.feature), table.keys) for table in plan.tables]
    for owners, categories in sets:
        large = np.isfinite(categories) & (np.abs(categories) >= _WHOLE)
        for k in np.flatnonzero(large | (_round_down(categories) != categories)):
            _refuse(
                f"{title(int(owners[k]))} has the category {categories[k]}, which float32 cannot "
                "tell from its neighbours",
                "Fit on categories that are small integers or text",
            )

    plain = np.flatnonzero((sizes == 0) & (splits.table < 0) & np.isfinite(splits.threshold))
    plain = plain[np.argsort(splits.feature[plain], kind="stable")]
    features, starts = np.unique(splits.feature[plain], return_index=True)
    for feature, own in zip(features.tolist(), np.split(plain, starts[1:]), strict=False):
        if feature in plan.dates:
            _refuse(
                f"{title(feature)} holds times, which float32 rounds by up to a minute",
                "Fit on the time since a recent start",
            )
        if _is_too_fine(np.unique(splits.threshold[own])):
            _refuse(
                f"{title(feature)} is split near {splits.threshold[own[0]]}, more finely than "
                "float32 can follow",
                "Shift or scale that feature to lie around 0 and fit again",
            )


def _is_too_fine(thresholds: Floats) -> bool:
    """Whether rounding a feature to float32 would send many of its values to the other side."""
    size, spread = np.abs(thresholds).max(), thresholds[-1] / 2 - thresholds[0] / 2
    if size > _LARGEST or 0 < size < 2.0**-126:
        return True
    # Values that float32 holds, and short decimals, leave thresholds of these two kinds.
    above = np.nextafter(thresholds, np.inf)
    if all(map(_is_short, thresholds.tolist(), above.tolist(), strict=True)):
        return False
    # The midpoints of different pairs of decimals can differ in the last bit alone.
    distinct = thresholds[np.append([True], np.diff(thresholds) > 1e-15 * np.abs(thresholds[1:]))]
    merges = len(np.unique(_round_down(distinct))) < 0.9 * len(distinct)
    crowds = len(distinct) > 2 and 2 * spread < 256 * _gap(size)
    is_like_a_timestamp = size >= _WHOLE and 2 * spread < size / 2
    return bool(merges or crowds or is_like_a_timestamp)


def _is_short(*forms: float) -> bool:
    return any(math.frexp(x)[0] * 2**25 % 1 == 0 or float(f"{x:.7g}") == x for x in forms)


def _rank_tables(plan: Plan) -> Plan:
    """A table's numbers are only compared with thresholds, so ranks serve without rounding."""
    thresholds, tables = plan.splits.threshold.copy(), []
    for k, table in enumerate(plan.tables):
        own = plan.splits.table == k
        marks, thresholds[own] = np.unique(thresholds[own], return_inverse=True)
        numbers = np.append(table.values, [table.default])
        ranks = np.where(np.isnan(numbers), np.nan, np.searchsorted(marks, numbers))
        tables.append(replace(table, values=ranks[:-1], default=float(ranks[-1])))
    return replace(plan, splits=replace(plan.splits, threshold=thresholds), tables=tables)


def _count_in_units(plan: Plan) -> Plan:
    """Integers add up exactly, so equal votes still tie, and have six more bits than float32.

    Where they would be too coarse, the plan stays as it is, and is added up in floats.
    """
    leaves, width = plan.leaves, plan.n_scores
    trees = np.repeat(np.arange(len(plan.roots)), np.diff(leaves.entry_start[plan.leaf_start]))
    # Of each class: the trees that add to it, and the sum of the most that each can add.
    pairs, places = np.unique(trees * width + leaves.column % width, return_inverse=True)
    largest = np.zeros(len(pairs))
    np.maximum.at(largest, places, np.abs(leaves.amount))
    rounds = int(np.bincount(pairs % width).max())
    reach = np.bincount(pairs % width, largest).max() + np.abs(plan.base_score).max(initial=0)
    unit = math.ldexp(1, math.frexp(reach)[1] - 29)
    is_sum = plan.aggregation == "sum"
    if reach > _LARGEST / 2 or plan.logit_scale > 1 / _LARGEST_ERROR:
        _refuse(
            "its scores, or the scale of its probabilities, are too large",
            "Fit with a more usual learning_rate",
        )
    # Gradient boosting can give a rare class huge leaves, beside which the others would vanish.
    if is_sum and unit * math.sqrt(rounds) * max(1, plan.logit_scale) > _LARGEST_ERROR / 10:
        return plan
    return replace(
        plan,
        leaves=replace(leaves, amount=np.rint(leaves.amount / unit)),
        base_score=np.rint(plan.base_score / unit),
        unit=unit,
        # Each leaf is off by up to half a unit, so 1/3 + 2/3 would not tie with 1.
        tolerance=min(rounds, 16) if is_sum else rounds,
    )


def _check_targets(plan: Plan) -> None:
    amounts, largest = plan.leaves.amount, plan.largest_amounts()
    base = np.abs(plan.base_score).max(initial=0)
    if plan.aggregation == "sum":
        size = base + largest.sum()
        spread = 2 * largest.sum() * (np.ptp(amounts) > 0)
    else:
        size, spread = base + largest.max(), np.ptp(amounts)
    if base + largest.sum() > _LARGEST or (plan.link == "log" and base > 80):
        _refuse("its targets lie beyond the range of float32", "Scale the target and fit again")
    if plan.link != "log" and _gap(size) > _LARGEST_ERROR * (spread or size or 1):
        _refuse(
            f"its targets lie near {size:.3g}, and differ by too little for float32",
            "Shift or scale the target and fit again",
        )
