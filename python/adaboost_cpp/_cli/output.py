"""Where results and messages go."""

import argparse
import contextlib
import errno
import json
import os
import pathlib
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from adaboost_cpp._io.files import replace_file

PROGRAM = "adaboost-cpp"


def printable(text: object) -> str:
    """On one line, and without the control characters that would steer a terminal."""
    line = " ".join(str(text).splitlines())
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def tell(message: str) -> None:
    print(f"{PROGRAM}: {printable(message)}", file=sys.stderr)


def spell_label(label: Any) -> str:
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)


def check_destination(options: argparse.Namespace) -> None:
    """Before the work is done, and before an input could be overwritten."""
    if options.output is None:
        return
    path = pathlib.Path(options.output)
    if path.is_dir() or not path.parent.is_dir():
        code = errno.EISDIR if path.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), options.output)
    for source in filter(None, map(vars(options).get, ("data", "model", "validation"))):
        with contextlib.suppress(OSError):
            own = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
            if path.is_file() and os.path.samestat(own, path.stat()):
                name = "the file on standard input" if source == "-" else source
                raise ValueError(f"--output would overwrite {name}. Choose another path.")


def deliver(content: bytes, path: str | None) -> None:
    if path is None:
        # An unbuffered stream may take only a part at a time.
        rest = memoryview(content)
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
    else:
        replace_file(path, content)


def report(facts: Mapping[str, Any], *, as_json: bool) -> None:
    """A value may be a list, or a table: a list of mappings with the same keys."""
    text = json.dumps(facts, indent=2) if as_json else "\n".join(_lines(facts))
    deliver(f"{text}\n".encode(), None)


def _lines(facts: Mapping[str, Any]) -> Iterator[str]:
    for name, value in facts.items():
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            rows = [list(value[0]), *([_show(cell) for cell in row.values()] for row in value)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            yield f"{name}:"
            for row in rows:
                yield "  " + "  ".join(map(str.ljust, row, widths, strict=False)).rstrip()
        else:
            yield f"{name}: {_show(value)}"


def _show(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{printable(key)}={_nested(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_nested, value))
    return f"{value:.6g}" if isinstance(value, float) else printable(value)


def _nested(value: Any) -> str:
    return f"[{_show(value)}]" if isinstance(value, list) else _show(value)
