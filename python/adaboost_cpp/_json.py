"""JSON text for a model's document.

`json` defines what a file means. Nearly all of a large file is numbers, which orjson handles
several times faster, so it gets those where it is installed and the file repays importing it.
"""

import contextlib
import json
from importlib import import_module
from typing import Any

import numpy as np

from adaboost_cpp._types import Array

NUMERIC_SECTIONS = ("history", "trees")
_LARGE_BYTES = 256 * 1024
_BYTES_PER_NUMBER = 8


def encode(document: dict[str, Any]) -> bytes:
    parts: list[bytes] = []
    for name, section in document.items():
        text = _encode_arrays(section) if name in NUMERIC_SECTIONS else _encode_plain(section)
        parts += [b"," if parts else b"{", _dumps(name), b":", text]
    return b"".join([*parts, b"}\n"])


def decode(content: bytes) -> Any:
    """No array of the numeric sections holds true or false, which Python would take for 1 or 0."""
    if orjson := _orjson_for(len(content)):
        # It refuses lone surrogates, which are fine in a name.
        with contextlib.suppress(orjson.JSONDecodeError):
            document = orjson.loads(content)
            if isinstance(document, dict) and _is_ordinary(document, content):
                return document
    document = json.loads(content, parse_constant=_refuse_constant)
    for section in map(document.get, NUMERIC_SECTIONS) if isinstance(document, dict) else ():
        for name, values in section.items() if isinstance(section, dict) else ():
            if isinstance(values, list) and bool in set(map(type, values)):
                raise ValueError(f"The model is damaged: {name!r:.80} has a bad entry.")
    return document


def _orjson_for(size: int) -> Any:
    try:
        return import_module("orjson") if size >= _LARGE_BYTES else None
    except ImportError:
        return None


def _is_ordinary(document: dict[str, Any], content: bytes) -> bool:
    """Whether orjson's reading stands, judged without a pass over the numbers."""
    rest = _dumps({name: part for name, part in document.items() if name not in NUMERIC_SECTIONS})
    # orjson rounds integers beyond 64 bits to floats, which would change a label or a category.
    may_be_rounded = b"e+" in rest
    return not may_be_rounded and all(
        content.count(word) == rest.count(word) for word in (b"true", b"false")
    )


def _refuse_constant(name: str) -> None:
    raise ValueError(f"The model is damaged: {name} is no JSON number.")


def _encode_arrays(arrays: dict[str, Array]) -> bytes:
    spelled = {name: _spell_infinities(array) for name, array in arrays.items()}
    if orjson := _orjson_for(_BYTES_PER_NUMBER * sum(map(len, arrays.values()))):
        text: bytes = orjson.dumps(spelled, option=orjson.OPT_SERIALIZE_NUMPY)
        return text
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
