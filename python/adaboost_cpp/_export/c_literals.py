"""Values as C99 source. Users' text enters the source through `text` alone."""

import ctypes
import math
import string
from collections.abc import Iterable, Sequence

import numpy as np

from adaboost_cpp._support.types import Floats

# Without quotes and backslashes, the ? of trigraphs, or the * and / of comments.
_HARMLESS = set((string.ascii_letters + string.digits + " _-+.,:;=<>()[]&%#!|~^").encode())
_ESCAPED = [chr(byte) if byte in _HARMLESS else f"\\{byte:03o}" for byte in range(256)]
# The least that C99 asks a compiler to take in one string literal is 4,095 characters.
_LONGEST_LITERAL = 1000
_LINE = 96


def text(content: bytes) -> str:
    if len(content) <= _LONGEST_LITERAL:
        return '"' + "".join(map(_ESCAPED.__getitem__, content)) + '"'
    characters = [f"'{_ESCAPED[byte]}'" for byte in content + b"\0"]
    return "(const char[])" + braces(characters)


def real(value: float, single: bool = False) -> str:
    """In hexadecimal, which no compiler may round."""
    if single:
        value = ctypes.c_float(value).value
    if math.isnan(value):
        return "NAN"
    if math.isinf(value):
        return "-" * (value < 0) + ("INFINITY" if single else "HUGE_VAL")
    mantissa, exponent = value.hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}" + "f" * single


def reals(values: Floats, single: bool = False) -> list[str]:
    """Each distinct value is spelled once. They are compared by their bits, to keep -0."""
    bits, places = np.unique(values.view(np.int64), return_inverse=True)
    spelled = [real(value, single) for value in bits.view(np.float64).tolist()]
    return list(np.array(spelled, dtype=object)[places])


def integers(values: Floats) -> list[str]:
    return list(map(str, values.astype(np.int64).tolist()))


def label(value: bytes | float | int, single: bool) -> str:
    if not isinstance(value, int):
        return text(value) if isinstance(value, bytes) else real(value, single)
    if value == -(2**63):
        return "(-9223372036854775807 - 1)"
    return f"{value:d}" + "u" * (value >= 2**63)


def integer_type(largest: int) -> str:
    """The narrowest signed type for numbers from ``~largest`` to `largest`."""
    return next(f"int_least{bits}_t" for bits in (8, 16, 32, 64) if largest < 2 ** (bits - 1))


def records(form: str, *fields: Iterable[object]) -> list[str]:
    """`form` has a %s for each field."""
    return [form % record for record in zip(*fields, strict=True)]


def braces(items: Sequence[object]) -> str:
    spelled = list(map(str, items))
    per_line = max(1, _LINE // (max(map(len, spelled)) + 2))
    lines = (", ".join(spelled[k : k + per_line]) for k in range(0, len(spelled), per_line))
    return "{\n  " + ",\n  ".join(lines) + "\n}"
