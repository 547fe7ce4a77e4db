"""Opens a data file of any format."""

import argparse
import bz2
import codecs
import gzip
import lzma
import pathlib
import re
import sys
import zlib
from collections.abc import Callable
from itertools import islice, takewhile

import pyarrow as pa

from adaboost_cpp._cli.delimited import read_delimited
from adaboost_cpp._cli.header import Expected
from adaboost_cpp._cli.libsvm import SparseRows, read_libsvm
from adaboost_cpp._cli.sheet import Sheet

_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
_SUFFIXES = {".parquet": "parquet", ".libsvm": "libsvm", ".svm": "libsvm", ".svmlight": "libsvm"}
_LIBSVM_LINE = re.compile(rb"^[-+.\deE]+(?:[ \t]+(?:qid|\d+):[-+.\w]+)+\s*(?:#.*)?$", re.M)
_FOREIGN = {
    b"PK\3\4": "a workbook or a zip archive. Save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Save it as CSV",
    b"\x1f\x8b": "compressed. Give it a name that ends in .gz",
    b'{"': "JSON, and not a table. The model comes first, and the data second",
}


def read_file(path: str, options: argparse.Namespace, expected: Expected) -> Sheet | SparseRows:
    if options.thousands == (options.decimal or "."):
        raise ValueError(f"--thousands and --decimal are both {options.thousands!r}.")
    content = sys.stdin.buffer.read() if path == "-" else pathlib.Path(path).read_bytes()
    name = pathlib.PurePath(path.lower())
    if name.suffix in _DECOMPRESS:
        try:
            content, name = _DECOMPRESS[name.suffix](content), name.with_suffix("")
        except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path} cannot be decompressed: {error}.") from error
    path = "standard input" if path == "-" else path
    form = options.format or _SUFFIXES.get(name.suffix) or _format_of(path, content)
    if form == "parquet":
        return _read_parquet(path, content)
    content = _skip_lines(_to_utf8(path, content, options.encoding), options.skip_rows)
    if form == "libsvm":
        return read_libsvm(path, content)
    return read_delimited(path, content, options, expected)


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


def _format_of(path: str, content: bytes) -> str:
    for start, advice in _FOREIGN.items():
        if content.startswith(start):
            raise ValueError(f"{path} is {advice}.")
    if content.startswith(b"PAR1\x15"):
        return "parquet"
    # The first line may be a comment, a row of zeros, or too long for the sample.
    head = content[: content.find(b"\n", 4096) + 1 or None].removeprefix(codecs.BOM_UTF8)
    lines = [line for line in head.splitlines() if len(line.split()) > 1 and line[:1] != b"#"]
    return "libsvm" if lines and _LIBSVM_LINE.match(lines[0]) and b"," not in lines[0] else "csv"


def _read_parquet(path: str, content: bytes) -> Sheet:
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(pa.BufferReader(content)).read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error}") from error
    # pandas stores its row labels last, under such names if they have none.
    names = [name for name in table.column_names if not name.startswith("__index_level_")]
    if not names:
        raise ValueError(f"{path} has no columns.")
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = [
        column.cast(pa.large_string()) if column.type == pa.string_view() else column
        for name, column in zip(table.column_names, table.columns, strict=True)
        if not name.startswith("__index_level_")
    ]
    row_labels = len(list(takewhile(index.__contains__, reversed(names[1:]))))
    return Sheet(path, columns, names, "row {}".format, row_labels=row_labels)
