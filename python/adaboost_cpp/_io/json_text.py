"""JSON text for a model's document. Long arrays of numbers are packed, so that they load fast."""

import base64
import json
from typing import Any

import numpy as np

from adaboost_cpp._support.types import Array

_NUMERIC_SECTIONS = ("history", "trees")
_INFINITIES = {"inf": np.inf, "-inf": -np.inf}
_LONGEST_PLAIN_ARRAY = 256


def encode(document: dict[str, Any]) -> bytes:
    parts: list[bytes] = []
    for name, section in document.items():
        text = _encode_arrays(section) if name in _NUMERIC_SECTIONS else [_encode_plain(section)]
        parts += [b"," if parts else b"{", _dumps(name), b":", *text]
    return b"".join([*parts, b"}\n"])


def decode(content: bytes) -> Any:
    return json.loads(content, parse_constant=_refuse_constant)


def _refuse_constant(_: str) -> None:
    raise ValueError("The model is damaged: Infinity or NaN is no JSON number.")


def read_array(values: list[Any] | str, dtype: np.dtype[Any]) -> Array:
    """Raises ValueError for an entry that the type cannot hold."""
    if isinstance(values, str):
        return np.frombuffer(base64.b64decode(values, validate=True), dtype.newbyteorder("<"))
    types = set(map(type, values))
    if str in types and dtype.kind == "f":
        values = [_INFINITIES.get(value) if type(value) is str else value for value in values]
        types = set(map(type, values))
    if not types <= ({int, float} if dtype.kind == "f" else {int}):
        raise ValueError("An entry is of the wrong type.")
    try:
        return np.array(values, dtype)
    except OverflowError as error:
        raise ValueError(str(error)) from error


def _encode_arrays(arrays: dict[str, Array]) -> list[bytes]:
    """In pieces: `json` would search megabytes of base64 for characters to escape."""
    parts: list[bytes] = []
    for name, array in arrays.items():
        parts += [b"," if parts else b"{", b'"%b":' % name.encode()]
        if len(array) > _LONGEST_PLAIN_ARRAY:
            packed = array.astype(array.dtype.newbyteorder("<"), copy=False)
            parts += [b'"', base64.b64encode(packed.data), b'"']
        else:
            values = array.tolist()
            for k in np.flatnonzero(np.isinf(array)).tolist():
                values[k] = str(values[k])
            parts.append(_dumps(values))
    return [*parts, b"}"]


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
