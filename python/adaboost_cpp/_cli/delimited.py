"""CSV and its relatives. pyarrow reads the cells, and `csv` finds the layout and line numbers."""

import argparse
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from adaboost_cpp._cli.header import Expected, has_header, is_value
from adaboost_cpp._cli.sheet import Cells, Sheet

# On a tie the earlier wins: commas and spaces also occur within numbers and words.
_DELIMITERS = "\t;|, "
# The layout is judged by the first rows: fewer of them where they are long.
_MOST_SAMPLE_ROWS, _LEAST_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 20, 200_000


@dataclass(frozen=True)
class _Text:
    path: str
    content: bytes
    """In UTF-8, from the first line that is not skipped."""
    skipped: int
    delimiter: str

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each with the number of its first line."""
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        if self.delimiter == " ":
            lines = (line.strip() + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
        line = self.skipped + 1
        try:
            for row in reader:
                yield line, [cell.strip() for cell in row]
                line = self.skipped + reader.line_num + 1
        except csv.Error as error:
            raise ValueError(
                f"{self.path}, line {line}: a quotation mark is not closed where its cell ends "
                f"({error})."
            ) from None

    def filled_rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((line, cells) for line, cells in self.rows() if any(cells))

    def sample(self) -> list[tuple[int, list[str]]]:
        rows, size = [], 0
        for line, cells in islice(self.filled_rows(), _MOST_SAMPLE_ROWS):
            rows.append((line, cells))
            size += len(cells) + sum(map(len, cells))
            if size > _SAMPLE_CHARACTERS and len(rows) >= _LEAST_SAMPLE_ROWS:
                break
        return rows

    def checked_rows(self, width: int) -> Iterator[list[str]]:
        for line, cells in self.rows(strict=True):
            if len(cells) != width and any(cells):
                raise ValueError(
                    f"{self.path}, line {line}: the row has {len(cells)} cells, and others have "
                    f"{width}. Each row needs them all, and a value that holds the delimiter "
                    f"{self.delimiter!r} must be in quotes. If that is not the delimiter, "
                    "pass --delimiter."
                )
            yield cells

    def check(self, width: int) -> None:
        for _ in self.checked_rows(width):
            pass


def read_delimited(
    path: str, content: bytes, options: argparse.Namespace, expected: Expected
) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    text = _Text(path, content, options.skip_rows, options.delimiter or ",")
    if options.delimiter is None:
        text = max((replace(text, delimiter=each) for each in _DELIMITERS), key=_regularity)
    sample = text.sample()
    if not sample:
        raise ValueError(f"{path} is empty.")
    width = _usual_width(sample)[0]
    _refuse_titles(text, sample, width, padded_too=options.header is None)
    rows = [cells for _, cells in sample if len(cells) == width]
    header = has_header(path, rows, expected) if options.header is None else options.header

    def locate(row: int) -> str:
        return f"line {next(islice(text.filled_rows(), row + header, None))[0]}"

    columns, after_gap = _data_rows(_read_cells(text, width), header)
    if header and width > 1:
        _refuse_second_header(path, columns, rows[0], locate)
    return Sheet(path, columns, rows[0] if header else None, locate, text.delimiter, after_gap)


def _refuse_second_header(
    path: str, columns: list[Cells], names: list[str], locate: Callable[[int], str]
) -> None:
    """Files that were joined end to end have one."""
    same = None
    for column, name in zip(columns, names, strict=True):
        if name and not is_value(name):
            own = pc.equal(column, name)
            same = own if same is None else pc.and_(same, own)
            if not pc.any(same).as_py():
                return
    if same is not None:
        row = pc.index(same, True).as_py()
        raise ValueError(f"{path}, {locate(row)}: the header is repeated. Remove that line.")


def _usual_width(sample: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    return Counter(len(cells) for _, cells in sample).most_common(1)[0]


def _regularity(text: _Text) -> tuple[bool, float]:
    """How well the delimiter cuts the first rows into a table."""
    sample = text.sample()
    if not sample:
        return False, 0
    width, count = _usual_width(sample)
    # Spaces between words do not make a table.
    has_numbers = 3 * sum(map(is_value, sample[-1][1])) >= width
    splits = width > 1 and (text.delimiter != " " or has_numbers)
    return splits, count / len(sample) if splits else text.delimiter == ","


def _refuse_titles(
    text: _Text, sample: list[tuple[int, list[str]]], width: int, *, padded_too: bool
) -> None:
    def is_title(cells: list[str]) -> bool:
        padded = width > 2 and not any(cells[1:]) and not is_value(cells[0])
        return len(cells) != width or (padded and padded_too)

    (first, cells), start = sample[0], next((k for k, row in sample if not is_title(row)), None)
    if start is None or start == first:
        return
    found = len(cells) if len(cells) != width else 1
    advice = f"If the table starts at line {start}, pass --skip-rows {start - 1}."
    if found == width - 1 > 1:
        advice += " If it is the header, add a name for the column of row labels."
    if found > 1 and text.delimiter == ",":
        advice += " A value that holds a comma, such as a decimal comma, must be in quotes."
    raise ValueError(
        f"{text.path}, line {first}: this looks like a title, since most rows have {width} cells "
        f"and it has {found}. {advice}"
    )


def _read_cells(text: _Text, width: int) -> list[Cells]:
    content, delimiter = text.content, text.delimiter
    last_quote = content.rfind(b'"')
    # pyarrow takes a run of spaces for many cells, and a quote after a space for part of the text.
    space_and_quote = re.compile(rb' "(?<=[ %b] ")' % re.escape(delimiter.encode()))
    if delimiter == " " or space_and_quote.search(content, 0, last_quote + 1):
        plain = io.StringIO()
        csv.writer(plain).writerows(text.checked_rows(width))
        return _parse(plain.getvalue().encode(), ",", width, has_quotes=True)
    # Quotes in the first line alone leave pyarrow free to cut the file at any line end.
    has_quotes = last_quote > content.find(b"\n") or content.count(b'"', 0, last_quote + 1) % 2 > 0
    try:
        columns = _parse(content, delimiter, width, has_quotes=has_quotes)
    except pa.ArrowInvalid as error:
        text.check(width)
        raise ValueError(f"{text.path} cannot be read as CSV: {error}") from error
    # pyarrow lets a quote that is never closed swallow the lines that follow.
    if has_quotes and len(columns[0]) < _count_lines(content):
        text.check(width)
    return columns


def _count_lines(content: bytes) -> int:
    """Without the empty ones at the end."""
    empty_end = len(content[-99:]) - len(content[-99:].rstrip())
    return 1 + content.count(b"\n" if b"\n" in content else b"\r", 0, len(content) - empty_end)


def _parse(content: bytes, delimiter: str, width: int, *, has_quotes: bool) -> list[Cells]:
    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**23, 256 * width)),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=has_quotes,
            ignore_empty_lines=width > 1,
            invalid_row_handler=lambda row: (
                "error" if row.text.strip(f'{delimiter}" \t\u00a0') else "skip"
            ),
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return list(table.columns)


def _data_rows(columns: list[Cells], header: bool) -> tuple[list[Cells], int | None]:
    """Without the header and the rows of empty cells; also gives `Sheet.after_gap`."""

    def filled(cells: Cells) -> Cells:
        return pc.fill_null(pc.invert(pc.utf8_is_space(cells)), False)

    after_gap = None
    if not pc.all(filled(columns[0])).as_py():
        kept = reduce(pc.or_, map(filled, columns))
        places = np.flatnonzero(kept.to_numpy())
        gaps = np.flatnonzero(np.diff(places if header else np.append(-1, places)) > 1)
        after_gap = int(gaps[0]) if len(gaps) else None
        if len(places) < len(kept):
            columns = [column.filter(kept) for column in columns]
    return [column[int(header) :] for column in columns], after_gap
