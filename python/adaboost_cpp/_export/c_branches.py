"""Trees as C functions, for float32. They compare integers, which needs no floating-point unit.

On a Cortex-M4, a split takes four instructions in this way, and about twelve by walking a table.
"""

import numpy as np

from adaboost_cpp._export.c_file import File
from adaboost_cpp._export.plan import Plan
from adaboost_cpp._support.types import Array, Floats

KEYS = """
/* The bits of a float, as an integer, are in the order of its size. Each input gets two such keys,
 * which differ only for a missing value: the first is then above infinity, the second -infinity. */
static void ${name}_make_keys(const float *x$more_parameters, int32_t *keys) {
  for (long k = 0; k < $n_inputs; ++k, keys += 2) {
    const long input = $input;
    union { float value; int32_t bits; } cell;
    cell.value = $read;
    keys[0] = keys[1] = cell.bits;
    if ((uint32_t)cell.bits << 1 > 0xff000000u) keys[0] = 0x7fffffff, keys[1] = -0x800000L;
  }
}
"""
MAKE_KEYS = "\n  int32_t keys[2 * $n_inputs];\n  ${name}_make_keys(x$more_arguments, keys);"

IS_MEMBER = """
static int ${name}_is_member(int32_t key, long low, long high) {
  if ((uint32_t)key == 0x80000000u) key = 0; /* -0 is 0 */
  while (high - low > 1) {
    const long middle = low + (high - low) / 2;
    if (${name}_members[middle] <= key) low = middle;
    else high = middle;
  }
  return ${name}_members[low] == key;
}
"""


def _bits(values: Floats) -> Array:
    """Of float32 values, with -0 as 0."""
    return (values + 0.0).astype(np.float32).view(np.int32)


def add_branches(file: File, plan: Plan, result: str, leaves: list[str]) -> str:
    """Defines tree_0, tree_1 and so on, and returns the statements that make their `keys`.

    A tree ends with the leaf's statement. If it has no `result` type, it is given the `sums`.
    """
    splits = plan.splits
    inputs = np.unique(plan.inputs)
    # Making a few needless keys is quicker than looking up which are needed.
    span = int(inputs.max(initial=0)) + 1
    if span <= 1.1 * len(inputs) + 1:
        inputs, read = np.arange(span), "k"
    else:
        file.indices("inputs", inputs)
        read = file.fill("${name}_inputs[k]")
    file.add(KEYS, n_inputs=len(inputs), input=read)
    places = 2 * np.searchsorted(inputs, plan.inputs) + splits.missing_left
    if len(splits.members):
        owners = np.repeat(np.arange(len(places)), np.diff(splits.member_start))
        members = _bits(splits.members)
        file.table("${rom}int32_t", "members", members[np.lexsort((members, owners))].tolist())
        file.add(IS_MEMBER)

    name, starts, goes_right = file.words["name"], splits.member_start.tolist(), []
    thresholds = _bits(splits.threshold).tolist()
    for k, (place, bits) in enumerate(zip(places.tolist(), thresholds, strict=True)):
        if starts[k] < starts[k + 1]:
            goes_right.append(f"!{name}_is_member(keys[{place}], {starts[k]}, {starts[k + 1]})")
        elif bits >= 0:
            goes_right.append(f"keys[{place}] > {bits:#x}")
        else:
            goes_right.append(f"(uint32_t)keys[{place}] < {bits + 2**32:#x}u")

    left, right = splits.left.tolist(), splits.right.tolist()
    more = file.fill(", $sum *sums") if result == "void" else ""
    for tree, root in enumerate(plan.roots.tolist()):
        lines = [f"\nstatic {result} {name}_tree_{tree}(const int32_t *keys{more}) {{"]
        lines += ["  (void)keys;"] * (root < 0)
        # Labels in place of nested blocks, which C lets a compiler refuse beyond 127 levels.
        pending = [(root, " ")]
        while pending:
            link, label = pending.pop()
            if link < 0:
                lines.append(f"{label} {leaves[~link]}")
            else:
                lines.append(f"{label} if ({goes_right[link]}) goto right_{link};")
                pending += [(right[link], f"right_{link}:"), (left[link], " ")]
        file.pieces.append("\n".join(lines) + "\n}\n")
    return file.fill(MAKE_KEYS, n_inputs=len(inputs))
