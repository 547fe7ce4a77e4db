"""Which column of a file holds what."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from adaboost_cpp._cli.sheet import Sheet, listing
from adaboost_cpp._input.schema import Schema


@dataclass(frozen=True)
class Layout:
    """That of the training file. It is the model file's "source", so other files are read alike."""

    target: str | None = None
    """Its name, if the file had a header."""
    target_position: int | None = None
    unused: list[int] = field(default_factory=list)
    """The positions of the columns that are neither features nor the target."""
    missing: list[str] = field(default_factory=list)
    first_index: int | None = None
    """Of the features, if it was a libsvm file."""
    delimiter: str | None = None
    decimal: str | None = None
    date_formats: list[str] = field(default_factory=list)
    case_sensitive: bool = False

    @classmethod
    def of(cls, source: Any, features: int) -> Layout:
        if source is None:
            return cls()
        if isinstance(source, dict):
            layout = cls(**{name: source[name] for name in vars(cls()) if name in source})
            if layout._is_valid(features):
                return layout
        raise ValueError("The model is damaged: 'source' has a bad value.")

    def _is_valid(self, features: int) -> bool:
        if not all(type(each) is list for each in (self.unused, self.missing, self.date_formats)):
            return False
        others = self.unused + ([] if self.target_position is None else [self.target_position])
        return (
            isinstance(self.target, str | None)
            and all(type(text) is str for text in self.missing + self.date_formats)
            and (
                self.delimiter in (None, "")
                or (type(self.delimiter) is str and len(self.delimiter) == 1)
            )
            and self.decimal in (None, ".", ",")
            and self.first_index in (None, 0, 1)
            and not isinstance(self.first_index, float)
            and all(type(k) is int and 0 <= k < features + len(others) for k in others)
            and len(set(others)) == len(others)
        )


@dataclass(frozen=True)
class Roles:
    features: Sequence[int]
    target: int | None
    guessed: bool = False
    """Whether only the number of columns says that the file has a target."""


def assign_roles(sheet: Sheet, schema: Schema, layout: Layout, target: str | None) -> Roles:
    """By name where both the file and the model have names, and otherwise by position."""
    chosen = None if target is None else sheet.find(target, "--target")
    if sheet.names is None or schema.names is None:
        return _by_position(sheet, schema.count, layout, chosen)
    wanted = list(map(str, schema.names))
    found = sheet.positions(wanted)
    if absent := [name for name, k in zip(wanted, found, strict=True) if k is None]:
        raise ValueError(
            f"{sheet.path} lacks {len(absent)} of the model's features: {listing(absent)}. "
            f"Its columns are {listing(sheet.names)}."
        )
    features = [k for k in found if k is not None]
    if len(set(features)) < len(features):
        raise ValueError(f"The model has features whose names {sheet.path} cannot tell apart.")
    if chosen in features:
        raise ValueError(f"--target is {target!r}, which is one of the model's features.")
    if chosen is None and layout.target is not None:
        (chosen,) = sheet.positions([layout.target])
        return Roles(features, None if chosen in features else chosen)
    spare = {k for k, name in enumerate(sheet.names) if name} - set(features)
    return Roles(features, spare.pop() if len(spare) == 1 and chosen is None else chosen)


def _by_position(sheet: Sheet, count: int, layout: Layout, chosen: int | None) -> Roles:
    trained = layout.target_position
    full = count + len(layout.unused) + 1
    columns = [k for k in range(sheet.width) if not sheet.names or sheet.names[k]]
    while len(columns) > full and sheet.is_blank(columns[-1]):
        columns.pop()
    if chosen is not None and len(columns) == count + 1 and chosen in columns:
        return Roles([k for k in columns if k != chosen], chosen)
    if chosen is None and len(columns) == count:
        return Roles(columns, None)
    if len(columns) == full:
        place = count if trained is None else trained
        others = {place, *layout.unused}
        features = [k for own, k in enumerate(columns) if own not in others]
        if chosen not in features and (place == full - 1 or not sheet.is_blank(columns[-1])):
            return Roles(features, columns[place] if chosen is None else chosen, chosen is None)
    as_trained = f", or {full} as in training" if layout.unused else f", or {full} with the target"
    raise ValueError(
        f"{sheet.path} has {len(columns)} columns, which cannot be matched to the model's by their "
        f"positions: it takes the {count} features alone{as_trained}. "
        "--target says which column is the target."
    )
