"""Whether the first row of a text file names the columns."""

import re
from collections.abc import Collection
from typing import NamedTuple

from adaboost_cpp._cli import spellings

_VALUES = [re.compile(each) for each in (spellings.NUMBER, spellings.NUMERAL, spellings.TIME)]


class Expected(NamedTuple):
    names: Collection[str] = ()
    """Column names that the options or the model mention."""
    words: Collection[str] | None = None
    """The model's categories and labels; None in training."""


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a time or a truth value."""
    return cell in spellings.TRUE + spellings.FALSE or any(form.match(cell) for form in _VALUES)


def has_header(path: str, rows: list[list[str]], expected: Expected) -> bool:
    """Raises where the first rows leave room for doubt."""
    first = list(map(spellings.plainly, rows[0]))
    words = set(map(spellings.plainly, expected.words or ()))
    named = set(first) & set(map(spellings.plainly, expected.names))
    if any(not is_value(name) and name not in words for name in named):
        return True
    if expected.words is not None and len(named) == len(expected.names) > 1:
        return True
    above_values = is_data = False
    familiar = 0
    for cell, *others in zip(first, *(row for row in rows if row != rows[0]), strict=True):
        if cell in spellings.MISSING:
            continue
        below = [other for other in others if other not in spellings.MISSING]
        if is_value(cell):
            is_data = True
        elif (cell in words and cell not in named) or cell in below:
            familiar += 1
        elif not above_values and 2 * sum(map(is_value, below)) > len(below):
            above_values = True
    is_data |= not above_values and familiar >= (1 if words else len(first) / 2)
    if above_values != is_data and not _counts_up(first):
        return above_values
    if not above_values and not is_data and expected.words is None:
        return True
    raise ValueError(
        f"The first row of {path} could be data or the names of the columns: "
        f"{', '.join(first)!r:.100}. Pass --header or --no-header."
    )


def _counts_up(cells: list[str]) -> bool:
    """As the names 0, 1, 2 of an unnamed data frame do, or years."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    in_step = all(number == numbers[0] + k for k, number in enumerate(numbers))
    return in_step and len(numbers) >= max(3, len(list(filter(None, cells))))
