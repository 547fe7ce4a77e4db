"""The model as one C99 file: constant tables, and short functions that read them."""

import itertools
import re

import numpy as np

from adaboost_cpp._export import c_literals as spell
from adaboost_cpp._export import c_templates as parts
from adaboost_cpp._export.c_branches import add_branches
from adaboost_cpp._export.c_file import File
from adaboost_cpp._export.c_float32 import narrow
from adaboost_cpp._export.c_stumps import CALL_STEPS, add_steps, merge_stumps
from adaboost_cpp._export.plan import LEAST_DEFICIT, MEDIAN_SHARE, Plan, utf8
from adaboost_cpp._support.types import Array


def to_c(plan: Plan, name: str, precision: str) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(
            "name must be a letter followed by letters, digits and underscores, "
            f"but it is {name!r:.80}."
        )
    if not isinstance(precision, str) or precision not in ("float64", "float32"):
        raise ValueError(f"precision must be 'float64' or 'float32', but it is {precision!r:.80}.")
    single = precision == "float32"
    plan = narrow(plan) if single else plan
    file = File(plan, name, single=single)
    declarations = parts.DECLARE_NAMES if plan.names is not None else ""
    declarations += parts.DECLARE_REGRESSOR if plan.labels is None else parts.DECLARE_CLASSIFIER
    declarations += parts.DECLARE_CATEGORY if plan.texts else ""
    file.add(parts.OPENING, declarations=file.fill(declarations))
    if plan.names is not None:
        names = [spell.text(utf8(feature)) for feature in plan.names]
        file.table("char *const", "feature_names", names, public=True)
    if plan.texts:
        _add_texts(file, plan)
    if plan.tables:
        _add_tables(file, plan)
    if plan.labels is not None:
        _add_classifier(file, plan, plan.labels)
    elif plan.aggregation == "median":
        _add_median(file, plan)
    else:
        _add_regressor(file, plan)
    file.add(parts.CLOSING)
    return "".join(file.pieces)


def _add_texts(file: File, plan: Plan) -> None:
    entries = sorted(
        (feature, len(text), text, code)
        for feature, texts in plan.texts.items()
        for code, text in enumerate(texts)
    )
    # C has no empty arrays, and no feature has this number.
    features, sizes, texts, codes = zip(*entries or [(plan.n_features, 0, b"", -1)], strict=True)
    file.add(parts.TEXT_TYPE)
    records = spell.records("{%s, %s, %s, %s}", features, sizes, map(spell.text, texts), codes)
    file.table("${name}_text", "texts", records)
    file.add(parts.CATEGORY)


def _add_tables(file: File, plan: Plan) -> None:
    tables = plan.tables
    # C has no empty arrays, so a spare entry comes last.
    file.reals("keys", np.concatenate([*(own.keys for own in tables), [0]]))
    file.reals("numbers", np.concatenate([*(own.values for own in tables), [0]]))
    starts = np.cumsum([0, *(len(own.keys) for own in tables)]).tolist()
    features = [own.feature for own in tables]
    others = [file.real(own.default) for own in tables]
    file.add(parts.TABLE_TYPE)
    records = spell.records("{%s, %s, %s, %s}", features, starts[:-1], starts[1:], others)
    file.table("${rom}${name}_table", "tables", records)
    file.add(parts.LOOK_UP)


def _add_walk(file: File, plan: Plan) -> None:
    splits = plan.splits
    missing = np.where(splits.missing_left, splits.left, splits.right)
    numbers = [plan.inputs, splits.right, splits.left, missing]
    has_sets = len(splits.members) > 0
    if has_sets:
        numbers += [splits.member_start[:-1], splits.member_start[1:]]
        file.reals("members", splits.members)
    file.add(parts.SPLIT_TYPE, range=file.fill(parts.MEMBER_RANGE) if has_sets else "")
    form = "{%s, %s, {%s, %s, %s}" + ", %s, %s" * has_sets + "}"
    records = spell.records(form, spell.reals(splits.threshold), *map(np.ndarray.tolist, numbers))
    file.table("${name}_split", "splits", records or ["{0, 0, {-1, -1, -1}}"])
    file.indices("roots", plan.roots)
    file.add(parts.MEMBER_TEST if has_sets else parts.THRESHOLD_TEST)
    file.add(parts.WALK)


def _add_sums(file: File, plan: Plan) -> None:
    """Defines `add_trees`, which adds each tree's leaf to one sum per score."""
    tables, rest = merge_stumps(plan, in_order=not file.single)
    body = ""
    if tables:
        add_steps(file, tables, plan.n_scores)
        body += file.fill(CALL_STEPS)
    if len(rest.roots):
        body += (_sum_by_branches if file.single else _sum_by_walk)(file, rest)
    file.add(parts.ADD_TREES, body=body)


def _sum_by_walk(file: File, plan: Plan) -> str:
    leaves = plan.leaves
    _add_walk(file, plan)
    file.amounts("amounts", leaves.amount)
    if plan.n_scores == 1:
        return file.fill(parts.WALK_TO_ONE, n_walked=len(plan.roots))
    file.indices("columns", leaves.column)
    add_leaf = parts.ADD_VOTE
    if len(leaves.amount) >= len(leaves.entry_start):
        file.indices("entry_start", leaves.entry_start)
        add_leaf = parts.ADD_ENTRIES
    return file.fill(parts.WALK_TO_MANY, n_walked=len(plan.roots), add_leaf=file.fill(add_leaf))


