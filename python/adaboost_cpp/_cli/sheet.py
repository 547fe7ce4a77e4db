"""A table as a file holds it, before any column has been given a role."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

# pyarrow has no complete annotations.
Cells: TypeAlias = Any


@dataclass(frozen=True)
class Sheet:
    path: str
    columns: Sequence[Cells]
    """Arrow columns. Those of a text file hold strings, with null for an empty cell."""
    names: Sequence[str] | None
    locate: Callable[[int], str]
    """Says where a row stands in the file, for a message."""
    delimiter: str | None = None
    """That of a text file."""
    after_gap: int | None = None
    """The first row that follows one of empty cells, which was left out."""
    row_labels: int = 0
    """How many of the last columns are the index of a pandas frame."""

    @property
    def is_text(self) -> bool:
        return self.delimiter is not None

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    def name(self, k: int) -> str:
        return self.names[k] if self.names else str(k)

    def title(self, k: int) -> str:
        return f"column {self.names[k]!r:.80}" if self.names and self.names[k] else f"column {k}"

    def is_blank(self, k: int) -> bool:
        """Whether the column is only the trace of a delimiter at the end of each line."""
        return not (self.names and self.names[k]) and self.columns[k].null_count == self.rows

    def fault(self, k: int, row: int, problem: str) -> ValueError:
        cell = self.columns[k][row].as_py()
        found = "is empty" if cell is None else f"has {cell!r:.80}"
        return ValueError(f"{self.path}, {self.locate(row)}: {self.title(k)} {found}, {problem}")

    def find(self, column: str, option: str) -> int:
        """By name or else by position; from the end if that is negative."""
        names, count = self.names or [], len(self.columns)
        if column in names:
            self.require_unique([column])
            return names.index(column)
        if column.removeprefix("-").isdecimal() and -count <= int(column) < count:
            return int(column) % count
        known = f"its columns are {listing(names)}" if names else "it has no header"
        raise ValueError(
            f"{option} is {column!r}, but {self.path} has no such column: {known}. "
            f"Give a name, or a position from 0 to {count - 1}."
        )

    def find_all(self, lists: Sequence[str], option: str) -> list[int]:
        """Each of `lists` is one column, or several with commas between them."""
        return [
            self.find(column.strip(), option)
            for given in lists
            for column in ([given] if given in (self.names or ()) else given.split(","))
        ]

    def require_unique(self, wanted: Sequence[str]) -> None:
        seen, chosen = set(), set(wanted)
        for name in self.names or ():
            if name in seen and name in chosen:
                raise ValueError(f"{self.path} has two columns named {name!r}. Rename one.")
            seen.add(name)


def listing(items: Sequence[Any], most: int = 8) -> str:
    shown = ", ".join(f"{item!r:.40}" for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")
