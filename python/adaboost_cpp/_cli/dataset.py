"""A file's rows in the form that a trained model takes."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from adaboost_cpp._cli import targets
from adaboost_cpp._cli.columns import Reader
from adaboost_cpp._cli.header import Expected
from adaboost_cpp._cli.layout import Layout, assign_roles
from adaboost_cpp._cli.libsvm import SparseRows
from adaboost_cpp._cli.output import spell_label
from adaboost_cpp._cli.reading import read_file
from adaboost_cpp._cli.sheet import Cells, Sheet
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._io import model_file
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, TableLike


@dataclass(frozen=True)
class Dataset:
    model: Model
    """Without feature names, since the columns have been matched already."""
    X: TableLike
    sheet: Sheet
    target: int | None
    options: argparse.Namespace

    def reader(self, k: int) -> Reader:
        return Reader(self.sheet, k, self.options)


def read_for_model(options: argparse.Namespace) -> Dataset:
    saved = model_file.read(options.model)
    schema, layout = saved.schema, Layout.of(saved.source, saved.schema.count)
    options = argparse.Namespace(**vars(options) | {"missing": options.missing + layout.missing})
    model = Model(saved.core, replace(schema, names=None), saved.classes)
    X, sheet, target = read_like(options.data, options, schema, saved.classes, layout)
    return Dataset(model, X, sheet, target, options)


def read_like(
    path: str, options: argparse.Namespace, schema: Schema, classes: Array | None, layout: Layout
) -> tuple[TableLike, Sheet, int | None]:
    """Return the features, and the sheet with the position of the target, if it has one."""
    words = [key for keys in schema.categories.values() for key in keys if isinstance(key, str)]
    words += map(spell_label, () if classes is None else classes)
    names = list(map(str, schema.names or ()))
    found = read_file(path, options, Expected(names, words))
    if isinstance(found, SparseRows):
        return _sparse_features(found, schema.count, layout, options), found.targets, 0
    roles = assign_roles(found, schema, layout, options.target)
    if roles.guessed and roles.target is not None:
        _confirm_target(found, roles.target, classes, layout, options)

    def convert(feature: int) -> Cells:
        reader = Reader(found, roles.features[feature], options)
        kind = schema.kinds.get(feature)
        if kind == "category":
            return reader.known_categories(schema.categories[feature], feature in schema.mixed)
        if kind == "duration" and reader.holds_text:
            raise ValueError(f"The model takes durations, which {path} cannot hold. Use Parquet.")
        return reader.times() if kind == "datetime" else reader.numbers()

    columns = convert_all(convert, range(schema.count), found.rows)
    if schema.takes_numbers and all(column.type == pa.float64() for column in columns):
        return as_matrix(columns), found, roles.target
    return pa.table(columns, list(map(found.name, roles.features))), found, roles.target


def convert_all(convert: Callable[[int], Any], items: Sequence[int], rows: int) -> list[Any]:
    if rows < 10_000:
        return list(map(convert, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(convert, items))


def as_matrix(columns: Sequence[Cells]) -> Array:
    matrix = np.empty((len(columns[0]), len(columns)), order="F")

    def fill(k: int) -> None:
        parts = [chunk.to_numpy(zero_copy_only=False) for chunk in columns[k].chunks]
        np.concatenate(parts or [[]], out=matrix[:, k])

    convert_all(fill, range(len(columns)), len(matrix))
    return matrix


def _sparse_features(
    rows: SparseRows, count: int, layout: Layout, options: argparse.Namespace
) -> Any:
    first = layout.first_index if options.first_index is None else options.first_index
    first = rows.first_index_for(count) if first is None else first
    # Features that a libsvm training file did not reach were all zero, and so have no splits.
    if layout.first_index is None and rows.matrix.shape[1] - first > count:
        raise ValueError(
            f"{rows.path} has {rows.matrix.shape[1] - first} features, and the model {count}."
        )
    return rows.features(first, count)


def _confirm_target(
    sheet: Sheet, k: int, classes: Array | None, layout: Layout, options: argparse.Namespace
) -> None:
    """The spare column may as well be an id at the front, which would shift every feature."""
    target, first = Reader(sheet, k, options), Reader(sheet, 0, options)
    if classes is not None:
        # One mark on every row, or a gap, stands in for labels that are not known.
        has_labels = not target.cells.null_count and len(target.cells[:1000].unique()) > 1
        doubtful = has_labels and (targets.class_positions(target, classes) < 0).mean() > 0.5
    else:
        numbers = first.if_numbers if first.holds_text and layout.target_position is None else None
        counts_up = numbers and len(numbers) > 2 and (np.diff(as_matrix([numbers]).T) == 1).all()
        doubtful = bool(counts_up)
    if doubtful:
        raise ValueError(
            f"{sheet.path} has a column more than the model takes, and it is not clear that "
            f"{sheet.title(k)} is the target. Name the spare column with --target."
        )
