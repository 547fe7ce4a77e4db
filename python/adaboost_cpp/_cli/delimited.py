"""CSV and its relatives. pyarrow reads the cells; `csv` looks at the start, and at odd files."""

import argparse
import codecs
import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from adaboost_cpp._cli.header import Expected, has_header, is_value
from adaboost_cpp._cli.sheet import Cells, Sheet

# On a tie the earlier wins: commas and spaces also occur within numbers and words.
_DELIMITERS = "\t;|, "
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class _Text:
    path: str
    content: bytes
    """In UTF-8, from the first line that is not skipped."""
    skipped: int
    delimiter: str

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """The rows that are not empty, each with the number of its first line."""
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        if self.delimiter == " ":
            lines = (line.strip() + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict)
        line = self.skipped + 1
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield line, cells
                line = self.skipped + reader.line_num + 1
        except csv.Error as error:
            raise ValueError(
                f"{self.path}, line {line}: a quotation mark is not closed where its cell ends "
                f"({error})."
            ) from None

    def sample(self) -> list[tuple[int, list[str]]]:
        return list(islice(self.rows(), _SAMPLE_ROWS))


def read_delimited(
    path: str, content: bytes, options: argparse.Namespace, expected: Expected
) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    content = _skip_lines(_to_utf8(path, content, options.encoding), options.skip_rows)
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
        return f"line {next(islice(text.rows(), row + header, None))[0]}"

    columns = [column[int(header) :] for column in _read_cells(text, width)]
    if header and width > 1:
        _refuse_second_header(path, columns, rows[0], locate)
    return Sheet(path, columns, rows[0] if header else None, True, locate)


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


def _to_utf8(path: str, content: bytes, encoding: str) -> bytes:
    try:
        if encoding != "utf-8" or not content.isascii():
            content = content.decode(encoding).encode()
    except UnicodeError as error:
        marked = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ValueError(
            f"{path}, line {line}: the text is not in the encoding {encoding}. Name the right one, "
            f"such as --encoding {'utf-16' if marked else 'cp1252'}."
        ) from None
    if b"\0" in content:
        raise ValueError(
            f"{path} has NUL bytes, so it is no text in the encoding {encoding}. "
            "If it is UTF-16, pass --encoding utf-16-le."
        )
    return content.removeprefix(codecs.BOM_UTF8)


def _skip_lines(content: bytes, count: int) -> bytes:
    ends = islice(re.finditer(rb"\r\n?|\n|\Z", content), min(count, len(content)))
    return content[max((found.end() for found in ends), default=0) :]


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
    advice = f"If the table starts at line {start}, pass --skip-rows {start - 1}."
    if len(cells) != width and text.delimiter == "," and len(cells) > 1:
        advice += " A value that holds a comma, such as a decimal comma, must be in quotes."
    found = len(cells) if len(cells) != width else 1
    raise ValueError(
        f"{text.path}, line {first}: this looks like a title, since it has {found} of the "
        f"{width} cells that most rows have. {advice}"
    )


def _read_cells(text: _Text, width: int) -> list[Cells]:
    content, delimiter = text.content, text.delimiter
    # pyarrow takes a run of spaces for many cells, and a quote after a space for part of the text.
    space_and_quote = re.compile(rb' "(?<=[ %b] ")' % re.escape(delimiter.encode()))
    last_quote = content.rfind(b'"')
    if delimiter != " " and not space_and_quote.search(content, 0, last_quote + 1):
        with contextlib.suppress(pa.ArrowInvalid):
            columns = _parse(content, delimiter, width)
            # It would also let a quote that is never closed swallow the rows that follow.
            line_end = b"\n" if b"\n" in content else b"\r"
            if last_quote < 0 or len(columns[0]) >= content.count(line_end):
                return _without_empty_rows(columns)
    return _parse(_tidy(text, width), ",", width, multiline=True)


def _parse(content: bytes, delimiter: str, width: int, *, multiline: bool = False) -> list[Cells]:
    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**23, 256 * width)),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=multiline),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return list(table.columns)


def _tidy(text: _Text, width: int) -> bytes:
    """The same rows as plain CSV, or an error that names the line."""
    tidy = io.StringIO()
    writer = csv.writer(tidy)
    for line, cells in text.rows(strict=True):
        if len(cells) != width:
            raise ValueError(
                f"{text.path}, line {line}: the row has {len(cells)} cells, and others have "
                f"{width}. Each row needs them all, and a value that holds the delimiter "
                f"{text.delimiter!r} must be in quotes. If that is not the delimiter, "
                "pass --delimiter."
            )
        writer.writerow(cells)
    return tidy.getvalue().encode()


def _without_empty_rows(columns: list[Cells]) -> list[Cells]:
    def filled(cells: Cells) -> Cells:
        return pc.fill_null(pc.invert(pc.utf8_is_space(cells)), False)

    if pc.all(filled(columns[0])).as_py():
        return columns
    kept = reduce(pc.or_, map(filled, columns))
    return columns if pc.all(kept).as_py() else [column.filter(kept) for column in columns]
