"""Opens a data file of any format."""

import argparse
import csv
import io
import os
import pathlib
import re
import sys
from functools import partial
from importlib import import_module
from itertools import takewhile
from typing import Any

import pyarrow as pa

from adaboost_cpp._cli.delimited import Text, read_delimited
from adaboost_cpp._cli.header import Expected
from adaboost_cpp._cli.libsvm import SparseRows, read_libsvm
from adaboost_cpp._cli.output import tell
from adaboost_cpp._cli.sheet import Sheet, listing

_COMPRESSED = {rb"\x1f\x8b": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ": "lzma"}
_SUFFIXES = {".parquet": "parquet", ".libsvm": "libsvm", ".svm": "libsvm", ".svmlight": "libsvm"}
_STARTS = {b"PAR1\x15": "parquet", b"PK\3\4": "workbook", b"\xd0\xcf\x11\xe0": "workbook"}
_LIBSVM_LINE = re.compile(rb"^[-+.\deE]+(?:[ \t]+(?:qid|\d+):[-+.\w]+)+\s*(?:#.*)?$", re.M)
# The few words of a table do not tell code pages apart, so only the commonest is on offer.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"


def read_file(path: str, options: argparse.Namespace, expected: Expected) -> Sheet | SparseRows:
    content = sys.stdin.buffer.read() if path == "-" else pathlib.Path(path).read_bytes()
    name, raw = "standard input" if path == "-" else path, content
    suffixes = pathlib.PurePath(path.lower()).suffixes
    for start, module in _COMPRESSED.items():
        if re.match(start, content):
            try:
                content, suffixes = import_module(module).decompress(content), suffixes[:-1]
            except Exception as error:  # Each module has errors of its own.
                raise ValueError(f"{name} cannot be decompressed: {error}.") from error
    form = options.format or _SUFFIXES.get("".join(suffixes[-1:]))
    form = form or next(
        (form for start, form in _STARTS.items() if content.startswith(start)), None
    )
    if form == "parquet":
        return _read_parquet(name, content)
    if form == "workbook":
        text = Text(name, _workbook_as_csv(name, content, options), delimiter="")
        return read_delimited(text.skipping(options.skip_rows), options, expected)
    content = _to_utf8(name, content, options.encoding)
    if form is None and re.match(rb'\[?\s*\{\s*"', content):
        raise ValueError(f"{name} is JSON, and not a table. The model comes first, then the data.")
    file = path if content is raw and path != "-" and os.path.isfile(path) else None
    text = Text(name, content, file, options.delimiter).skipping(options.skip_rows)
    if form == "libsvm" or (form is None and _is_libsvm(content, text.start)):
        return read_libsvm(name, content[text.start :])
    return read_delimited(text, options, expected)


def _to_utf8(path: str, content: bytes, given: str | None) -> bytes:
    if given is None and content.isascii() and b"\0" not in content:
        return content
    import chardet

    encoding = given or chardet.detect(
        content, max_bytes=len(content), include_encodings=_ENCODINGS.split()
    ).get("encoding")
    advice = "Name its encoding, such as --encoding cp1250 or --encoding utf-16-le."
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ValueError(f"{path}, line {line}: the text is not {encoding}. {advice}") from None
    if "\0" in text:
        raise ValueError(f"{path} has NUL bytes, so it is no text, or UTF-16. {advice}")
    if not given and encoding and not encoding.lower().startswith("utf"):
        # No Western word has four accents in a row, as Cyrillic would. Ã© is UTF-8's é.
        if word := re.search(r"[^\0-\x7f]{4,20}|Ã[\xa0-\xbf]", text):
            raise ValueError(f"{path} has {word[0]!r} if it is read as {encoding}. {advice}")
        tell(f"note: {path} is read as {encoding}; --encoding overrides.")
    return (
        content if encoding == "utf-8" and text[:1] != "\ufeff" else text.lstrip("\ufeff").encode()
    )


def _is_libsvm(content: bytes, start: int) -> bool:
    # The first line may be a comment, a row of zeros, or too long for the sample.
    head = content[start : content.find(b"\n", start + 4096) + 1 or start + 2**20]
    lines = [line for line in head.splitlines() if len(line.split()) > 1 and line[:1] != b"#"]
    return bool(lines and _LIBSVM_LINE.match(lines[0]) and b"," not in lines[0])


def _workbook_as_csv(path: str, content: bytes, options: argparse.Namespace) -> bytes:
    """Any cell of a workbook may be text, so its columns get their types as those of CSV do."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        read = partial(book.get_sheet_by_name, load_merged_cells=True)
        sheets = map(read, [options.sheet] if options.sheet else shown)
        filled = {each.name: each for each in sheets if each.start}
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error!r}") from error
    # Beside a table, a sheet of one column holds notes.
    filled = {name: each for name, each in filled.items() if each.width > 1} or filled
    if len(filled) > 1:
        raise ValueError(f"{path} has the sheets {listing(list(filled))}. Pass --sheet NAME.")

    def spell(cell: Any) -> str:
        if not isinstance(cell, float):
            return cell.value if isinstance(cell, CellError) else str(cell)
        return repr(cell).removesuffix(".0").replace(".", options.decimal or ".")

    text = io.StringIO()
    for sheet in filled.values():
        left = (sheet.start or (0, 0))[1]
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        # A cell that is merged over several rows holds for each of them.
        for (top, k), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[k : k + 1] = rows[top][k : k + 1]
        csv.writer(text).writerows(map(spell, row[left:]) for row in rows)
    return text.getvalue().encode()


def _read_parquet(path: str, content: bytes) -> Sheet:
    from pyarrow import parquet

    try:
        # Spark's times reach the year 9999, and nanoseconds only 2262.
        file = parquet.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error}") from error
    # pandas stores its row labels last, under such names if they have none.
    names = table.column_names
    table = table.select(
        [k for k, name in enumerate(names) if not name.startswith("__index_level_")]
    )
    if not table.num_columns:
        raise ValueError(f"{path} has no columns.")
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = [
        c.cast(pa.large_string()) if c.type == pa.string_view() else c for c in table.columns
    ]
    sheet = Sheet.of(path, columns, table.column_names)
    sheet.row_labels = len(list(takewhile(index.__contains__, reversed(table.column_names[1:]))))
    return sheet
