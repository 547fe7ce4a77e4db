"""What one Python object in a table means."""

import datetime
import decimal
import itertools
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

# A category, as the model file holds it.
type Key = str | int | float

TIMES = ("datetime", "duration")

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_MICROSECOND = datetime.timedelta(microseconds=1)


def is_missing(cell: Any) -> bool:
    if cell is None or cell is np.ma.masked:
        return True
    # pd.NA compares as NA; NaN and NaT differ from themselves.
    same = cell == cell
    return not same if isinstance(same, bool | np.bool_) else same is cell


def kind_of(cell: Any) -> str:
    """One of "number", "datetime", "duration" and "text"; anything unknown counts as text."""
    if type(cell) is str:
        return "text"
    if isinstance(cell, datetime.timedelta | datetime.time | np.timedelta64):
        return "duration"
    if isinstance(cell, datetime.date | np.datetime64):
        return "datetime"
    return "number" if isinstance(cell, numbers.Real | decimal.Decimal | np.bool_) else "text"


def number_of(cell: Any) -> float:
    """Times count in microseconds: in UTC if they have a zone, else on their own clock."""
    if isinstance(cell, np.datetime64):
        cell = cell - np.datetime64(0, "D")
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "us"))
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_EPOCH, cell)
    if isinstance(cell, datetime.datetime):
        cell = (cell if cell.tzinfo else cell.replace(tzinfo=_EPOCH.tzinfo)) - _EPOCH
    elif isinstance(cell, datetime.date):
        cell = cell - _EPOCH.date()
    return float(cell / _MICROSECOND if isinstance(cell, datetime.timedelta) else cell)


def key_of(cell: Any) -> Key:
    """Equal values give equal keys, whatever their types: 1, 1.0 and True are one category."""
    if isinstance(cell, str):
        return str.__str__(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if kind_of(cell) == "text":
        return str(cell)
    if isinstance(cell, numbers.Integral) and kind_of(cell) == "number":
        return int(cell)
    number = number_of(cell)
    if not np.isfinite(number):
        return str(number)
    return int(number) if number.is_integer() else number


def key_order(key: Key) -> tuple[bool, Key]:
    return isinstance(key, str), key


def twin_of(key: Key) -> Key | None:
    """The text that spells a number, or the number that a text spells."""
    if not isinstance(key, str):
        return str(key)
    return float(key) if key[:1] in "+-.0123456789" and reads_as_number(key) else None


def kinds_of_keys(keys: Iterable[Key]) -> set[str]:
    """Which of "text" and "number" occur. Infinities are ignored, because their keys are text."""
    types = set(map(type, itertools.filterfalse({"inf", "-inf"}.__contains__, keys)))
    return {"text" if kind is str else "number" for kind in types}


def reads_as_number(cell: Any) -> bool:
    try:
        float(cell)
    except TypeError, ValueError:
        return False
    return True
