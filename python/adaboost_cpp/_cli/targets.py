"""The column to predict, and the rows' weights."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.columns import Reader, decoded, is_measure
from adaboost_cpp._cli.notation import has_any
from adaboost_cpp._cli.output import spell_label
from adaboost_cpp._cli.sheet import Cells
from adaboost_cpp._support.types import Array, Floats

_MOST_CLASSES_BY_DEFAULT = 20
# "None" is often a level, such as the lowest of a scale.
_NO_LABEL = [mark for mark in spellings.MISSING if mark.lower() != "none"]
_AS_CLASSES = " If the values are classes, pass --task classification."


def finite_numbers(reader: Reader, advice: str = "") -> Floats:
    cells = reader.numbers(advice)
    if not (is_measure(cells.type) or types.is_boolean(cells.type)):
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


def read_new_target(reader: Reader, task: str | None) -> tuple[str, Array]:
    """Return the task, if it was open, and the target in the form that the task needs."""
    if task == "regression":
        return task, finite_numbers(reader, _AS_CLASSES)
    has_codes = reader.is_from_text and reader.share(spellings.CODE) > 0
    if _holds_quantities(reader, task):
        numbers = finite_numbers(reader)
        whole = bool((numbers == np.floor(numbers)).all())
        is_many = len(np.unique(numbers)) > _MOST_CLASSES_BY_DEFAULT
        if task is None and (not whole or (is_many and not has_codes)):
            return "regression", numbers
        if whole and np.abs(numbers).max() < 2**53 and not has_codes:
            return "classification", numbers.astype(np.int64)
    labels = _fractions_as_text(_complete_labels(reader))
    if reader.is_from_text:
        _check_text_labels(reader, labels, task)
    return "classification", labels.to_numpy()


def _holds_quantities(reader: Reader, task: str | None) -> bool:
    if not reader.is_from_text:
        return is_measure(reader.cells.type)
    if reader.if_numbers is None:
        if (
            task is None
            and reader.share(spellings.NUMERAL) > 0.5
            and not reader.share(spellings.CODE)
        ):
            reader.refuse_as_numbers(_AS_CLASSES)
        return False
    is_spelled = reader.share(spellings.CODE) and reader.values.null_count
    return bool(pc.count(reader.if_numbers).as_py()) and not is_spelled


def _check_text_labels(reader: Reader, labels: Cells, task: str | None) -> None:
    marked = pc.is_in(labels, pa.array(_NO_LABEL))
    if (
        has_any(marked)
        and reader.values.null_count < len(labels)
        and not reader.notation.options.keep_na
    ):
        raise reader.fault(
            marked, "which usually stands for no label. Drop such rows, or pass --keep-na."
        )
    counts = sorted(pc.value_counts(labels).to_pylist(), key=lambda each: each["counts"])
    if task is None and len(counts) > _MOST_CLASSES_BY_DEFAULT and reader.share(r"^\W*\d") > 0.5:
        raise reader.fault(
            labels.is_valid(),
            f"one of {len(counts):,} values that could be amounts or labels. "
            "Pass --task regression or --task classification.",
        )
    usual = {spellings.loosely(each["values"]): each["values"] for each in counts}
    reader.warn_of_twin(labels, set(usual.values()), "which makes a class apart from")


def class_positions(reader: Reader, classes: Array) -> Array:
    """Each row's position among the classes, or -1. A label is read as the classes' type."""
    labels = _complete_labels(reader, set(map(spell_label, classes)))
    if classes.dtype.kind in "biuf" and reader.holds_text and reader.if_numbers is not None:
        finite_numbers(reader)
        labels = reader.if_numbers
    elif isinstance(classes[0], str):
        labels = _fractions_as_text(labels)
    encoded = labels.combine_chunks().dictionary_encode()
    # Python's own times have no nanoseconds, so those are compared as NumPy gives them.
    distinct = encoded.dictionary
    found = positions_of(
        (distinct.to_numpy(False) if classes.dtype.kind in "mM" else distinct).tolist(), classes
    )
    return np.asarray(np.array(found, dtype=np.int64)[encoded.indices.to_numpy()])


def positions_of(labels: list[Any], classes: Array) -> list[int]:
    position: dict[Any, int] = {spell_label(label): k for k, label in enumerate(classes)}
    position |= {label: k for k, label in enumerate(classes.tolist())}
    # Spreadsheets respell truth values.
    match = spellings.matcher([label for label in position if isinstance(label, str)])
    return [position.get(label, position.get(match(str(label)), -1)) for label in labels]


def _complete_labels(reader: Reader, known: Collection[str] = ()) -> Cells:
    labels = decoded(reader.words(known))
    missing = pc.is_null(labels, nan_is_null=True)
    if has_any(missing):
        raise reader.fault(missing, "but each row needs a label. Drop such rows.")
    return labels


def _fractions_as_text(labels: Cells) -> Cells:
    """The estimators take no fractions for classes."""
    has_fractions = is_measure(labels.type) and not types.is_integer(labels.type)
    return labels.cast(pa.string()) if has_fractions else labels
