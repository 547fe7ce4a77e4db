"""JSON text for a model's document.

Nearly all of a file is arrays of numbers. orjson handles those, or `json` where NumPy alone is
installed. The rest always goes through `json`, which keeps huge integers and lone surrogates.
"""

import contextlib
import json
import re
import struct
from collections.abc import Collection, Iterator
from importlib import import_module
from typing import Any

import numpy as np

from adaboost_cpp._support.types import Array

_NUMERIC_SECTIONS = ("history", "trees")
_INFINITIES = {"inf": np.inf, "-inf": -np.inf}
# Reading a large array in one piece takes twice the time and three times the memory.
_PIECE_BYTES = 2**15
# A few small trees import nothing but NumPy.
_LEAST_FOR_ORJSON = 500


def encode(document: dict[str, Any]) -> bytes:
    parts: list[bytes] = []
    for name, section in document.items():
        text = _encode_arrays(section) if name in _NUMERIC_SECTIONS else _encode_plain(section)
        parts += [b"," if parts else b"{", _dumps(name), b":", text]
    return b"".join([*parts, b"}\n"])


def decode(content: bytes, arrays: Collection[str]) -> Any:
    """Numbers under a key named in `arrays` are left as text, for `read_array`."""
    texts: list[bytes] = []

    def set_aside(found: re.Match[bytes]) -> bytes:
        text = found[2]
        # Nesting, a word such as true or NaN, or a bracket in a string. A pattern would be slow.
        if any(sign in text for sign in b"[tlNI\\") or (b'"' in text and text.count(b'"') % 2):
            return found[0]
        texts.append(text)
        return b'"%b":NaN' % found[1]

    def put_back(_: str) -> bytes:
        if not texts:
            raise ValueError("The model is damaged: Infinity or NaN is no JSON number.")
        return texts.pop()

    # A string cannot hold this, since its quotes would be escaped. The end is optional, so that a
    # file without it is scanned only once.
    rest = re.sub(rb'"(%b)": ?\[([^]]*)\]?' % "|".join(arrays).encode(), set_aside, content)
    texts.reverse()
    return json.loads(rest, parse_constant=put_back)


def read_array(values: list[Any] | bytes, dtype: np.dtype[Any]) -> Array:
    """Raises ValueError for an entry that the type cannot hold."""
    if isinstance(values, bytes):
        return np.concatenate([_pack(piece, dtype) for piece in _pieces(values)])
    if bool in set(map(type, values)):
        raise ValueError("A truth value is no number.")
    return _pack(values, dtype)


def _pieces(text: bytes) -> Iterator[list[Any]]:
    start, library = 0, _orjson_for(len(text)) or json
    while start <= len(text):
        end = text.find(b",", start + _PIECE_BYTES)
        end = len(text) if end < 0 else end
        yield library.loads(b"[%b]" % text[start:end])
        start = end + 1


def _orjson_for(size: int) -> Any:
    """`size` counts bytes of text, or numbers."""
    try:
        return import_module("orjson") if size >= _LEAST_FOR_ORJSON else None
    except ImportError:
        return None


def _pack(values: list[Any], dtype: np.dtype[Any]) -> Array:
    # struct refuses fractions, text and overflow, and takes half of NumPy's time.
    pack = struct.Struct(f"{len(values)}{dtype.char}").pack
    with contextlib.suppress(struct.error, OverflowError):
        return np.frombuffer(pack(*values), dtype)
    values = [_INFINITIES.get(value) if type(value) is str else value for value in values]
    try:
        return np.frombuffer(pack(*values), dtype)
    except (struct.error, OverflowError) as error:
        raise ValueError(str(error)) from error


def _encode_arrays(arrays: dict[str, Array]) -> bytes:
    spelled = {name: _spell_infinities(array) for name, array in arrays.items()}
    if orjson := _orjson_for(sum(map(len, arrays.values()))):
        return bytes(orjson.dumps(spelled, option=orjson.OPT_SERIALIZE_NUMPY))
    return _dumps(spelled)


def _spell_infinities(array: Array) -> Array | list[Any]:
    if array.dtype.kind != "f" or not (infinite := np.isinf(array)).any():
        return array
    values: list[Any] = array.tolist()
    for k in np.flatnonzero(infinite).tolist():
        values[k] = str(values[k])
    return values


def _encode_plain(section: Any) -> bytes:
    text = _dumps(section)
    if b"\\ud" in text:
        verbatim = json.dumps(section, ensure_ascii=False, default=_to_plain)
        if json.loads(verbatim) != json.loads(text):
            raise ValueError(
                "A name, label or category has the two halves of a surrogate pair side by side, "
                "which JSON would join into one character. Mend the text, or use pickle."
            )
    return text


def _dumps(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_to_plain).encode()


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.char not in "gG":
        return value.tolist()
    raise TypeError(f"{value!r:.80} cannot be saved as JSON. Use pickle.")
