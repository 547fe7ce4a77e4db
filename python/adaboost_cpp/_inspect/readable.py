"""A model in words: its features, its thresholds and its trees."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from adaboost_cpp._inspect.categories import categories_of, common_levels, named_side
from adaboost_cpp._model import Model

_MOST_NAMED = 20


def name_of(model: Model, feature: int) -> str:
    """One at a time, because a model of hashed features uses few of its millions."""
    return f"x{feature}" if model.feature_names is None else str(model.feature_names[feature])


def position_of(model: Model, name: str) -> int | None:
    if model.feature_names is not None:
        return next((k for k, own in enumerate(model.feature_names) if str(own) == name), None)
    numbered = re.fullmatch(r"x(0|[1-9][0-9]{0,9})", name)
    return int(name[1:]) if numbered and int(name[1:]) < model.n_features else None


def as_time(microseconds: Any) -> Any:
    return np.floor(np.clip(microseconds, -(2.0**62), 2.0**62)).astype(np.int64).astype("M8[us]")


def spell(model: Model, feature: int, threshold: float) -> str:
    """With every digit that it takes to put each value on its side."""
    kind = model._schema.kinds.get(feature) if math.isfinite(threshold) else None
    if kind == "ordinal" and threshold >= 0:
        levels = model._schema.categories[feature]
        return quote(levels[min(int(threshold), len(levels) - 1)])
    if kind == "datetime":
        return str(np.datetime_as_string(as_time(threshold), unit="auto"))
    if kind == "duration":
        return f"{str(threshold / 1e6).removesuffix('.0')} s"
    return str(threshold).removesuffix(".0")


def quote(value: Any) -> str:
    return repr(str(value)) if isinstance(value, str) else str(value)


def to_text(model: Model) -> str:
    return "".join(f"{line}\n" for line in _Listing(model).lines())


class _Listing:
    def __init__(self, model: Model) -> None:
        self._model, self._form = model, model.form
        self._trees = {name: array.tolist() for name, array in model._trees.items()}
        self._width = len(self._trees["value"]) // len(self._trees["feature"])
        self._classes = [] if model.classes is None else list(map(quote, model.classes))

    def lines(self) -> Iterator[str]:
        history = self._model.history
        loss = f" ({self._model._loss})" if self._model._loss else ""
        yield f"{self._model.algorithm}{loss}: {self._meaning()}"
        if base := self._model._rounds["base_score"].tolist():
            yield f"\nbase score -> {self._scores(base)}"
        per_round = self._model._trees_per_round
        for tree, root in enumerate(self._trees["tree_start"][:-1]):
            round_, output = divmod(tree, per_round)
            heading = f"\ntree {round_ + 1}"
            if per_round > 1:
                heading += f" of class {self._classes[output]}"
            if self._form["aggregation"] != "mean":
                notes = (
                    f"{name} {history[name][round_]:.4g}"
                    for name in ("alpha", "error")
                    if name in history
                )
                heading += f" ({', '.join(notes)})"
            yield from self._tree(root, heading)

    def _meaning(self) -> str:
        leaf, aggregation = self._form["leaf"], self._form["aggregation"]
        if leaf == "vote":
            return "each tree gives alpha votes to its leaf's class"
        if leaf == "shares":
            return "the mean of the class shares in the trees' leaves"
        if aggregation == "mean":
            return "the mean of the trees' leaves"
        if aggregation == "median":
            return "the median of the trees' leaves, weighted by alpha"
        meaning = "the sum of alpha times each tree's leaf"
        if len(self._model._rounds["base_score"]):
            meaning = f"the base score plus {meaning}"
        if self._form["link"] == "log":
            return f"{meaning}; that is the logarithm of the prediction"
        return meaning + (f"; above 0 means {self._classes[1]}" if len(self._classes) == 2 else "")

    def _tree(self, root: int, heading: str) -> Iterator[str]:
        stack = [(root, 1, heading)]
        while stack:
            node, depth, line = stack.pop()
            if self._trees["feature"][node] < 0:
                yield f"{line} -> {self._leaf(node)}"
                continue
            yield line
            for side, condition in zip(
                ("right", "left"), self._conditions(node)[::-1], strict=True
            ):
                stack.append((root + self._trees[side][node], depth + 1, "  " * depth + condition))

    def _conditions(self, node: int) -> Sequence[str]:
        trees = self._trees
        feature, threshold = trees["feature"][node], trees["threshold"][node]
        name = name_of(self._model, feature)
        # A line break in a name would pass for a line of the tree.
        name = name if name.isprintable() else repr(name)
        if (side := named_side(self._model, node)) is not None:
            return self._sets(name, feature, side[0].tolist())[:: 1 if side[1] else -1]
        if threshold == math.inf and not trees["missing_left"][node]:
            return f"{name} is not missing", f"{name} is missing"
        conditions = [
            f"{name} {sign} {spell(self._model, feature, threshold)}" for sign in ("<=", ">")
        ]
        conditions[not trees["missing_left"][node]] += " or missing"
        return conditions

    def _sets(self, name: str, feature: int, codes: list[int]) -> tuple[str, str]:
        """The conditions for the side that has these codes, and for the other."""
        common, named = common_levels(self._model, feature), set(codes)

        def listing(own: list[int]) -> str:
            shown = sorted(sorted(own, key=lambda code: -common.get(code, 0))[:_MOST_NAMED])
            more = f" and {len(own) - len(shown):,} more" if len(own) > len(shown) else ""
            members = ", ".join(map(quote, categories_of(self._model, feature, shown)))
            return f"{name} in {{{members}{more}}}"

        if others := [code for code in common if code not in named]:
            return listing(codes), f"{listing(others)}, any other, or missing"
        return listing(codes), f"{name} is any other, or missing"

    def _leaf(self, node: int) -> str:
        trees = self._trees
        values = trees["value"][node * self._width : (node + 1) * self._width]
        if self._form["leaf"] == "vote":
            return self._classes[int(values[0])]
        if self._form["leaf"] == "shares":
            own = slice(*trees["class_start"][node : node + 2])
            shares = zip(trees["class_index"][own], trees["class_share"][own], strict=True)
            return ", ".join(f"{self._classes[k]}: {share:.4g}" for k, share in shares)
        return self._scores(values)

    def _scores(self, values: Sequence[float]) -> str:
        if len(values) == 1:
            return f"{values[0]:.6g}" if self._classes else f"{values[0]:.10g}"
        return ", ".join(
            f"{name}: {value:.6g}" for name, value in zip(self._classes, values, strict=True)
        )
