"""All the stumps on one feature add up to a step function, which is one table.

x <= 1 ? 2 : 0  and  x <= 3 ? -1 : 4  become   mark    1   3   inf   missing
                                               step    1  -1     4   as the stumps send it
"""

from dataclasses import dataclass

import numpy as np

from adaboost_cpp._export import c_literals as spell
from adaboost_cpp._export.c_file import File
from adaboost_cpp._export.plan import Plan, keep_trees
from adaboost_cpp._support.segments import items_of
from adaboost_cpp._support.types import Array, Floats

# A step has a number for each class and a vote has one, so with more classes a table is mostly 0.
_MOST_CLASSES_PER_ENTRY = 16
# In a shorter table, reading the marks in turn is quicker than bisecting them.
_LONGEST_SCAN = 24

STUMPS_TYPE = """
/* All the stumps on one input: the range of their marks. A mark's step is the sum of the leaves for
 * values up to it. The last step is for a missing value, and the mark before it is infinite. */
typedef struct { $place input, first, last$more; } ${name}_stumps;
"""

ADD_STEPS = """
static void ${name}_add_steps(const $real *x$more_parameters, $sum *sums) {
  const ${rom}${name}_stumps *stumps;
  for (stumps = ${name}_merged; stumps != ${name}_merged + $n_merged; ++stumps) {
    const long input = stumps->input;
    const $real value = $read;
    const ${rom}$real *mark =
        ${name}_marks + (value == value ? stumps->first : stumps->last);$bisect
    while (value > *mark) ++mark;$match
    for (int k = 0; k < $width; ++k) sums[k] += ${name}_steps[(mark - ${name}_marks) * $width + k];
  }
}
"""
BISECT = """
    for (const ${rom}$real *end = ${name}_marks + stumps->last; end - mark > 8;) {
      const ${rom}$real *middle = mark + ((end - mark) >> 1);
      if (value > *middle) mark = middle;
      else end = middle;
    }"""
MATCH_CATEGORY = """
    if (stumps->on_categories && value != *mark) mark = ${name}_marks + stumps->last;"""
CALL_STEPS = "\n  ${name}_add_steps(x$more_arguments, sums);"


@dataclass(frozen=True)
class Steps:
    input: int
    on_categories: bool
    marks: Floats
    """Ascending. A value takes the first step whose mark it does not exceed; a category, the step
    whose mark it equals. Infinity and one for missing values end every table."""
    amounts: Floats
    """By mark and score."""


def merge_stumps(plan: Plan, *, in_order: bool) -> tuple[list[Steps], Plan]:
    """Returns the tables and the other trees. `in_order` forbids changing how a sum rounds."""
    stumps = np.diff(plan.split_start) == 1
    if plan.aggregation == "median" or not stumps.any() or (in_order and not _sums_are_exact(plan)):
        return [], plan
    own = keep_trees(plan, stumps)
    splits, leaves = own.splits, own.leaves
    sizes, width = np.diff(leaves.entry_start), plan.n_scores
    if width > _MOST_CLASSES_PER_ENTRY * sizes.mean():
        return [], plan
    amounts = np.zeros((len(sizes), width))
    amounts[np.repeat(np.arange(len(sizes)), sizes), leaves.column % width] = leaves.amount
    groups = 2 * own.inputs + (np.diff(splits.member_start) > 0)
    order = np.argsort(groups, kind="stable")
    parted = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    tables = [_merge(own, chosen, int(groups[chosen[0]]), amounts) for chosen in parted]
    return tables, keep_trees(plan, ~stumps)


def _sums_are_exact(plan: Plan) -> bool:
    """The core rounds the leaves to make it so, unless that would lose the small ones."""
    reach = plan.largest_amounts().sum()
    return bool(np.isfinite(4 * reach)) and not (plan.leaves.amount % np.spacing(2 * reach)).any()


def _merge(stumps: Plan, chosen: Array, group: int, amounts: Floats) -> Steps:
    splits, on_categories = stumps.splits, bool(group % 2)
    right = amounts[~splits.right[chosen]]
    change = amounts[~splits.left[chosen]] - right
    missing = change[splits.missing_left[chosen] != 0].sum(axis=0)
    values = splits.threshold[chosen]
    if on_categories:
        values = splits.members[items_of(splits.member_start, chosen)]
        change = np.repeat(change, np.diff(splits.member_start)[chosen], axis=0)
    marks, places = np.unique(np.append(values, [np.inf]), return_inverse=True)
    steps = np.zeros((len(marks), amounts.shape[1]))
    np.add.at(steps, places[:-1], change)
    if not on_categories:
        steps = np.cumsum(steps[::-1], axis=0)[::-1]
    steps = np.vstack([steps, missing]) + right.sum(axis=0)
    return Steps(group // 2, on_categories, np.append(marks, [np.inf]), steps)


def add_steps(file: File, tables: list[Steps], width: int) -> None:
    starts = np.cumsum([0, *(len(table.marks) for table in tables)])
    file.reals("marks", np.concatenate([table.marks for table in tables]))
    file.amounts("steps", np.concatenate([table.amounts for table in tables]).ravel())
    fields = [[table.input for table in tables], starts[:-1].tolist(), (starts[1:] - 1).tolist()]
    has_categories = any(table.on_categories for table in tables)
    if has_categories:
        fields.append([int(table.on_categories) for table in tables])
    file.add(
        STUMPS_TYPE,
        place=spell.integer_type(max(starts[-1], *fields[0])),
        more=", on_categories" * has_categories,
    )
    form = "{" + ", ".join(["%s"] * len(fields)) + "}"
    file.table("${rom}${name}_stumps", "merged", spell.records(form, *fields))
    file.add(
        ADD_STEPS,
        n_merged=len(tables),
        width=width,
        bisect=file.fill(BISECT) if np.diff(starts).max() > _LONGEST_SCAN else "",
        match=file.fill(MATCH_CATEGORY) if has_categories else "",
    )
