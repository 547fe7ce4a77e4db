"""The model as one C99 file: constant tables, and short functions that walk them."""

import re
from collections.abc import Sequence
from string import Template

import numpy as np

from adaboost_cpp._export import c_literals as spell
from adaboost_cpp._export import c_templates as parts
from adaboost_cpp._export.plan import LEAST_DEFICIT, MEDIAN_SHARE, Plan, utf8
from adaboost_cpp._support.types import Array

_LABEL_TYPES = {"b": "int", "i": "long long", "u": "unsigned long long", "f": "double"}


def to_c(plan: Plan, name: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(
            "name must be a letter followed by letters, digits and underscores, "
            f"but it is {name!r:.80}."
        )
    source = _Source(plan, name)
    declarations = parts.DECLARE_NAMES if plan.names is not None else ""
    declarations += parts.DECLARE_REGRESSOR if plan.labels is None else parts.DECLARE_CLASSIFIER
    declarations += parts.DECLARE_CATEGORY if plan.texts else ""
    source.add(parts.OPENING, declarations=source.fill(declarations))
    if plan.names is not None:
        names = [spell.text(utf8(feature)) for feature in plan.names]
        source.table("char *const", "feature_names", names, public=True)
    if plan.texts:
        _add_texts(source, plan)
    if plan.tables:
        _add_tables(source, plan)
    _add_walk(source, plan)
    if plan.labels is not None:
        _add_classifier(source, plan, plan.labels)
    elif plan.aggregation == "median":
        _add_median(source, plan)
    else:
        _add_regressor(source, plan)
    source.add(parts.CLOSING)
    return "".join(source.pieces)


class _Source:
    def __init__(self, plan: Plan, name: str) -> None:
        classes = 0 if plan.labels is None else len(plan.labels)
        counts = (
            plan.n_features + len(plan.tables),
            len(plan.leaves.amount),
            len(plan.splits.members),
            classes,
        )
        largest = max(
            *counts, sum(len(table.keys) for table in plan.tables), *map(len, plan.texts.values())
        )
        self.pieces: list[str] = []
        self._words = {
            "name": name,
            "NAME": name.upper(),
            "algorithm": plan.algorithm,
            "index": spell.integer_type(largest),
            "n_features": plan.n_features,
            "n_trees": len(plan.roots),
            "n_tables": len(plan.tables),
            "n_classes": classes,
            "n_scores": classes if classes > 2 else 1,
        }
        for word, text in (parts.WITH_TABLES if plan.tables else parts.WITHOUT_TABLES).items():
            self._words[word] = self.fill(text)
        if plan.labels is not None:
            self._words["label"] = _LABEL_TYPES.get(plan.labels.dtype.kind, "const char *")

    def fill(self, template: str, **words: object) -> str:
        return Template(template).substitute(self._words, **words)

    def add(self, template: str, **words: object) -> None:
        self.pieces.append(self.fill(template, **words))

    def table(self, kind: str, name: str, items: Sequence[object], *, public: bool = False) -> None:
        opening = f"\n{'' if public else 'static '}const {kind} ${{name}}_{name}[] = "
        self.pieces += [self.fill(opening), spell.braces(items), ";\n"]

    def indices(self, name: str, values: Array) -> None:
        self.table("${name}_index", name, values.tolist())


def _add_texts(source: _Source, plan: Plan) -> None:
    entries = sorted(
        (feature, len(text), text, code)
        for feature, texts in plan.texts.items()
        for code, text in enumerate(texts)
    )
    # C has no empty arrays, and no feature has this number.
    features, sizes, texts, codes = zip(*entries or [(plan.n_features, 0, b"", -1)], strict=True)
    source.add(parts.TEXT_TYPE)
    records = spell.records("{%s, %s, %s, %s}", features, sizes, map(spell.text, texts), codes)
    source.table("${name}_text", "texts", records)
    source.add(parts.CATEGORY)


def _add_tables(source: _Source, plan: Plan) -> None:
    tables = plan.tables
    # C has no empty arrays, so a spare entry comes last.
    source.table(
        "double", "keys", spell.doubles(np.concatenate([*(own.keys for own in tables), [0]]))
    )
    source.table(
        "double", "numbers", spell.doubles(np.concatenate([*(own.values for own in tables), [0]]))
    )
    starts = np.cumsum([0, *(len(own.keys) for own in tables)]).tolist()
    features, others = (
        [own.feature for own in tables],
        [spell.double(own.default) for own in tables],
    )
    source.add(parts.TABLE_TYPE)
    records = spell.records("{%s, %s, %s, %s}", features, starts[:-1], starts[1:], others)
    source.table("${name}_table", "tables", records)
    source.add(parts.LOOK_UP)


def _add_walk(source: _Source, plan: Plan) -> None:
    splits = plan.splits
    missing = np.where(splits.missing_left, splits.left, splits.right)
    read = np.where(splits.table < 0, splits.feature, plan.n_features + splits.table)
    numbers = [read, splits.right, splits.left, missing]
    has_sets = len(splits.members) > 0
    if has_sets:
        numbers += [splits.member_start[:-1], splits.member_start[1:]]
        source.table("double", "members", spell.doubles(splits.members))
    source.add(parts.SPLIT_TYPE, range=source.fill(parts.MEMBER_RANGE) if has_sets else "")
    form = "{%s, %s, {%s, %s, %s}" + ", %s, %s" * has_sets + "}"
    records = spell.records(form, spell.doubles(splits.threshold), *map(np.ndarray.tolist, numbers))
    source.table("${name}_split", "splits", records or ["{0, 0, {-1, -1, -1}}"])
    source.indices("roots", plan.roots)
    source.add(parts.MEMBER_TEST if has_sets else parts.THRESHOLD_TEST)
    source.add(parts.WALK)


def _add_median(source: _Source, plan: Plan) -> None:
    values, ranks = np.unique(plan.leaves.amount, return_inverse=True)
    source.table("double", "values", spell.doubles(values))
    source.indices("ranks", ranks)
    source.table("double", "weights", spell.doubles(plan.alpha))
    half = spell.double(float(plan.alpha.sum()) * MEDIAN_SHARE)
    source.add(parts.MEDIAN, last_rank=len(values) - 1, half=half)


def _add_regressor(source: _Source, plan: Plan) -> None:
    source.table("double", "amounts", spell.doubles(plan.leaves.amount))
    result = f"sum / {len(plan.roots)}" if plan.aggregation == "mean" else "sum"
    if len(plan.base_score):
        result += f" + {spell.double(float(plan.base_score[0]))}"
    if plan.link == "log":
        source.add(parts.EXP)
        result = source.fill("${name}_exp($score)", score=result)
    source.add(parts.REGRESS, result=result)


def _add_classifier(source: _Source, plan: Plan, labels: Array) -> None:
    leaves, trees, two = plan.leaves, len(plan.roots), len(labels) == 2
    source.table("${name}_label", "labels", list(map(spell.label, labels.tolist())), public=True)
    source.table("double", "amounts", spell.doubles(leaves.amount))
    add_leaf = parts.ADD_TO_LAST
    if len(labels) > 2:
        source.indices("columns", leaves.column)
        add_leaf = parts.ADD_VOTE
    if len(leaves.amount) >= len(leaves.entry_start):
        source.indices("entry_start", leaves.entry_start)
        add_leaf = parts.ADD_ENTRIES
    if len(plan.base_score):
        source.table("double", "base_score", spell.doubles(plan.base_score))
    score = "(sums[1] - sums[0])" if two else "sums[k]"
    source.add(
        parts.CLASSIFY,
        add_leaf=source.fill(add_leaf),
        add_base=source.fill(parts.ADD_BASE) if len(plan.base_score) else "",
        tolerance=spell.double(plan.tolerance),
        score=score if plan.aggregation == "sum" else f"{score} / {trees}",
    )
    if plan.aggregation == "sum":
        scale = spell.double(plan.logit_scale)
        mask = ""
        if not plan.has_weight.all():
            source.indices("has_weight", plan.has_weight.astype(int))
            mask = source.fill("${name}_has_weight[k] * ")
        source.add(parts.EXP)
        source.add(parts.SOFTMAX, logit_scale=scale, least_deficit=LEAST_DEFICIT, mask=mask)
    else:
        share = f"({trees} + (sums[k] - sums[1 - k])) / {2 * trees}"
        source.add(parts.MEAN_SHARES, share=share if two else f"sums[k] / {trees}")
