"""Where the table of a text file starts, and whether its first row names the columns."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from adaboost_cpp._cli.spellings import MISSING, folded, is_value


class Expected(NamedTuple):
    names: Collection[str] = ()
    """Column names that the options or the model mention."""
    words: Collection[str] | None = None
    """The model's categories and labels; None in training."""
    delimiter: str = ","
    """For a file of one column, which shows none."""


class Start(NamedTuple):
    row: int
    width: int
    is_header: bool


def find_start(path: str, rows: list[list[str]], expected: Expected, header: bool | None) -> Start:
    """`rows` are the first that are not empty. Titles are passed over, but never data."""
    names = set(map(folded, expected.names))
    words = set(map(folded, expected.words or ()))
    if header is not False and expected.words is not None and (len(names) > 1 or names - words):
        for k, row in enumerate(rows):
            if len(row) >= len(names) and names <= set(map(folded, row)):
                if len(names) > 1 or not is_value(*names):
                    return Start(k, max(map(len, rows[k : k + 2])), True)
                break
    width = Counter(len(row) for row in rows for _ in row[:9]).most_common(1)[0][0]
    first = next(k for k, row in enumerate(rows) if len(row) == width)
    table = [row for row in rows if len(row) == width]
    if header is None and not all(table[0][1:]):
        # A spreadsheet pads a title, or a row of group names, to the table's width.
        used = [k for k in range(1, width) if any(row[k] for row in table)]
        full = next((k for k, row in enumerate(table) if all(row[k] for k in used)), 0)
        if full and _is_header(table[full:], names, words, None):
            return Start(rows.index(table[full]), width, True)
        if (
            full == 1 < len(used)
            and not any(table[0][1:])
            and is_value(table[1][0])
            and _is_title(table[0][:1])
        ):
            return Start(rows.index(table[1]), width, False)
    is_header = header
    if header is None:
        is_header = _is_header(table, names, words, True if expected.words is None else None)
    is_sure = header is None and _is_header(table, names, words, None)
    above = rows[first - 1] if first else []
    if (
        header is not False
        and len(above) == width - 1 > 1
        and not any(map(is_value, above))
        and not is_sure
    ):
        return Start(first - 1, width, True)
    if is_header is None:
        raise ValueError(
            f"The first row of {path} could be data or the names of the columns: "
            f"{', '.join(table[0])!r:.100}. Pass --header or --no-header."
        )
    is_below_titles = header or is_sure or all(map(_is_title, rows[:first]))
    return Start(first if is_below_titles else 0, width, is_header)


def _is_title(row: list[str]) -> bool:
    return row[0][:1] == "#" or (len(row) == 1 and row[0] not in MISSING and not is_value(row[0]))


def _is_header(
    rows: list[list[str]], names: set[str], words: set[str], otherwise: bool | None
) -> bool | None:
    """None if the first row could be either, and `otherwise` if nothing speaks for either."""
    named = set(map(folded, rows[0])) & names
    if any(not is_value(name) and name not in words for name in named):
        return True
    above_values = is_data = False
    familiar = 0
    for cell, *others in zip(rows[0], *(row for row in rows if row != rows[0]), strict=True):
        if cell in MISSING:
            continue
        below = [other for other in others if other not in MISSING]
        if is_value(cell):
            is_data = True
        elif (folded(cell) in words and folded(cell) not in named) or cell in below:
            familiar += 1
        elif not above_values and 2 * sum(map(is_value, below)) > len(below):
            above_values = True
    is_data |= not above_values and familiar >= (1 if words else len(rows[0]) / 2)
    # The names 0, 1, 2 of an unnamed data frame count up, and so do years.
    numbers = [
        int(cell) - k for k, cell in enumerate(rows[0]) if cell.isdecimal() and len(cell) < 9
    ]
    if len(set(numbers)) == 1 and len(numbers) >= max(3, len(list(filter(None, rows[0])))):
        return None
    return above_values if above_values != is_data else None if is_data else otherwise
