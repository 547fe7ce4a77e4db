"""A model cut down to what prediction reads, in the terms that both exports share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._support.links import link_factor
from adaboost_cpp._support.segments import items_of, starts_of
from adaboost_cpp._support.types import Array, Floats

# As in the core: the share of the weight that the median must reach, and the least amount by which
# a class that is behind has a lower logit.
MEDIAN_SHARE = 0.5 - 1e-12
LEAST_DEFICIT = 1e-15


@dataclass(frozen=True)
class Splits:
    """A link is the number of a split, or the complement (~) of the number of a leaf."""

    feature: Array
    table: Array
    """The one of `Plan.tables` that the feature's value goes through first, or -1."""
    threshold: Floats
    missing_left: Array
    left: Array
    right: Array
    member_start: Array
    """Cuts `members` into one range per split, which is empty for a split on a threshold."""
    members: Floats
    """The values that go left, ascending. Text stands for its place in `Plan.texts`."""


@dataclass(frozen=True)
class Table:
    """From a feature's categories to numbers: their encoding, or their ranks."""

    feature: int
    keys: Floats
    """Ascending, and spelled as `Splits.members` are."""
    values: Floats
    default: float


@dataclass(frozen=True)
class Leaves:
    """Each leaf has one entry or more, and an entry adds `amount` to the sum number `column`."""

    entry_start: Array
    column: Array
    amount: Floats


@dataclass(frozen=True)
class Plan:
    """A classifier has one sum per class; of two classes, the first stays 0."""

    algorithm: str
    """Only a description."""
    aggregation: str
    link: str
    base_score: Floats
    """One per sum, added after the trees; or empty."""
    n_features: int
    names: Sequence[str | int] | None
    texts: Mapping[int, list[bytes]]
    """The categories, in UTF-8, of each feature that is given as text."""
    dates: Sequence[int]
    """The features that hold dates or times."""
    labels: Array | None
    """Of a NumPy number type, or else objects that are text in UTF-8."""
    has_weight: Array
    """By class. One without weight has the probability 0."""
    roots: Array
    split_start: Array
    """Cuts the splits into one range per tree."""
    splits: Splits
    tables: Sequence[Table]
    leaves: Leaves
    alpha: Floats
    tolerance: float
    logit_scale: float
    unit: float | None = None
    """If set, the leaves, the base score and the tolerance are whole numbers that count these."""

    @property
    def n_scores(self) -> int:
        return 1 if self.labels is None or len(self.labels) <= 2 else len(self.labels)

    @property
    def inputs(self) -> Array:
        """What each split reads: a feature, or `n_features` plus the number of a table."""
        splits = self.splits
        return np.where(splits.table < 0, splits.feature, self.n_features + splits.table)

    @property
    def leaf_start(self) -> Array:
        """Cuts the leaves into one range per tree."""
        return self.split_start + np.arange(len(self.split_start))

    def largest_amounts(self) -> Floats:
        """By tree, without their signs."""
        starts = self.leaves.entry_start[self.leaf_start[:-1]]
        return np.maximum.reduceat(np.abs(self.leaves.amount), starts)


def make_plan(
    core: _core.Model, predictor: _core.Predictor, schema: Schema, classes: Array | None
) -> Plan:
    trees, history = core.trees.arrays(), core.history.arrays()
    form = core.history.form
    is_split = trees["feature"] >= 0
    splits_before = starts_of(is_split)
    links = np.where(is_split, splits_before[:-1], ~(np.cumsum(~is_split) - 1))
    texts = {
        k: _spell(k, keys)
        for k, keys in schema.categories.items()
        if k in schema.mixed or _is_text(keys, schema)
    }
    numbers = {
        k: np.array([float(key) for key in keys])
        for k, keys in schema.categories.items()
        if k not in texts
    }
    tables, table_of_node = _tables(trees, schema, numbers)
    sums = 1 if classes is None else len(classes)
    base, temperature = history["base_score"], history["temperature"]
    return Plan(
        algorithm=core.history.algorithm,
        aggregation=form["aggregation"],
        link=form["link"],
        base_score=np.append([0], base) if sums == 2 and len(base) else base,
        n_features=schema.count,
        names=schema.names,
        texts=texts,
        dates=[k for k, kind in schema.kinds.items() if kind == "datetime"],
        labels=None if classes is None else _portable_labels(classes),
        has_weight=~np.isin(np.arange(len(history["classes"])), history["weightless"]),
        roots=links[trees["tree_start"][:-1]],
        split_start=splits_before[trees["tree_start"]],
        splits=_splits(trees, links, numbers, table_of_node),
        tables=tables,
        leaves=_leaves(trees, predictor.contributions(), sums, form["leaf"]),
        alpha=history["alpha"],
        tolerance=predictor.tie_tolerance,
        logit_scale=link_factor(form["link"], temperature),
    )


