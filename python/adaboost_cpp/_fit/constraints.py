"""``monotonic_cst`` and ``interaction_cst``, from the forms that users give to the core's."""

from collections.abc import Collection
from numbers import Real
from typing import Any, NamedTuple

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema, column_positions

_MOST_INTERACTING = {"no_interactions": 1, "pairwise": 2}
# Constraints as an estimator keeps them: skops would ask users to trust one more class.
Plain = tuple[list[int], list[list[int]], int]


class Constraints(NamedTuple):
    directions: list[int]
    """One for each feature, or none if all are 0."""
    groups: list[list[int]]
    max_interacting: int

    def set_on(self, options: _core.Options) -> None:
        options.monotonic_cst, options.interaction_cst, options.max_interacting = self


def constraints_of(options: _core.Options) -> Plain:
    return options.monotonic_cst, options.interaction_cst, options.max_interacting


def read_constraints(given: dict[str, Any], schema: Schema) -> Constraints:
    directions, groups = _read_directions(given["monotonic_cst"], schema), given["interaction_cst"]
    if isinstance(groups, str):
        return Constraints(directions, [], _MOST_INTERACTING[groups])
    return Constraints(directions, [] if groups is None else _read_groups(groups, schema), 0)


def check_earlier_trees(earlier: Plain | None, now: Constraints) -> None:
    """A warm start keeps its trees, so the model obeys only the constraints that those did."""
    if added := _added(earlier, now):
        raise ValueError(
            f"warm_start keeps trees that were grown without this {next(iter(added))}, so the "
            "model would not obey it. Set warm_start=False to start again."
        )


def as_fitted(given: dict[str, Any], fitted: Plain | None, schema: Schema) -> dict[str, Any]:
    """The fit's value for each constraint in `given` that the trees were grown without."""
    try:
        return _added(fitted, read_constraints(given, schema))
    except ValueError:
        # No fit takes a constraint that does not suit the features.
        return {}


def _added(earlier: Plain | None, now: Constraints) -> dict[str, Any]:
    """The parameters that ask for more than `earlier` did, with their earlier values."""
    directions, groups, most = earlier or ([], [], 0)
    kept = set(enumerate(directions))
    added: dict[str, Any] = {}
    if not all(pair in kept for pair in enumerate(now.directions) if pair[1]):
        added["monotonic_cst"] = directions or None
    if now[1:] not in (([], 0), (groups, most)):
        name_of = {count: name for name, count in _MOST_INTERACTING.items()}
        added["interaction_cst"] = name_of.get(most, groups or None)
    return added


def _read_directions(given: Any, schema: Schema) -> list[int]:
    if given is None:
        return []
    # A pandas Series is no Mapping, but its index says which feature each value is for.
    if hasattr(given, "items"):
        pairs = list(given.items())
        positions = _positions([key for key, _ in pairs], schema, "monotonic_cst")
        if len(set(positions)) < len(positions):
            twice = next(k for k in positions if positions.count(k) > 1)
            raise ValueError(f"monotonic_cst names {_title(schema, twice)} twice.")
        values = [value for _, value in pairs]
    elif len(given) == schema.count:
        positions, values = list(range(schema.count)), list(given)
    else:
        raise ValueError(
            f"monotonic_cst has {len(given)} entries, but X has {schema.count} features."
        )
    directions, unordered = [0] * schema.count, set(schema.categorical)
    for k, value in zip(positions, values, strict=True):
        if not isinstance(value, Real) or float(value) not in (-1, 0, 1):
            raise ValueError(
                f"monotonic_cst must be -1, 0 or 1 for {_title(schema, k)}, "
                f"but it is {value!r:.80}."
            )
        if value and k in unordered:
            raise ValueError(
                f"monotonic_cst constrains {_title(schema, k)}, whose categories have no order. "
                "Make them an ordered categorical, or numbers in the order that you mean."
            )
        directions[k] = int(float(value))
    return directions if any(directions) else []


def _read_groups(given: Any, schema: Schema) -> list[list[int]]:
    for group in given:
        if isinstance(group, str | bytes) or not isinstance(group, Collection):
            raise ValueError(
                "interaction_cst must hold groups of features, such as [[0, 1], [2]], "
                f"but it has {group!r:.80}."
            )
    return sorted(sorted(set(_positions(group, schema, "interaction_cst"))) for group in given)


def _positions(features: Collection[Any], schema: Schema, parameter: str) -> list[int]:
    return column_positions(features, schema.count, schema.names, parameter)


def _title(schema: Schema, k: int) -> str:
    return f"column {schema.names[k] if schema.names else k!r}"
