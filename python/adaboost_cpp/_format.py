"""The model file: one JSON document of plain arrays. docs/model-format.md describes it."""

import json
import os
import pathlib
import secrets
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.column import object_array
from adaboost_cpp._input.schema import KINDS, Schema
from adaboost_cpp._types import Array, Path

FORMAT = "adaboost_cpp"
VERSION = 1
_INFINITIES = {"inf": np.inf, "-inf": -np.inf}


class Saved(NamedTuple):
    core: _core.Model
    schema: Schema
    classes: Array | None
    estimator: Any


def to_document(core: _core.Model, schema: Schema) -> dict[str, Any]:
    """All but the labels, with the arrays still as NumPy's."""
    special = [
        {"index": k, "kind": kind, "categories": list(schema.categories.get(k, ()))}
        for k, kind in schema.kinds.items()
    ]
    names = None if schema.names is None else list(schema.names)
    return {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": core.history.algorithm,
        "stop_reason": core.history.stop_reason,
        "features": {"count": schema.count, "names": names, "special": special},
        "history": core.history.arrays(),
        "trees": core.trees.arrays(),
    }


def from_document(document: Any) -> tuple[_core.Model, Schema]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("It is not an adaboost_cpp model.")
    version = _field(document, "version", int)
    if version != VERSION:
        raise ValueError(
            f"It has format version {version}, and this release reads version {VERSION}. "
            "Upgrade adaboost_cpp."
        )
    schema = _read_schema(_field(document, "features", dict))
    history = _core.History(
        _field(document, "algorithm", str),
        _field(document, "stop_reason", str),
        _read_arrays(_field(document, "history", dict), _core.History().arrays()),
    )
    trees = _core.Trees(_read_arrays(_field(document, "trees", dict), _core.Trees().arrays()))
    return _core.Model(schema.count, history, trees), schema


def write(
    path: Path, core: _core.Model, schema: Schema, classes: Array | None, estimator: Any = None
) -> None:
    document = to_document(core, schema) | {
        "labels": _write_labels(classes),
        "estimator": estimator,
    }
    replace_file(
        path,
        json.dumps(document, separators=(",", ":"), allow_nan=False, default=_to_list).encode(),
    )


def replace_file(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds either the old file or the new one."""
    target = pathlib.Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                os.chmod(draft, target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def read(path: Path) -> Saved:
    content = pathlib.Path(path).read_bytes()
    try:
        document = json.loads(content)
        core, schema = from_document(document)
        classes = _read_labels(document.get("labels"), core.history.arrays()["classes"])
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(
            f"Cannot load {path}. It is cut short, or is no JSON model: {error}"
        ) from error
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(f"Cannot load {path}. {error}") from error
    return Saved(core, schema, classes, document.get("estimator"))


def _field(parent: Any, name: str, kind: Any) -> Any:
    value = parent.get(name) if isinstance(parent, dict) else None
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"The model is damaged: {name!r} is missing or of the wrong type.")
    return value


def _expect(condition: bool, name: str) -> None:
    if not condition:
        raise ValueError(f"The model is damaged: {name!r} has a bad entry or length.")


def _to_list(array: Any) -> Any:
    if not isinstance(array, np.ndarray | np.generic):
        raise TypeError(f"A {type(array).__name__} cannot be saved as JSON. Use pickle.")
    values = array.tolist()
    if array.ndim and array.dtype.kind == "f":
        for k in np.flatnonzero(np.isinf(array)):
            values[k] = str(values[k])
    return values


def _read_arrays(given: dict[str, Any], templates: dict[str, Array]) -> dict[str, Array]:
    arrays = {}
    for name, template in templates.items():
        values = _field(given, name, list | np.ndarray)
        if isinstance(values, list):
            types = set(map(type, values))
            if str in types and template.dtype.kind == "f":
                values = [
                    _INFINITIES.get(value) if type(value) is str else value for value in values
                ]
                types = set(map(type, values))
            _expect(types <= ({int, float} if template.dtype.kind == "f" else {int}), name)
        try:
            arrays[name] = np.asarray(values, dtype=template.dtype)
        except OverflowError:
            _expect(False, name)
    return arrays


def _read_schema(features: dict[str, Any]) -> Schema:
    count = _field(features, "count", int)
    _expect(1 <= count <= _core.MAX_FEATURES, "count")
    names = _field(features, "names", list | None)
    _expect(
        names is None
        or (set(map(type, names)) <= {str, int} and len(set(names)) == len(names) == count),
        "names",
    )
    kinds, categories = {}, {}
    for column in _field(features, "special", list):
        k = _field(column, "index", int)
        _expect(0 <= k < count and k not in kinds, "index")
        kinds[k] = _field(column, "kind", str)
        _expect(kinds[k] in KINDS, "kind")
        keys = _field(column, "categories", list)
        _expect(
            set(map(type, keys)) <= {str, int, float} and len(set(keys)) == len(keys), "categories"
        )
        if kinds[k] == "category":
            categories[k] = tuple(keys)
    return Schema(count, None if names is None else tuple(names), kinds, categories)


def _write_labels(classes: Array | None) -> dict[str, Any] | None:
    if classes is None:
        return None
    kind = classes.dtype.kind
    if kind in "mM":
        values = classes.astype(np.int64).tolist()
    elif kind == "S":
        values = [label.decode("latin-1") for label in classes]
    else:
        values = [label.item() if isinstance(label, np.generic) else label for label in classes]
    for label in values:
        if type(label) not in (str, int, float, bool):
            raise TypeError(
                f"A label of type {type(label).__name__} cannot be saved as JSON. "
                "Fit on text or numbers, or use pickle."
            )
    return {
        "dtype": {"U": "str", "T": "str", "S": "bytes"}.get(kind, classes.dtype.name),
        "values": values,
    }


def _read_labels(labels: Any, codes: Array) -> Array | None:
    """A classifier without labels, as C++ saves it, has its integer classes as labels."""
    if labels is None:
        return codes.copy() if len(codes) else None
    name, values = _field(labels, "dtype", str), _field(labels, "values", list)
    _expect(
        set(map(type, values)) <= {str, int, float, bool}
        and len(set(values)) == len(values) == len(codes) > 0,
        "values",
    )
    if name == "object":
        return object_array(values)
    dtype = np.dtype(name)
    _expect(dtype.kind in "biufmMUS" and dtype.itemsize <= 16, "dtype")
    classes = np.array(
        [str(value).encode("latin-1") for value in values] if dtype.kind == "S" else values,
        dtype=dtype,
    )
    _expect(_write_labels(classes) == {"dtype": name, "values": values}, "values")
    return classes