def keep_trees(plan: Plan, kept: Array) -> Plan:
    """The trees for which `kept` is true. They need not make whole rounds."""
    trees, splits, leaves = np.flatnonzero(kept), plan.splits, plan.leaves
    own_splits, own_leaves = items_of(plan.split_start, trees), items_of(plan.leaf_start, trees)
    entries = items_of(leaves.entry_start, own_leaves)

    def relink(links: Array) -> Array:
        to_leaf = ~np.searchsorted(own_leaves, ~links)
        return np.where(links < 0, to_leaf, np.searchsorted(own_splits, links))

    return replace(
        plan,
        roots=relink(plan.roots[trees]),
        split_start=starts_of(np.diff(plan.split_start)[trees]),
        splits=Splits(
            feature=splits.feature[own_splits],
            table=splits.table[own_splits],
            threshold=splits.threshold[own_splits],
            missing_left=splits.missing_left[own_splits],
            left=relink(splits.left[own_splits]),
            right=relink(splits.right[own_splits]),
            member_start=starts_of(np.diff(splits.member_start)[own_splits]),
            members=splits.members[items_of(splits.member_start, own_splits)],
        ),
        leaves=Leaves(
            starts_of(np.diff(leaves.entry_start)[own_leaves]),
            leaves.column[entries],
            leaves.amount[entries],
        ),
    )


def utf8(text: Any) -> bytes:
    return text if isinstance(text, bytes) else str(text).encode("utf-8", "surrogatepass")


def _is_text(keys: Sequence[Any], schema: Schema) -> bool:
    # A feature that no split uses has kept no categories; text comes in tables with names.
    if not keys:
        return schema.names is not None
    finite = [key for key in keys if key not in ("inf", "-inf")]
    return not finite or not all(map(_fits_a_double, finite))


def _fits_a_double(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) <= 2**53)


def _spell(feature: int, keys: Sequence[Any]) -> list[bytes]:
    texts = list(map(utf8, keys))
    if len(set(texts)) < len(texts):
        twin = next(key for key in keys if not isinstance(key, str) and str(key) in keys)
        raise ValueError(
            f"Feature {feature} has both {twin!r} and {str(twin)!r} as categories, which an export "
            "cannot tell apart. Give the column one type, and fit again."
        )
    return texts


def _portable_labels(classes: Array) -> Array:
    if classes.dtype.kind == "O" and all(isinstance(label, int | float) for label in classes):
        numbers = np.array(classes.tolist())
        classes = numbers if numbers.tolist() == classes.tolist() else classes
    wide = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}.get(classes.dtype.kind)
    if classes.dtype.kind == "u" and classes.max() >= 2**63:
        wide = np.uint64
    return classes.astype(wide) if wide else np.array(list(map(utf8, classes)), dtype=object)


def _tables(
    trees: dict[str, Array], schema: Schema, numbers: Mapping[int, Floats]
) -> tuple[list[Table], Array]:
    """Also returns each node's table, or -1."""

    def table(feature: int, codes: Array, values: Array, default: float) -> Table:
        keys = numbers[feature][codes] if feature in numbers else codes.astype(np.float64)
        order = np.argsort(keys)
        return Table(feature, keys[order], values[order].astype(np.float64), default)

    tables = []
    for k, feature in enumerate(trees["encoding_feature"].tolist()):
        own = slice(*trees["encoding_start"][k : k + 2])
        codes, values = trees["encoding_categories"][own], trees["encoding_values"][own]
        tables.append(table(feature, codes, values, float(trees["encoding_default"][k])))
    of_node = (
        trees["encoding"].copy() if len(trees["encoding"]) else np.full(len(trees["feature"]), -1)
    )
    for feature, keys in schema.categories.items():
        if keys and schema.kinds[feature] == "ordinal":
            of_node[trees["feature"] == feature] = len(tables)
            tables.append(table(feature, np.arange(len(keys)), np.arange(len(keys)), np.nan))
    return tables, of_node


def _splits(
    trees: dict[str, Array], links: Array, numbers: Mapping[int, Floats], table_of_node: Array
) -> Splits:
    nodes = np.flatnonzero(trees["feature"] >= 0)
    roots = np.repeat(trees["tree_start"][:-1], np.diff(trees["tree_start"]))[nodes]
    starts = trees["category_start"]
    owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    features, members = trees["feature"][owners], trees["categories"].astype(np.float64)
    for k, keys in numbers.items():
        own = features == k
        members[own] = keys[trees["categories"][own]]
    return Splits(
        feature=trees["feature"][nodes],
        table=table_of_node[nodes],
        threshold=trees["threshold"][nodes],
        missing_left=trees["missing_left"][nodes],
        left=links[roots + trees["left"][nodes]],
        right=links[roots + trees["right"][nodes]],
        member_start=np.append(starts[nodes], starts[-1]),
        members=members[np.lexsort((members, owners))],
    )


def _leaves(trees: dict[str, Array], amounts: Floats, sums: int, kind: str) -> Leaves:
    is_leaf = trees["feature"] < 0
    amounts = amounts.reshape(len(is_leaf), -1)[is_leaf]
    if amounts.shape[1] == 1:
        if sums <= 2:
            columns = np.full(len(amounts), sums - 1)
        elif kind == "scalar":
            sizes = np.diff(trees["tree_start"])
            columns = np.repeat(np.arange(len(sizes)) % sums, sizes)[is_leaf]
        else:
            columns = trees["value"][is_leaf]
        return Leaves(np.arange(len(amounts) + 1), columns.astype(np.int64), amounts[:, 0])
    kept = amounts != 0
    kept[:, 0] |= ~kept.any(axis=1)
    starts = starts_of(kept.sum(axis=1))
    return Leaves(starts, np.nonzero(kept)[1], amounts[kept])
