"""The column to predict, and the rows' weights."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.columns import Reader
from adaboost_cpp._cli.output import spell_label
from adaboost_cpp._types import Array, Floats

MOST_CLASSES_BY_DEFAULT = 20
_AS_CLASSES = " If the values are classes, pass --task classification."


def finite_numbers(reader: Reader, advice: str = "") -> Floats:
    cells = reader.numbers(advice)
    if not _is_numeric(cells.type):
        raise reader.fault(pc.is_valid(cells), f"which is no number.{advice}")
    numbers: Floats = cells.cast(pa.float64(), safe=False).to_numpy()
    if not np.isfinite(numbers).all():
        raise reader.fault(
            pa.array(~np.isfinite(numbers)), "but each row needs a value there. Drop such rows."
        )
    return numbers


def read_weights(reader: Reader) -> Floats:
    weights = finite_numbers(reader)
    if (weights < 0).any():
        raise reader.fault(pa.array(weights < 0), "but a weight cannot be negative.")
    return weights


def read_new_target(reader: Reader, task: str | None, *, is_text: bool) -> tuple[str, Array]:
    """Return the task, if it was open, and the target in the form that the task needs."""
    if task == "regression":
        return task, finite_numbers(reader, _AS_CLASSES)
    if is_text and (reader.if_numbers is None or not pc.count(reader.if_numbers).as_py()):
        if task is None and reader.mostly(spellings.NUMERAL) and not reader.has_codes():
            reader.refuse_as_numbers(_AS_CLASSES)
    elif not reader.has_codes() if is_text else _is_measure(reader.cells.type):
        numbers = finite_numbers(reader)
        whole = bool((numbers == np.floor(numbers)).all())
        if task is None and not (whole and len(np.unique(numbers)) <= MOST_CLASSES_BY_DEFAULT):
            return "regression", numbers
        if whole and np.abs(numbers).max() < 2**53:
            return "classification", numbers.astype(np.int64)
    labels = _complete_labels(reader)
    if _is_measure(labels.type) and not types.is_integer(labels.type):
        labels = labels.cast(pa.string())
    return "classification", labels.to_numpy()


def class_positions(reader: Reader, classes: Array) -> Array:
    """Each row's position among the classes, or -1. A label is read as the classes' type."""
    labels = _complete_labels(reader)
    if classes.dtype.kind in "biuf" and reader.holds_text and reader.if_numbers is not None:
        finite_numbers(reader)
        labels = reader.if_numbers
    encoded = labels.combine_chunks().dictionary_encode()
    found = positions_of(encoded.dictionary.to_pylist(), classes)
    return np.asarray(np.array(found, dtype=np.int64)[encoded.indices.to_numpy()])


def positions_of(labels: list[Any], classes: Array) -> list[int]:
    position: dict[Any, int] = {spell_label(label): k for k, label in enumerate(classes)}
    position |= {label: k for k, label in enumerate(classes.tolist())}
    # Spreadsheets respell truth values.
    for words, value in ((spellings.TRUE, True), (spellings.FALSE, False)):
        known = [position[each] for each in (value, *words) if each in position]
        position = dict.fromkeys(words, known[0]) | position if known else position
    return [position.get(label, position.get(str(label), -1)) for label in labels]


def _complete_labels(reader: Reader) -> Any:
    labels = reader.text if reader.holds_text else reader.cells
    if types.is_dictionary(labels.type):
        labels = labels.cast(labels.type.value_type)
    missing = pc.is_null(labels, nan_is_null=True)
    if pc.any(missing).as_py():
        raise reader.fault(missing, "but each row needs a label. Drop such rows.")
    return labels


def _is_measure(kind: Any) -> bool:
    return any(test(kind) for test in (types.is_integer, types.is_floating, types.is_decimal))


def _is_numeric(kind: Any) -> bool:
    return _is_measure(kind) or bool(types.is_boolean(kind))
