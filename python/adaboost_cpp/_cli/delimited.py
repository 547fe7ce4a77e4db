"""CSV and its relatives. CleverCSV finds the delimiter, and pyarrow reads the cells."""

import argparse
import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from adaboost_cpp._cli.header import Expected, find_start
from adaboost_cpp._cli.output import tell
from adaboost_cpp._cli.sheet import Cells, Sheet
from adaboost_cpp._cli.spellings import MISSING, NUMBER, folded, is_value

# The layout is judged by the first rows: fewer of them where they are long.
_HEAD_ROWS, _HEAD_CELLS, _HEAD_BYTES = 200, 40_000, 20_000
_SPACED = re.compile(r"(?m)^ *[-+]?[\d.][-+.\de]* +\S|\S +[-+]?[\d.][-+.\de]* *\r?$")
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal):?")


@dataclass(frozen=True)
class Text:
    path: str
    content: bytes
    """In UTF-8."""
    file: str | None = None
    """One that holds the same bytes, so that they need not stay in memory."""
    delimiter: str | None = None
    start: int = 0
    skipped: int = 0
    """The number of lines before `start`."""

    def skipping(self, lines: int) -> Text:
        ends = re.compile(rb"\r\n?|\n|\Z").finditer(self.content, self.start)
        places = [end.end() for end in islice(ends, min(lines, len(self.content)))]
        return replace(self, start=max(places, default=self.start), skipped=self.skipped + lines)

    def rows(self, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each with the number of its first line."""
        stream = open(self.file, "rb") if self.file else io.BytesIO(self.content)  # noqa: SIM115
        stream.seek(self.start)
        with io.TextIOWrapper(stream, "utf-8", newline="") as file:
            lines = (line.strip() + "\n" for line in file) if self.delimiter == " " else file
            reader = csv.reader(
                lines, delimiter=self.delimiter or ",", skipinitialspace=True, strict=strict
            )
            line = self.skipped + 1
            try:
                for row in reader:
                    yield line, [cell.strip() for cell in row]
                    line = self.skipped + reader.line_num + 1
            except csv.Error as error:
                raise ValueError(
                    f"{self.path}, line {line}: a quotation mark is not closed where its cell "
                    f"ends ({error})."
                ) from None

    def data_rows(self, width: int) -> Iterator[tuple[int, list[str]]]:
        """The rows that pyarrow gives. In one column, an empty line is an empty cell."""
        for line, cells in self.rows(strict=True):
            if len(cells) == width or (width == 1 and not cells):
                yield line, cells or [""]
            elif any(cells):
                raise ValueError(
                    f"{self.path}, line {line}: the row has {len(cells)} cells, and others have "
                    f"{width}. Each row needs them all, and a value that holds the delimiter "
                    f"{self.delimiter!r} must be in quotes. See also --delimiter and --skip-rows."
                )


def read_delimited(text: Text, options: argparse.Namespace, expected: Expected) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    if hint := re.compile(rb'"?sep=([^\r\n"])"?\1*[\r\n]').match(text.content, text.start):
        text = replace(text.skipping(1), delimiter=text.delimiter or hint[1].decode())
    if text.delimiter is None:
        text = replace(text, delimiter=_sniff(text, expected))
    lines, head = [], []
    for line, cells in islice((row for row in text.rows() if any(row[1])), _HEAD_ROWS):
        lines.append(line)
        head.append(cells)
        if len(head) > 4 and len(head) * len(cells) > _HEAD_CELLS:
            break
    if not head:
        raise ValueError(f"{text.path} is empty.")
    first, width, is_header = find_start(text.path, head, expected, options.header)
    names, rows = None, [row for row in head[first + is_header :] if len(row) == width]
    if is_header or first:
        text = text.skipping(lines[first] - 1 - text.skipped)
    if is_header:
        next(text.rows(strict=True))
        names, top = head[first], text
        text = text.skipping(next(islice(text.rows(), 1, None), [lines[-1] + 99])[0] - lines[first])
        if len(names) == width - 1 and not any(row[-1] for row in rows):
            names = [*names, ""]
        elif len(names) == width - 1 and _has_row_labels(text, rows):
            names = ["", *names]
        elif len(names) != width:
            next(top.data_rows(width))
        # Files that were joined end to end repeat the header, maybe with other line endings.
        again = text.content[top.start : text.start].rstrip(b"\r\n")
        if width > 1 and not all(map(is_value, names)):
            for form in (b"\n" + again, b"\n\xef\xbb\xbf" + again):
                repeated = re.compile(re.escape(form) + rb"\r?\n")
                found = text.content.find(form, text.start)
                if found >= 0 and repeated.search(text.content, found):
                    body = repeated.sub(b"\n\n", text.content[text.start :])
                    text = replace(text, content=body, file=None, start=0)
                    rows = [row for row in rows if row != names]
    return _sheet(text, width, names, rows)


def _sniff(text: Text, expected: Expected) -> str:
    sample = text.content[text.start : text.start + _HEAD_BYTES].decode(errors="ignore")
    first = re.split(r"[\r\n]", sample)[0].strip('"')
    # Quoted text, comments and apostrophes would only mislead the sniffer.
    bare = re.sub(r"(?m)'|^#[^\r\n]*", "", re.sub(r'("[^"\n]*")+', "x", sample))
    found = [each for each in ",;\t|" if each in bare]
    if len(found) > 1 and "," not in (whole := re.sub(r"(?<=\d),(?=\d)", "", bare)):
        bare, found = whole, [each for each in found if each != ","]
    if expected.words is not None and [*map(folded, expected.names)] == [folded(first)]:
        # The model's one column, so a comma below is a decimal mark.
        return ";" if "," in sample else expected.delimiter
    if len(found) < 2:
        # Spaces make a table only if they set numbers apart.
        return "".join(found) or (" " if _SPACED.search(bare) else expected.delimiter)
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(bare, delimiters=found)
    return str((dialect and dialect.delimiter) or found[0])


def _has_row_labels(text: Text, rows: list[list[str]]) -> bool:
    """R's write.table gives them no name. But a comma outside quotes also makes one cell more."""
    labels = [row[0] for row in rows]
    counts = ([str(first + k) for k in range(len(rows))] for first in (0, 1))
    look_so = text.delimiter != "," and (labels in counts or not any(map(is_value, labels)))
    is_quoted = text.content.startswith(b'"', text.start)
    return len(set(labels)) == len(rows) and (look_so or is_quoted)


def _sheet(text: Text, width: int, names: list[str] | None, head: list[list[str]]) -> Sheet:
    body, delimiter = text, text.delimiter or ","
    last_quote = text.content.rfind(b'"', text.start)
    # pyarrow takes a run of spaces for many cells, and a quote after a space for part of the text.
    space_and_quote = re.compile(rb' "(?<=[ %b] ")' % re.escape(delimiter.encode()))
    if delimiter == " " or space_and_quote.search(text.content, text.start, last_quote + 1):
        plain = io.StringIO()
        csv.writer(plain).writerows(cells for _, cells in text.data_rows(width))
        body, delimiter = Text(text.path, plain.getvalue().encode(), delimiter=","), ","
    end = _end_of_table(body, width)
    has_quotes = body.content.find(b'"', body.start, end) >= 0
    line_end = b"\n" if b"\n" in body.content else b"\r"
    lines = body.content.count(line_end, body.start, end - 1) + 1 if has_quotes else 0
    if text.file:
        text = replace(text, content=b"")
        body = text if body.file else body

    def parse(wanted: Collection[int], numbers: Collection[int], mark: str) -> pa.Table:
        types = {str(k): pa.float64() if k in numbers else pa.string() for k in wanted}
        if end <= body.start:
            return pa.schema(types).empty_table()
        with pa.OSFile(body.file) if body.file else pa.BufferReader(body.content) as file:
            return pyarrow.csv.read_csv(
                file.get_stream(body.start, end - body.start),
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(width))), block_size=max(2**21, 800 * width)
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=width > 1,
                    invalid_row_handler=lambda row: (
                        "error" if row.text.strip(f'{delimiter}" \t\u00a0') else "skip"
                    ),
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=MISSING,
                    decimal_point=mark,
                    check_utf8=False,
                ),
            )

    def fetch(wanted: Collection[int], numbers: Collection[int], mark: str) -> dict[int, Cells]:
        try:
            table = parse(wanted, numbers, mark)
        except pa.ArrowInvalid as error:
            if numbers:
                return fetch(wanted, (), mark)
            sum(1 for _ in text.data_rows(width))
            raise ValueError(f"{text.path} cannot be read as CSV: {error}") from error
        # pyarrow lets a quote that is never closed swallow the lines that follow.
        if len(table) < lines:
            sum(1 for _ in text.data_rows(width))
        return dict(zip(map(int, table.column_names), table.columns, strict=True))

    def locate(row: int) -> str:
        return f"line {next(islice(text.data_rows(width), row, None))[0]}"

    return Sheet(text.path, width, names, fetch, locate, text.delimiter, head)


