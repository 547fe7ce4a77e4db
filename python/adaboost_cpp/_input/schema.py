"""What a model knows of its features, and how it turns a table into numbers."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input import cells
from adaboost_cpp._input.column import Column
from adaboost_cpp._input.disguised import refuse_disguised
from adaboost_cpp._input.floats import float_type
from adaboost_cpp._input.table import Names, Table
from adaboost_cpp._support.types import Array, Matrix

KINDS = ("datetime", "duration", "code", "category", "ordinal")
_NOUNS = {
    "number": "numbers",
    "code": "numbers",
    "datetime": "dates",
    "duration": "durations",
    "text": "text",
}


@dataclass(frozen=True)
class Schema:
    count: int
    names: Names | None = None
    kinds: Mapping[int, str] = field(default_factory=dict)
    """For the columns that are not plain numbers. A "code" is a category that is a small whole
    number and stands for itself; any other "category" stands for its place in `categories`. So
    does an "ordinal", but its places are ranks, which the trees split as numbers."""
    categories: Mapping[int, tuple[cells.Key, ...]] = field(default_factory=dict)
    zoned: Mapping[int, bool] = field(default_factory=dict)
    """Whether a column's times have a zone. A column that is not listed takes both sorts."""
    mixed: tuple[int, ...] = ()
    """The columns whose categories in fit were both text and numbers."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the fields that were added since.
        vars(self).update(vars(Schema(0)) | state)

    @cached_property
    def takes_numbers(self) -> bool:
        """Whether a matrix of numbers is already what the core needs."""
        return all(kind == "code" for kind in self.kinds.values())

    @cached_property
    def has_times(self) -> bool:
        return any(kind in cells.TIMES for kind in self.kinds.values())

    @property
    def categorical(self) -> list[int]:
        return [k for k, kind in self.kinds.items() if kind in ("code", "category")]

    @property
    def unordered(self) -> list[int]:
        """The columns whose dictionaries are sorted by value, and may be renumbered."""
        return [k for k in self.categories if self.kinds[k] == "category"]

    def check(self, count: int, names: Names | None, argument: str) -> None:
        if names != self.names and names is not None and self.names is not None:
            raise ValueError(_name_mismatch(self.names, names))
        # One side has no names, and the other has column numbers that are out of order.
        if names != self.names and set(names or self.names or ()) == set(range(count)):
            positions = tuple(range(count))
            raise ValueError(_name_mismatch(self.names or positions, names or positions))
        if count != self.count:
            raise ValueError(
                f"{argument} has {count} features, "
                f"but Model is expecting {self.count} features as input."
            )

    def encode(self, table: Table, argument: str, *, fitting: bool = False) -> Matrix:
        self.check(table.shape[1], table.names, argument)
        if table.numbers is not None and self.takes_numbers:
            return table.numbers
        if table.column is None:
            raise ValueError(f"{argument} is sparse, but the model was fitted on text or times.")
        positions, floats = table.block
        done = {k for k in positions if self.kinds.get(k, "code") == "code"}
        left = [k for k in range(self.count) if k not in done]
        # A column with no category that matters, such as one of ids, need not be read at all.
        columns = {k: table.column(k) for k in left if self.categories.get(k) != ()}
        dtypes = {column.values.dtype for k, column in columns.items() if k not in self.categories}
        narrow = all(
            dtype.kind in "biuf" and float_type(dtype) is np.float32
            for dtype in (floats.dtype, *dtypes)
        )
        matrix = np.empty(table.shape, np.float32 if narrow else np.float64, order="F")
        if positions:
            matrix[:, positions] = floats
        for k in left:
            matrix[:, k] = self._encode_column(k, columns.get(k), table.is_frame, fitting)
        return matrix

    def _encode_column(
        self, k: int, column: Column | None, in_frame: bool, fitting: bool
    ) -> Array | float:
        kind = self.kinds.get(k, "number")
        if column is None or column.kind == "empty":
            return np.nan
        if k in self.zoned and column.zoned - {self.zoned[k]}:
            raise ValueError(_zone_mismatch(column.title, self.zoned[k]))
        if k in self.categories:
            return self._encode_categories(k, column)
        readable = _NOUNS[kind] == _NOUNS[column.kind] or (
            # As in scikit-learn, an array may spell its numbers as text.
            (kind, column.kind, in_frame) == ("number", "text", False)
            and all(map(cells.reads_as_number, column.values))
        )
        if readable:
            return column.numbers(check_precision=fitting)
        found = f"text ({column.show_text()})" if column.kind == "text" else _NOUNS[column.kind]
        advice = "Convert it, or name it in categorical_features." if fitting else "Convert it."
        raise ValueError(
            f"{column.title} should hold {_NOUNS[kind]}, but it holds {found}. {advice}"
        )

    @cached_property
    def codes(self) -> dict[int, dict[cells.Key, int]]:
        return {k: _code_of_each(keys) for k, keys in self.categories.items()}

    @cached_property
    def category_kinds(self) -> dict[int, set[str]]:
        """Whether each column's categories in fit were "text", "number" or both."""
        return {
            k: {"text", "number"} if k in self.mixed else cells.kinds_of_keys(keys)
            for k, keys in self.categories.items()
        }

    def _encode_categories(self, k: int, column: Column) -> Array:
        keys, code_of = column.keys, self.codes[k]
        codes = np.fromiter(map(code_of.get, keys, itertools.repeat(np.nan)), np.float64, len(keys))
        unseen = np.isnan(codes)
        if unseen.any() and (
            clash := self.type_clash(k, column.kind == "text", [*itertools.compress(keys, unseen)])
        ):
            raise ValueError(
                f"{column.title} has {clash[0]!r:.80}, but its categories in fit were of another "
                f"type, such as {clash[1]!r:.80}. Convert it."
            )
        return column.distinct.spread(codes)

    def type_clash(
        self, k: int, is_text: bool, unseen: list[cells.Key]
    ) -> tuple[cells.Key, cells.Key] | None:
        """An unseen category and a known one, if numbers stand for text or the reverse.

        Every such row would count as unseen.
        """
        kinds = self.category_kinds[k]
        if kinds == {"number" if is_text else "text"}:
            return unseen[0], self.categories[k][0]
        if len(kinds | cells.kinds_of_keys(unseen)) > 1:
            for key in unseen:
                if (twin := cells.twin_of(key)) is not None and twin in self.codes[k]:
                    return key, twin
        return None

    def continued_on(self, table: Table, categorical_features: Any) -> Schema:
        """The schema for a warm start, in which each column must keep its kind."""
        self.check(table.shape[1], table.names, "X")
        named = _named_columns(categorical_features, self.count, table.names or self.names)
        was = {*self.categorical, *self.categories}
        if changed := was if categorical_features is None else named - was:
            raise ValueError(
                f"warm_start cannot change whether column {min(changed)} is categorical, as "
                f"categorical_features={categorical_features!r:.80} would. Fit anew."
            )
        for k in self.categories.keys() - self.unordered if table.column else ():
            assert table.column is not None
            known, column = self.categories[k], table.column(k)
            if known and (column.ranked_keys or known) != known:
                raise ValueError(
                    f"warm_start cannot change the ordered categories of {column.title}. Fit anew."
                )
        return self.with_categories_of(table)

    def with_categories_of(self, table: Table) -> Schema:
        """Adds the table's categories. They stay sorted, so codes depend on values alone."""
        if table.column is None:
            return self
        categories, mixed = {}, set(self.mixed)
        for k, known in self.categories.items():
            column = table.column(k)
            if self.kinds[k] == "ordinal":
                categories[k] = known or column.ranked_keys
                continue
            if len(self.category_kinds[k] | cells.kinds_of_keys(column.keys)) > 1:
                mixed.add(k)
            # The core would treat a category of one row as missing. This saves sorting ids.
            keys = {*known, *itertools.compress(column.keys, (column.counts > 1) | (k in mixed))}
            if len(keys) > _core.MAX_CATEGORIES:
                raise ValueError(
                    f"{column.title} has {len(keys):,} categories; "
                    f"the limit is {_core.MAX_CATEGORIES:,}."
                )
            order = cells.key_order if len(set(map(type, keys))) > 1 else None
            categories[k] = tuple(sorted(keys, key=order))
        return replace(self, categories=categories, mixed=tuple(sorted(mixed)))


