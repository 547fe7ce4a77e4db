"""Class labels as plain JSON values, and back, with their types."""

import contextlib
import datetime
import decimal
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp._input.column import object_array
from adaboost_cpp._support.types import Array

_PLAIN = {str, int, float, bool}
_NUMPY_NAME = re.compile(
    r"bool|u?int(8|16|32|64)|float(16|32|64)|str|bytes|(datetime|timedelta)64(\[\w+\])?"
)
# Padding beyond this is not restored, so that a file cannot ask for any amount of memory.
_WIDEST = 1024
_REFUSALS = (ValueError, TypeError, KeyError, ArithmeticError)
_MICROSECOND = datetime.timedelta(microseconds=1)


class _Spelling(NamedTuple):
    kind: type
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _iso(kind: Any) -> _Spelling:
    return _Spelling(kind, kind.isoformat, kind.fromisoformat)


# A datetime is a date too, so it comes first.
_OBJECTS = {
    "datetime": _iso(datetime.datetime),
    "date": _iso(datetime.date),
    "time": _iso(datetime.time),
    "timedelta": _Spelling(
        datetime.timedelta, lambda span: span // _MICROSECOND, lambda ticks: ticks * _MICROSECOND
    ),
    "decimal": _Spelling(decimal.Decimal, str, decimal.Decimal),
    "bytes": _Spelling(
        bytes, lambda label: label.decode("latin-1"), lambda text: str.encode(text, "latin-1")
    ),
}


def write_labels(classes: Array) -> dict[str, Any]:
    """Raises TypeError for labels that would not come back as they are."""
    labels = _spell(classes)
    with contextlib.suppress(ValueError):
        if read_labels(labels).tolist() == classes.tolist():
            return labels
    raise TypeError(
        f"Labels such as {classes[0]!r:.80} cannot be saved as JSON. "
        "Fit on text, numbers or times, or use pickle."
    )


def read_labels(labels: dict[str, Any]) -> Array:
    """Raises ValueError unless the values are distinct, and spelled as `write_labels` does."""
    name, values = labels.get("dtype"), labels.get("values")
    if isinstance(name, str) and isinstance(values, list) and set(map(type, values)) <= _PLAIN:
        with contextlib.suppress(*_REFUSALS), np.errstate(all="raise"):
            classes = _convert(name, values, labels.get("type"), labels.get("width"))
            again = _spell(classes)
            distinct = len(set(classes.tolist())) == len(values)
            if distinct and (again["dtype"], again["values"]) == (name, values):
                return classes
    raise ValueError("The model is damaged: 'labels' has a bad type, or a bad or repeated value.")


def _spell(classes: Array) -> dict[str, Any]:
    dtype, values = classes.dtype, classes.tolist()
    if dtype.kind in "mM":
        return {"dtype": dtype.name, "values": classes.astype(np.int64).tolist()}
    if dtype.kind == "S":
        values = list(map(_OBJECTS["bytes"].write, values))
        return {"dtype": "bytes", "values": values, "width": dtype.itemsize}
    if dtype.kind in "UT":
        width = dtype.itemsize // 4 if dtype.kind == "U" else 0
        return {"dtype": "str", "values": values, "width": width}
    if dtype.char == "g":
        return {"dtype": "float64", "values": classes.astype(float).tolist(), "type": "longdouble"}
    for name, spelling in _OBJECTS.items():
        if all(isinstance(label, spelling.kind) for label in values):
            return {"dtype": "object", "values": list(map(spelling.write, values)), "type": name}
    values = [label.item() if isinstance(label, np.generic) else label for label in values]
    return {"dtype": dtype.name, "values": values}


def _convert(name: str, values: list[Any], kind: Any, width: Any) -> Array:
    if name == "object":
        return object_array(values if kind is None else list(map(_OBJECTS[kind].read, values)))
    if (name, kind) == ("float64", "longdouble"):
        return np.array(values, dtype=np.longdouble)
    if not _NUMPY_NAME.fullmatch(name):
        raise ValueError(name)
    if name == "str" and width == 0:
        return np.array(values, dtype=np.dtypes.StringDType())
    if name == "bytes":
        values = list(map(_OBJECTS["bytes"].read, values))
    if name in ("str", "bytes") and type(width) is int and 0 < width <= _WIDEST:
        name = f"{'U' if name == 'str' else 'S'}{width}"
    return np.array(values, dtype=name)
