"""A file's rows in the form that a trained model takes."""

import argparse
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from adaboost_cpp._cli import targets
from adaboost_cpp._cli.columns import Reader
from adaboost_cpp._cli.header import Expected
from adaboost_cpp._cli.layout import Layout, assign_roles
from adaboost_cpp._cli.libsvm import SparseRows
from adaboost_cpp._cli.notation import Notation
from adaboost_cpp._cli.output import spell_label
from adaboost_cpp._cli.reading import read_file
from adaboost_cpp._cli.sheet import Cells, Sheet
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._io import model_file
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, TableLike

# From this width on, the cost of a column that no tree uses is worth saving.
_WIDE = 1000


@dataclass(frozen=True)
class Dataset:
    X: TableLike
    notation: Notation
    target: int | None
    unconfirmed: bool = False
    """Whether the first column could be an id, and the target the last feature."""

    @property
    def sheet(self) -> Sheet:
        return self.notation.sheet

    def reader(self, k: int) -> Reader:
        return Reader(self.notation, k)


def read_for_model(options: argparse.Namespace) -> tuple[Model, Dataset]:
    """The model comes without feature names, since the columns have been matched already."""
    saved = model_file.read(options.model)
    schema, layout = saved.schema, Layout.of(saved.source, saved.schema.count)
    model = Model(saved.core, replace(schema, names=None), saved.classes)
    used = set(model._trees["feature"].tolist()) if schema.count > _WIDE else None
    data = read_like(options.data, options, schema, saved.classes, layout, used)
    is_as_trained = options.command == "evaluate" and layout.target_position is not None
    if data.unconfirmed and not is_as_trained and not _predicts_target(model, data):
        raise _unclear_target(data)
    return model, data


def read_like(
    path: str,
    options: argparse.Namespace,
    schema: Schema,
    classes: Array | None,
    layout: Layout,
    used: Collection[int] | None = None,
) -> Dataset:
    words = [key for keys in schema.categories.values() for key in keys if isinstance(key, str)]
    words += map(spell_label, () if classes is None else classes)
    names = list(map(str, schema.names or ()))
    sheet = read_file(
        path, options, Expected(names, words, (layout.delimiter or "").strip(" ") or ",")
    )
    if isinstance(sheet, SparseRows):
        X = sheet.features_for(schema.count, layout.first_index, options.first_index)
        return Dataset(X, Notation(sheet.targets, options, layout), 0)
    notation, roles = (
        Notation(sheet, options, layout),
        assign_roles(sheet, schema, layout, options.target),
    )
    is_predicting = options.command == "predict"
    features = {
        own: k
        for own, k in enumerate(roles.features)
        if used is None or own in used or own in schema.kinds or own == 0
    }
    texts = sheet.find_all(options.keep, "--keep") if is_predicting else []
    if roles.target is not None and (roles.guessed or not is_predicting):
        texts.append(roles.target)
    numbers = {k for own, k in features.items() if own not in schema.kinds} - set(texts)
    notation.load({*features.values(), *texts}, numbers)
    if not is_predicting:
        sheet.drop_empty_rows()
    data = Dataset(None, notation, roles.target)
    if roles.guessed:
        data = replace(data, unconfirmed=_may_be_shifted(data, roles.features[0], classes))

    def convert(own: int) -> Cells:
        reader, kind = Reader(notation, features[own]), schema.kinds.get(own)
        if own in schema.categories:
            return reader.known_categories(schema.categories[own], own in schema.mixed)
        if kind == "duration" and reader.holds_text:
            raise ValueError(f"The model takes durations, which {path} cannot hold. Use Parquet.")
        return reader.times() if kind == "datetime" else reader.numbers()

    columns = convert_all(convert, features, sheet, texts)
    if schema.takes_numbers and all(cells.type == pa.float64() for cells in columns.values()):
        return replace(data, X=into_matrix(columns, schema.count))
    gap = pa.array(np.zeros(sheet.rows))
    names = list(map(sheet.name, roles.features))
    return replace(data, X=pa.table([columns.get(own, gap) for own in range(schema.count)], names))


def convert_all(
    convert: Callable[[int], Cells],
    features: dict[int, int],
    sheet: Sheet,
    kept: Collection[int] = (),
) -> dict[int, Cells]:
    """`features` gives each one's column, which the sheet then forgets unless it is `kept`."""

    def replace_text(own: int) -> Cells:
        cells = convert(own)
        if features[own] not in kept:
            del sheet.columns[features[own]]
        return cells

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        converted = list((map if sheet.rows < 10_000 else pool.map)(replace_text, features))
    pa.default_memory_pool().release_unused()
    return dict(zip(features, converted, strict=True))


def into_matrix(columns: dict[int, Cells], count: int) -> Array:
    """Empties `columns` on the way, so that the numbers are never in memory twice."""
    matrix = np.zeros((len(columns[0]), count), order="F")
    for k in list(columns):
        parts = (chunk.to_numpy(zero_copy_only=False) for chunk in columns.pop(k).chunks)
        np.concatenate([[], *parts], out=matrix[:, k])
        if len(matrix) > 100_000:
            pa.default_memory_pool().release_unused()
    return matrix


def _may_be_shifted(data: Dataset, first_feature: int, classes: Array | None) -> bool:
    """The spare column may as well be an id at the front, which would shift every feature."""
    assert data.target is not None
    target, first = data.reader(data.target), data.reader(first_feature)
    # Gaps, or one mark on every row, stand in for labels that are not known.
    has_labels = not target.cells.null_count and len(target.cells[:1000].unique()) > 1
    if (
        classes is not None
        and has_labels
        and (targets.class_positions(target, classes) < 0).mean() > 0.5
    ):
        raise _unclear_target(data)
    ids, truth = (each.if_numbers if each.holds_text else each.cells for each in (first, target))
    if data.target == 0 or not ids or not truth or truth.null_count == len(truth):
        return False
    values = ids.to_numpy()
    return values.dtype.kind in "iuf" and len(np.unique(values[values % 1 == 0])) == len(values)


def _predicts_target(model: Model, data: Dataset) -> bool:
    """Well enough to show that each feature is in its place."""
    assert data.target is not None
    reader = data.reader(data.target)
    if reader.cells.null_count or data.sheet.rows < 2:
        return False
    if model.classes is None:
        truth = reader.numbers().to_numpy()
        return bool(np.mean((model.predict(data.X) - truth) ** 2) < 0.75 * truth.var())
    truth = targets.class_positions(reader, model.classes)
    errors = np.count_nonzero(model.predict_proba(data.X).argmax(axis=1) != truth)
    return bool(errors < 0.75 * (len(truth) - np.bincount(truth + 1).max()))


def _unclear_target(data: Dataset) -> ValueError:
    return ValueError(
        f"{data.sheet.path} has a column more than the model takes, and it is not clear that "
        f"{data.sheet.title(data.target or 0)} is the target. Name the spare column with --target, "
        "such as --target 0 for a leading id."
    )