def _code_of_each(keys: tuple[cells.Key, ...]) -> dict[cells.Key, int]:
    """A fraction such as 0.1 is one category in float32 and in float64."""
    code_of: dict[cells.Key, int] = dict(zip(keys, itertools.count()))
    for code, key in enumerate(keys if float in map(type, keys) else ()):
        if type(key) is float and abs(key) < 2**24:
            narrow = np.float32(key)
            other = float(str(narrow)) if float(narrow) == key else float(narrow)
            if not other.is_integer():
                code_of.setdefault(other, code)
    return code_of


def learn_schema(table: Table, categorical_features: Any) -> Schema:
    count = table.shape[1]
    named = _named_columns(categorical_features, count, table.names)
    by_dtype = table.is_frame and categorical_features is not None
    if table.column is None:
        return Schema(count, table.names, dict.fromkeys(sorted(named), "code"))
    kinds, zoned = {}, {}
    others = () if table.numbers is not None else set(range(count)) - set(table.block.positions)
    for k in sorted(named.union(others)):
        column = table.column(k)
        if sorts := column.zoned:
            if len(sorts) > 1:
                raise ValueError(
                    f"{column.title} mixes times with and without a time zone, which cannot be "
                    "compared. Give all of them a zone, or none."
                )
            (zoned[k],) = sorts
        if k in named or (by_dtype and column.declared_categorical):
            unordered = "code" if _are_codes(column) else "category"
            kinds[k] = unordered if column.order is None else "ordinal"
        elif by_dtype and column.kind == "text":
            refuse_disguised(column)
            kinds[k] = "category"
        elif by_dtype and column.kind == "empty" and column.values.dtype.kind in "OmM":
            # Other rows, as in the next fold, may have text or times here.
            kinds[k] = "category"
        elif column.kind in KINDS:
            kinds[k] = column.kind
    blank: dict[int, tuple[cells.Key, ...]] = {
        k: () for k, kind in kinds.items() if kind in ("category", "ordinal")
    }
    return Schema(count, table.names, kinds, blank, zoned).with_categories_of(table)