def _sum_by_branches(file: File, plan: Plan) -> str:
    amounts = file.spell_amounts(plan.leaves.amount)
    if plan.n_scores == 1:
        leaves = [f"return {amount};" for amount in amounts]
        keys = add_branches(file, plan, file.fill("$sum"), leaves)
        stops = _early_stops(file, plan, parts.STOP_OF_TWO)
        calls = _for_each_tree(file, plan, "total += ${name}_tree_#(keys);", stops)
        return keys + file.fill("\n  $sum total = sums[0];$calls\n  sums[0] = total;", calls=calls)
    entries = spell.records("sums[%s] += %s; ", plan.leaves.column.tolist(), amounts)
    starts = plan.leaves.entry_start.tolist()
    leaves = ["".join(entries[a:b]) + "return;" for a, b in itertools.pairwise(starts)]
    keys = add_branches(file, plan, "void", leaves)
    if stops := _early_stops(file, plan, parts.STOP_OF_MANY):
        file.add(parts.LEADS)
    return keys + _for_each_tree(file, plan, "${name}_tree_#(keys, sums);", stops)


def _early_stops(file: File, plan: Plan, template: str) -> dict[int, str]:
    """By the tree that each precedes. No lead is safe until half of a forest has voted."""
    if plan.aggregation != "mean" or plan.labels is None or len(plan.base_score):
        return {}
    remaining = np.cumsum(plan.largest_amounts()[::-1])[::-1]
    trees = {int(len(remaining) * share) + 1 for share in (0.55, 0.7, 0.85)}
    return {
        tree: file.fill(template, margin=int(remaining[tree] + plan.tolerance))
        for tree in trees
        if tree < len(remaining)
    }


def _for_each_tree(file: File, plan: Plan, statement: str, before: dict[int, str]) -> str:
    """# stands for the tree's number."""
    line = "\n  " + file.fill(statement)
    return "".join(
        before.get(tree, "") + line.replace("#", str(tree)) for tree in range(len(plan.roots))
    )


def _add_median(file: File, plan: Plan) -> None:
    values, ranks = np.unique(plan.leaves.amount, return_inverse=True)
    file.reals("values", values)
    total = float(plan.alpha.sum())
    if file.single:
        leaves = [f"return {rank};" for rank in ranks.tolist()]
        rank_trees = add_branches(file, plan, file.fill("${name}_index"), leaves)
        rank_trees += _for_each_tree(file, plan, "ranks[#] = ${name}_tree_#(keys);", {})
        # The weights were rounded to integers, each by up to a half.
        weight, weights = "int32_t", spell.integers(plan.alpha)
        half = str(int(total - min(len(weights), 16)) // 2)
    else:
        _add_walk(file, plan)
        file.indices("ranks", ranks)
        rank_trees = file.fill(parts.WALK_TO_RANKS)
        weight, weights = "double", spell.reals(plan.alpha)
        half = file.real(total * MEDIAN_SHARE)
    file.table("${rom}" + weight, "weights", weights)
    file.add(parts.MEDIAN, rank_trees=rank_trees, last=len(values) - 1, weight=weight, half=half)


def _add_regressor(file: File, plan: Plan) -> None:
    _add_sums(file, plan)
    result = f"sum / {file.real(len(plan.roots))}" if plan.aggregation == "mean" else "sum"
    if len(plan.base_score):
        result += f" + {file.real(plan.base_score[0])}"
    if plan.link == "log":
        file.add(parts.EXP)
        result = file.fill("${name}_exp($score)", score=result)
    file.add(parts.REGRESS, result=result)


def _add_classifier(file: File, plan: Plan, labels: Array) -> None:
    trees, two = len(plan.roots), len(labels) == 2
    spelled = [spell.label(label, file.single) for label in labels.tolist()]
    file.table("${name}_label", "labels", spelled, public=True)
    _add_sums(file, plan)
    if len(plan.base_score):
        file.amounts("base_score", plan.base_score)

    def real(sums: str) -> str:
        return f"({sums})" if plan.unit is None else f"((float)({sums}) * {file.real(plan.unit)})"

    score = real("sums[1] - sums[0]" if two else "sums[k]")
    file.add(
        parts.CLASSIFY,
        add_base=file.fill(parts.ADD_BASE) if len(plan.base_score) else "",
        tolerance=file.spell_amounts(np.array([float(plan.tolerance)]))[0],
        score=score if plan.aggregation == "sum" else f"{score} / {file.real(trees)}",
    )
    if plan.aggregation == "sum":
        mask = ""
        if not plan.has_weight.all():
            file.reals("has_weight", plan.has_weight.astype(float))
            mask = file.fill("${name}_has_weight[k] * ")
        file.add(parts.EXP)
        file.add(
            parts.SOFTMAX,
            deficit=f"{file.real(plan.logit_scale)} * {real('sums[winner] - sums[k]')}",
            least_deficit=file.real(2**-21 if file.single else LEAST_DEFICIT),
            mask=mask,
        )
    else:
        lead = f"({file.real(trees)} + {real('sums[k] - sums[1 - k]')}) / {file.real(2 * trees)}"
        file.add(
            parts.MEAN_SHARES, share=lead if two else f"{real('sums[k]')} / {file.real(trees)}"
        )