def _end_of_table(text: Text, width: int) -> int:
    """Spreadsheets add rows of empty cells below a table, and people add a row of totals."""
    content, delimiter, end = text.content, (text.delimiter or ",").encode(), len(text.content)
    while end > text.start:
        begin = content.rfind(b"\n", text.start, end - 1) + 1 or text.start
        begin = content.rfind(b"\r", begin, end - 2) + 1 or begin
        line = content[begin:end].strip(b"\r\n")
        if line.strip(delimiter + b" \t`\x1a") and not re.fullmatch(rb'(""[,;\t|]?){2,}', line):
            break
        end = begin
    else:
        return end
    if delimiter in content[end:].replace(b" ", b""):
        tell(f"note: the rows of empty cells at the end of {text.path} are left out.")
    last = next(replace(text, content=line, file=None, start=0).rows())[1]
    if len(last) == width and _TOTAL.fullmatch(next(filter(None, last), "")):
        above = replace(text, content=content[:begin], file=None).data_rows(width)
        if _adds_up([cells for _, cells in above], last):
            tell(f"note: the last row of {text.path} holds totals, and is left out.")
            return begin
        tell(f"warning: the last row of {text.path} is taken for data, as it holds no sum.")
    return end


def _adds_up(rows: list[list[str]], last: list[str]) -> bool:
    def is_sum(cells: tuple[str, ...], mark: str) -> bool:
        numerals = (re.sub(rf"[^-\d{mark}]", "", cell).replace(mark, ".") for cell in cells)
        total, *parts = (float(each) if re.match(NUMBER, each) else 0 for each in numerals)
        return total != 0 and abs(sum(parts) / total - 1) < 1e-4

    return any(is_sum(cells, mark) for cells in zip(last, *rows, strict=True) for mark in ".,")