def _are_codes(column: Column) -> bool:
    if column.kind != "number":
        return False
    numbers = column.numbers(check_precision=False)
    whole = (numbers >= 0) & (numbers < _core.MAX_CATEGORIES) & (numbers == np.floor(numbers))
    return bool((whole | np.isnan(numbers)).all())


def _named_columns(selection: Any, count: int, names: Names | None) -> set[int]:
    if selection is None or isinstance(selection, str):
        return set()
    items = list(selection)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != count:
            raise ValueError(
                f"categorical_features is a mask of {len(items)}, but X has {count} features."
            )
        return {k for k, chosen in enumerate(items) if chosen}
    return set(column_positions(items, count, names, "categorical_features"))


def column_positions(
    columns: Iterable[Any], count: int, names: Names | None, parameter: str
) -> list[int]:
    """Text is a column's name. An integer is a position, even where columns are named by them."""
    named = {name: k for k, name in enumerate(names or ()) if isinstance(name, str)}
    positions = []
    for column in columns:
        k = named.get(column) if isinstance(column, str) else column
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or not 0 <= k < count:
            raise ValueError(
                f"{parameter} has {column!r:.80}, which is neither the name of a column of X "
                f"nor a position below {count}."
            )
        positions.append(int(k))
    return positions


def _zone_mismatch(title: str, zoned: bool) -> str:
    found, fitted, cure = (
        ("without", "had one", "Add the zone that they were recorded in")
        if zoned
        else (
            "with",
            "had none",
            "Convert them to the clock that was used there, and drop the zone",
        )
    )
    return f"{title} has times {found} a time zone, but those in training {fitted}. {cure}."


def _name_mismatch(fitted: Names, given: Names) -> str:
    def listing(heading: str, names: set[str | int]) -> str:
        shown = sorted(map(str, names))
        lines = [f"- {name}\n" for name in shown[:5] + ["..."] * (len(shown) > 5)]
        return f"Feature names {heading}:\n{''.join(lines)}" if names else ""

    # Programs that were written for scikit-learn match on these phrases.
    details = listing("unseen at fit time", set(given) - set(fitted))
    details += listing("seen at fit time, yet now missing", set(fitted) - set(given))
    if not details:
        k = next(k for k, pair in enumerate(zip(fitted, given, strict=False)) if pair[0] != pair[1])
        details = (
            "Feature names must be in the same order as they were in fit.\n"
            f"Column {k} is {given[k]!r} and should be {fitted[k]!r}."
        )
    return "The feature names should match those that were passed during fit.\n" + details
