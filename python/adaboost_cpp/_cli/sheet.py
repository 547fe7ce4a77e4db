"""A table as a file holds it, before any column has been given a role."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adaboost_cpp._cli.spellings import matcher

# pyarrow has no complete annotations.
type Cells = Any


@dataclass
class Sheet:
    """Columns are read on demand, since numbers take less time and memory than their text."""

    path: str
    width: int
    names: Sequence[str] | None
    fetch: Callable[[Collection[int], Collection[int], str], dict[int, Cells]]
    """Takes columns, those that should be numbers and their decimal mark. Any may come as text."""
    locate: Callable[[int], str] = "row {}".format
    """Says where a row stands in the file, for a message."""
    delimiter: str | None = None
    """None for a format with types, and empty for a workbook."""
    head: Sequence[Sequence[str]] = ()
    """The first rows of data, if they are text."""
    row_labels: int = 0
    """How many of the last columns are the index of a pandas frame."""
    rows: int = 0
    columns: dict[int, Cells] = field(default_factory=dict)
    _kept: Cells = None

    @classmethod
    def of(cls, path: str, columns: Sequence[Cells], names: Sequence[str]) -> Sheet:
        return cls(path, len(columns), names, lambda wanted, *_: {k: columns[k] for k in wanted})

    @property
    def is_text(self) -> bool:
        return self.delimiter is not None

    def load(self, wanted: Collection[int], numbers: Collection[int] = (), mark: str = ".") -> None:
        for k, cells in self.fetch(wanted, numbers, mark).items():
            self.columns[k] = cells if self._kept is None else cells.filter(self._kept)
            self.rows = len(self.columns[k])

    def __getitem__(self, k: int) -> Cells:
        if k not in self.columns:
            self.load([k])
        return self.columns[k]

    def drop_empty_rows(self) -> None:
        """For work that gives no answer per row."""
        columns = self.columns.values()
        if self.is_text and not any(pc.all(_filled(cells)).as_py() for cells in columns):
            self._kept, locate = reduce(pc.or_, map(_filled, columns)), self.locate
            self.columns = {k: cells.filter(self._kept) for k, cells in self.columns.items()}
            self.rows = pc.sum(self._kept, min_count=0).as_py()
            self.locate = lambda row: locate(pc.indices_nonzero(self._kept)[row].as_py())

    def name(self, k: int) -> str:
        return self.names[k] if self.names else str(k)

    def title(self, k: int) -> str:
        return f"column {self.names[k]!r:.80}" if self.names and self.names[k] else f"column {k}"

    def is_blank(self, k: int) -> bool:
        """Whether the column is only the trace of a delimiter at the end of each line."""
        if (self.names and self.names[k]) or any(row[k] for row in self.head):
            return False
        return not pc.any(_filled(self[k])).as_py()

    def fault(self, k: int, row: int, problem: str) -> ValueError:
        self.load([k])
        cell = self[k][row].as_py()
        found = "is empty" if cell in (None, "") else f"has {cell!r:.80}"
        return ValueError(f"{self.path}, {self.locate(row)}: {self.title(k)} {found}, {problem}")

    def positions(self, wanted: Sequence[str]) -> list[int | None]:
        """Of the columns with these names, in any letter case."""
        names = self.names or ()
        position, counts = {name: k for k, name in enumerate(names)}, Counter(names)
        found = wanted if position.keys() >= set(wanted) else list(map(matcher(names), wanted))
        if twice := [name for name in found if counts[name] > 1]:
            raise ValueError(f"{self.path} has two columns named {twice[0]!r}. Rename one.")
        return list(map(position.get, found))

    def find(self, column: str, option: str) -> int:
        """By name or else by position; from the end if that is negative."""
        if (k := self.positions([column])[0]) is not None:
            return k
        if column.removeprefix("-").isdecimal() and -self.width <= int(column) < self.width:
            return int(column) % self.width
        known = f"its columns are {listing(self.names)}" if self.names else "it has no header"
        raise ValueError(
            f"{option} is {column!r}, but {self.path} has no such column: {known}. "
            f"Give a name, or a position from 0 to {self.width - 1}."
        )

    def find_all(self, lists: Sequence[str | None], option: str) -> list[int]:
        """Each of `lists` is one column, or several with commas between them."""
        return [
            self.find(column.strip(), option)
            for given in filter(None, lists)
            for column in (given.split(",") if self.positions([given]) == [None] else [given])
        ]


def _filled(cells: Cells) -> Cells:
    if cells.type != pa.string():
        return cells.is_valid()
    return pc.not_equal(pc.utf8_trim_whitespace(cells), "")


def listing(items: Sequence[Any], most: int = 8) -> str:
    shown = ", ".join(f"{item!r:.40}" for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")
