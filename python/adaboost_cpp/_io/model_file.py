"""The model file: one JSON document of plain arrays. docs/model-format.md describes it."""

import json
import pathlib
from typing import Any, NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.schema import KINDS, Schema
from adaboost_cpp._io import json_text
from adaboost_cpp._io.files import replace_file
from adaboost_cpp._io.labels import read_labels, write_labels
from adaboost_cpp._io.recode import codes_in_use, drop_unused_categories
from adaboost_cpp._support.types import Array, Path

FORMAT = "adaboost_cpp"
VERSION = 2
_HISTORY, _TREES = _core.History().arrays(), _core.Trees().arrays()
# Some files of format 1 lack these arrays.
_OPTIONAL_PREFIXES = (
    *("cover", "weightless", "base_score", "train_loss", "validation_score"),
    *("oob_", "encoding", "level"),
)


class Saved(NamedTuple):
    core: _core.Model
    schema: Schema
    classes: Array | None
    estimator: Any
    source: Any
    """The layout of the file that the command line trained on."""


def to_document(core: _core.Model, schema: Schema) -> dict[str, Any]:
    """All but the labels, with the arrays still as NumPy's."""
    # A model that was truncated, or loaded, may know categories that its trees do not use.
    core, schema = drop_unused_categories(core, schema)
    special = [
        {"index": k, "kind": kind, "categories": list(schema.categories.get(k, ()))}
        | ({"zoned": schema.zoned[k]} if k in schema.zoned else {})
        | ({"mixed": True} if k in schema.mixed else {})
        for k, kind in schema.kinds.items()
    ]
    names = None if schema.names is None else list(schema.names)
    return {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": core.history.algorithm,
        "loss": core.history.loss,
        "stop_reason": core.history.stop_reason,
        "form": core.history.form,
        "features": {"count": schema.count, "names": names, "special": special},
        "history": core.history.arrays(),
        "trees": core.trees.arrays(),
    }


def from_document(document: Any) -> tuple[_core.Model, Schema]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("It is not an adaboost_cpp model.")
    version = _field(document, "version", int)
    _expect(version >= 1, "version")
    if version > VERSION:
        raise ValueError(
            f"It has the newer format version {version}, and this release reads up to version "
            f"{VERSION}. Upgrade adaboost_cpp."
        )
    schema = _read_schema(_field(document, "features", dict))
    # Format 1 named only the algorithm, and the core knows the form that each one trains.
    form, loss = (None, "") if version == 1 else (_read_form(document), _name(document, "loss"))
    arrays = _read_arrays(_field(document, "history", dict), _HISTORY)
    history = _core.History(
        _name(document, "algorithm"), _name(document, "stop_reason"), arrays, form, loss
    )
    trees = _core.Trees(_read_arrays(_field(document, "trees", dict), _TREES))
    core = _core.Model(schema.count, history, trees)
    _check_dictionaries(core, schema)
    return core, schema


def check_labels(core: _core.Model, classes: Any) -> None:
    """For a pickle's labels: the core looks a class's label up without checking its position."""
    count = len(core.history.arrays()["classes"])
    if not count:
        _expect(classes is None, "labels")
        return
    _expect(isinstance(classes, np.ndarray) and classes.shape == (count,), "labels")
    _expect(len(set(classes.tolist())) == count, "labels")


def write(
    path: Path,
    core: _core.Model,
    schema: Schema,
    classes: Array | None,
    estimator: Any = None,
    source: Any = None,
) -> None:
    labels = None if classes is None else write_labels(classes)
    document = to_document(core, schema) | {"labels": labels, "estimator": estimator}
    replace_file(path, json_text.encode(document | ({"source": source} if source else {})))


def read(path: Path) -> Saved:
    content = pathlib.Path(path).read_bytes()
    try:
        document = json_text.decode(content)
        core, schema = from_document(document)
        classes = _read_classes(document, core.history.arrays()["classes"])
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(
            f"Cannot load {path}. It is cut short, or is no JSON model: {error}"
        ) from error
    except RecursionError:
        raise ValueError(f"Cannot load {path}. It is nested too deeply to be a model.") from None
    except ValueError as error:
        raise ValueError(f"Cannot load {path}. {error}") from error
    return Saved(core, schema, classes, document.get("estimator"), document.get("source"))


