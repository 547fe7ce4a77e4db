"""What one Python object in a table means."""

import datetime
import decimal
import numbers
import re
from typing import Any, TypeAlias

import numpy as np

# A category, as the model file holds it.
Key: TypeAlias = str | int | float

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
_MICROSECOND = datetime.timedelta(microseconds=1)
# Digits, perhaps in groups and with either decimal mark, amid a sign, a currency or a percent sign.
_NUMERAL = re.compile(
    r"[-+\u2212(]?[$€£]?\s?-?(?=[.,]?\d)"
    r"(\d*|\d{1,3}(?P<group>[.,'\s])(\d{2,3}(?P=group))*\d{3})((?!(?P=group))[.,]\d*)?"
    r"([eE][-+]?\d+)?\s?[%$€£)]?"
)


def is_missing(cell: Any) -> bool:
    if cell is None or cell is np.ma.masked:
        return True
    # pd.NA compares as NA; NaN and NaT differ from themselves.
    same = cell == cell
    return not same if isinstance(same, bool | np.bool_) else same is cell


def kind_of(cell: Any) -> str:
    """One of "number", "datetime", "duration" and "text"; anything unknown counts as text."""
    if isinstance(cell, datetime.timedelta | datetime.time | np.timedelta64):
        return "duration"
    if isinstance(cell, datetime.date | np.datetime64):
        return "datetime"
    return "number" if isinstance(cell, numbers.Real | decimal.Decimal | np.bool_) else "text"


def number_of(cell: Any) -> float:
    """Times count in microseconds; one without a time zone is taken to be UTC."""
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


def looks_like_number(cell: Any) -> bool:
    if kind_of(cell) != "text":
        return kind_of(cell) == "number"
    return bool(_NUMERAL.fullmatch(str(key_of(cell)).strip()))


def reads_as_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return True