def _field(parent: Any, name: str, kind: Any) -> Any:
    value = parent.get(name, ...) if isinstance(parent, dict) else ...
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"The model is damaged: {name!r} is missing or of the wrong type.")
    return value


def _name(parent: Any, name: str) -> str:
    value: str = _field(parent, name, str)
    _expect(value.isascii() and value.isprintable() and len(value) < 100, name)
    return value


def _expect(condition: bool, name: str) -> None:
    if not condition:
        raise ValueError(f"The model is damaged: {name!r} has a bad value or length.")


def _read_form(document: dict[str, Any]) -> dict[str, str]:
    return {part: _name(_field(document, "form", dict), part) for part in _core.History().form}


def _read_arrays(given: dict[str, Any], templates: dict[str, Array]) -> dict[str, Array]:
    return {
        name: _read_array(name, _field(given, name, list | str | np.ndarray), template.dtype)
        for name, template in templates.items()
        if name in given or not name.startswith(_OPTIONAL_PREFIXES)
    }


def _read_array(name: str, values: list[Any] | str | Array, dtype: np.dtype[Any]) -> Array:
    try:
        return values if isinstance(values, np.ndarray) else json_text.read_array(values, dtype)
    except ValueError as error:
        raise ValueError(f"The model is damaged: {name!r} has a bad entry.") from error


def _read_schema(features: dict[str, Any]) -> Schema:
    count = _field(features, "count", int)
    _expect(1 <= count <= _core.MAX_FEATURES, "count")
    names = _field(features, "names", list | None)
    _expect(
        names is None
        or (set(map(type, names)) <= {str, int} and len(set(names)) == len(names) == count),
        "names",
    )
    kinds, categories, zoned, mixed = {}, {}, {}, set()
    for column in _field(features, "special", list):
        k = _field(column, "index", int)
        _expect(0 <= k < count and k not in kinds, "index")
        kinds[k] = _field(column, "kind", str)
        _expect(kinds[k] in KINDS, "kind")
        keys = _field(column, "categories", list)
        _expect(
            set(map(type, keys)) <= {str, int, float} and len(set(keys)) == len(keys), "categories"
        )
        if kinds[k] in ("category", "ordinal"):
            _expect(not {np.inf, -np.inf} & set(keys), "categories")
            categories[k] = tuple(keys)
        for flag in ("zoned", "mixed"):
            _expect(isinstance(column.get(flag, False), bool), flag)
        if "zoned" in column:
            zoned[k] = column["zoned"]
        if column.get("mixed"):
            mixed.add(k)
    names = None if names is None else tuple(names)
    return Schema(count, names, kinds, categories, zoned, tuple(sorted(mixed)))


def _check_dictionaries(core: _core.Model, schema: Schema) -> None:
    """Categories are split as sets of their dictionary's entries, and ranks as numbers."""
    if not schema.categories:
        return
    trees = core.trees.arrays()
    on_categories = np.diff(trees["category_start"]) > 0
    if len(trees["encoding"]):
        on_categories |= trees["encoding"] >= 0
    ordered = list(schema.categories.keys() - schema.unordered)
    _expect(
        bool(on_categories[np.isin(trees["feature"], schema.unordered)].all()), "category_start"
    )
    _expect(not on_categories[np.isin(trees["feature"], ordered)].any(), "category_start")
    _expect(all(schema.categories[k] or k not in trees["feature"] for k in ordered), "categories")
    for k, codes in codes_in_use(core, schema).items():
        _expect(not len(codes) or codes[-1] < len(schema.categories[k]), "categories")


def _read_classes(document: dict[str, Any], codes: Array) -> Array | None:
    """A classifier without labels, as C++ saves it, has its integer classes as labels."""
    labels = _field(document, "labels", dict | None)
    if labels is None:
        return codes.copy() if len(codes) else None
    _expect(len(_field(labels, "values", list)) == len(codes) > 0, "labels")
    return read_labels(labels)
