"""adaboost-cpp train."""

import argparse
import re
import sys
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adaboost_cpp._cli import dataset, parameters, spellings, targets
from adaboost_cpp._cli.columns import Reader, is_long
from adaboost_cpp._cli.header import Expected
from adaboost_cpp._cli.layout import Layout
from adaboost_cpp._cli.libsvm import SparseRows
from adaboost_cpp._cli.notation import Notation
from adaboost_cpp._cli.output import check_destination, spell_label, tell
from adaboost_cpp._cli.reading import read_file
from adaboost_cpp._cli.sheet import Sheet, listing
from adaboost_cpp._input.schema import learn_schema
from adaboost_cpp._input.table import read_table
from adaboost_cpp._io import model_file
from adaboost_cpp._support.types import Array, Floats, TableLike


@dataclass(frozen=True)
class _Training:
    X: TableLike
    notation: Notation
    target: int
    layout: Layout
    categorical: list[int]
    names: tuple[str, ...] | None = None
    """Of the features. X may be a matrix, or a table with names that the file does not have."""
    weights: Floats | None = None
    columns: list[int] | None = None
    """The file's column of each feature. A libsvm file has none."""
    groups: Array | None = None


def run(options: argparse.Namespace) -> None:
    check_destination(options)
    warnings.showwarning = _show_warning
    given = parameters.given_parameters(options)
    implied = parameters.implied_task(options)
    named = given.pop("categorical_features", [])
    found = read_file(options.data, options, Expected(list(filter(None, [options.target]))))
    data = (
        _sparse(found, named, options)
        if isinstance(found, SparseRows)
        else _dense(found, named, options)
    )
    notation, sheet = data.notation, data.notation.sheet
    task, y = targets.read_new_target(Reader(notation, data.target), implied)
    if (y == y[0]).all():
        raise ValueError(
            f"The target, {sheet.title(data.target)}, is {y[:1].tolist()[0]!r:.80} on every row of "
            f"{sheet.path}, so there is nothing to learn. Name another with --target."
        )
    data = replace(data, layout=notation.remembered_in(data.layout))
    given |= parameters.given_constraints(given, partial(_features_of, data))
    if data.categorical:
        given["categorical_features"] = data.categorical
    if "class_weight" in given:
        given["class_weight"] = _class_weights(given["class_weight"], y)
    estimator = parameters.estimators_for(options)[task](**given)
    validation = {} if options.validation is None else _validation(data, y, task, options)
    grouping = {} if data.groups is None else {"groups": data.groups}
    sheet.columns.clear()
    pa.default_memory_pool().release_unused()
    try:
        estimator.set_params(verbose=int(sys.stderr.isatty() and not options.quiet))
        # Gradient boosting reports its progress by printing.
        with redirect_stdout(sys.stderr):
            estimator.fit(data.X, y, data.weights, **validation, **grouping)
        estimator.set_params(verbose=0)
    except (ValueError, TypeError) as error:
        raise ValueError(parameters.in_terms_of_options(str(error))) from error
    model = estimator._built_in("train")
    section = estimator._saved_section()
    schema = replace(model._schema, names=data.names)
    model_file.write(
        options.output, model._core, schema, model._classes, section, vars(data.layout)
    )
    if not options.quiet:
        _summarise(model, data, implied is None, _held_out(estimator, validation))


def _show_warning(message: object, *_: Any, **__: Any) -> None:
    tell(f"warning: {parameters.in_terms_of_options(str(message))}")


def _dense(sheet: Sheet, named: list[str], options: argparse.Namespace) -> _Training:
    while sheet.width > 1 and sheet.head and sheet.is_blank(sheet.width - 1):
        sheet.width -= 1
    target = sheet.find(options.target or str(-1 - sheet.row_labels), "--target")
    weights = None if options.weights is None else sheet.find(options.weights, "--weights")
    groups = None if options.groups is None else sheet.find(options.groups, "--groups")
    if groups == target:
        raise ValueError(f"--groups names the target, {sheet.title(target)}.")
    besides = {k for k in (weights, groups) if k is not None}
    unused = {*sheet.find_all(options.ignore, "--ignore"), *besides}
    if target in unused:
        raise ValueError(f"The target, {sheet.title(target)}, is also in --ignore or --weights.")
    unused |= _unnamed_columns(sheet, {target, *unused})
    features = [k for k in range(sheet.width) if k != target and k not in unused]
    if not features:
        raise ValueError(
            f"{sheet.path} has no column besides the target, {sheet.title(target)}. "
            "If it should have, pass --delimiter."
        )
    categorical = set(sheet.find_all(named, "--categorical-features"))
    if target in categorical:
        raise ValueError("--categorical-features names the target. Pass --task classification.")
    names = tuple(sheet.names[k] for k in features) if sheet.names else None
    sheet.positions(names or ())
    notation = Notation(sheet, options, Layout())
    plain = notation.plain_columns().intersection(features) - categorical
    notation.load({*features, target, *besides}, plain)
    sheet.drop_empty_rows()
    if not sheet.rows:
        raise ValueError(f"{sheet.path} has no rows of data.")

    def convert(own: int) -> Any:
        k = features[own]
        if k in plain and sheet[k].type == pa.float64() and is_long(sheet[k]):
            sheet.load([k])
        reader = Reader(notation, k)
        return reader.new_categories() if k in categorical else reader.guess()

    columns = dataset.convert_all(convert, dict(enumerate(features)), sheet)
    is_matrix = not categorical and all(cells.type == pa.float64() for cells in columns.values())
    return _Training(
        dataset.into_matrix(columns, len(features))
        if is_matrix
        else pa.table(list(columns.values()), list(map(sheet.name, features))),
        notation,
        target,
        Layout(sheet.names[target] if sheet.names else None, target, sorted(unused)),
        [own for own, k in enumerate(features) if k in categorical],
        names,
        None if weights is None else targets.read_weights(Reader(notation, weights)),
        features,
        None if groups is None else _groups(Reader(notation, groups)),
    )


def _groups(reader: Reader) -> Array:
    cells = reader.new_categories()
    if cells.null_count:
        raise reader.fault(cells.is_null(), "but --groups needs a group for each row.")
    return np.asarray(pc.index_in(cells, pc.unique(cells)))


def _unnamed_columns(sheet: Sheet, taken: set[int]) -> set[int]:
    """pandas and R write their row labels as a first column without a name."""
    unnamed = {k for k, name in enumerate(sheet.names or ()) if not name and k not in taken}
    for k in sorted(unnamed):
        if k > 0 and not sheet.is_blank(k):
            raise ValueError(
                f"Column {k} of {sheet.path} has no name. Name it or pass --ignore {k}; "
                "if the first row is a title or data, pass --skip-rows or --no-header."
            )
    return unnamed


def _sparse(rows: SparseRows, named: list[str], options: argparse.Namespace) -> _Training:
    if named or options.ignore or options.weights or options.groups or options.missing:
        raise ValueError(
            "--categorical-features, --ignore, --weights, --groups and --missing are not for "
            "libsvm files."
        )
    if options.target not in (None, "0", "label"):
        raise ValueError(f"The target of {rows.path} is its first field. Leave out --target.")
    first = int(not rows.has_index_zero) if options.first_index is None else options.first_index
    if first and rows.has_index_zero:
        raise ValueError(f"{rows.path} has a feature 0. Leave out --first-index 1.")
    notation = Notation(rows.targets, options, Layout())
    return _Training(rows.features(first), notation, 0, Layout(first_index=first), [])


def _features_of(data: _Training, columns: str, option: str) -> list[int]:
    sheet, first = data.notation.sheet, data.layout.first_index or 0
    if data.columns is None:
        indices = [index.strip() for index in columns.split(",")]
        if not all(own.isdecimal() and 0 <= int(own) - first < data.X.shape[1] for own in indices):
            raise ValueError(f"{option} has {columns!r}, but {sheet.path} has no such feature.")
        return [int(index) - first for index in indices]
    found = sheet.find_all([columns], option)
    if unused := set(found) - set(data.columns):
        raise ValueError(f"{option} names {sheet.title(min(unused))}, which is not a feature.")
    return list(map(data.columns.index, found))


def _class_weights(text: str, y: Array) -> str | dict[Any, float] | None:
    if text == "balanced" or text.lower() == "none":
        return text if text == "balanced" else None
    classes, weights = np.unique(y), {}
    for item in text.split(","):
        label, _, weight = item.rpartition("=")
        (position,) = targets.positions_of([label.strip()], classes)
        if position < 0 or not re.match(spellings.NUMBER, weight.strip()):
            raise ValueError(
                f"--class-weight has {item!r}. It takes balanced, or LABEL=WEIGHT for any of "
                f"{listing(list(map(spell_label, classes)))}."
            )
        weights[classes.tolist()[position]] = float(weight)
    return weights


def _validation(
    data: _Training, y: Array, task: str, options: argparse.Namespace
) -> dict[str, Any]:
    schema = learn_schema(read_table(data.X, "X", check_precision=False), data.categorical)
    classes = np.unique(y) if task == "classification" else None
    named = replace(schema, names=data.names)
    rows = dataset.read_like(options.validation, options, named, classes, data.layout)
    X, sheet = rows.X, rows.sheet
    if isinstance(X, pa.Table):
        X = X.rename_columns(schema.names) if schema.names else np.column_stack(X.columns)
    elif schema.names and isinstance(X, np.ndarray):
        X = pa.table(list(X.T), schema.names)
    if rows.target is None:
        raise ValueError(f"{sheet.path} has no column for the target.")
    reader = rows.reader(rows.target)
    if classes is None:
        validation = {"X_val": X, "y_val": targets.finite_numbers(reader)}
    else:
        positions = targets.class_positions(reader, classes)
        if (positions < 0).any():
            raise reader.fault(
                pa.array(positions < 0), f"which is no label of {data.notation.sheet.path}."
            )
        validation = {"X_val": X, "y_val": classes[positions]}
    if options.weights is not None:
        weights = rows.reader(sheet.find(options.weights, "--weights"))
        validation["sample_weight_val"] = targets.read_weights(weights)
    return validation


def _held_out(estimator: Any, validation: dict[str, Any]) -> str:
    """The score on rows that were not trained on, if there is one at hand."""
    history = estimator.model_.history
    metric = "R2" if estimator.model_.classes is None else "accuracy"
    if np.isfinite(getattr(estimator, "cv_score_", np.nan)):
        chosen = estimator.best_params_
        return (
            f" Cross-validated {metric}: {estimator.cv_score_:.4f}, on "
            f"{_count(estimator.n_folds_, 'fold')}. Chosen: {chosen['max_leaf_nodes']} leaves, "
            f"rate {chosen['learning_rate']:g}, {_count(chosen['n_estimators'], 'round')}."
        )
    if validation:
        return f" Held-out {metric}: {estimator.score(*validation.values()):.4f}."
    if "validation_error" in history:
        weighted = "" if estimator.class_weight is None else ", weighted by class"
        return f" Held-out accuracy{weighted}: {1 - history['validation_error'][-1]:.4f}."
    for name, rows in (("validation_loss", "Held-out"), ("oob_loss", "Last round's out-of-bag")):
        if name in history:
            return f" {rows} loss: {history[name][-1]:.4g}."
    return ""


def _summarise(model: Any, data: _Training, task_was_open: bool, score: str) -> None:
    title = data.notation.sheet.title(data.target)
    if model.classes is None:
        task = f"regression of {title}" + " (--task classification overrides)" * task_was_open
    else:
        task = f"classification of {title} into {listing(model.classes.tolist())}"
    unused = ", ".join(map(data.notation.sheet.title, data.layout.unused[:8]))
    left_out = f" (without {unused}{', ...' * (len(data.layout.unused) > 8)})" if unused else ""
    rows = data.notation.sheet.rows
    size = f"{_count(rows, 'row')}, {_count(model.n_features, 'feature')}{left_out}"
    grown = model.n_estimators * model._trees_per_round
    trees = f"{_count(grown, 'tree')} (stop reason: {model.stop_reason})"
    categories = [model.feature_names[k] for k in model._schema.categorical]
    named = f" Categories: {listing(categories)}." * bool(categories)
    tell(f"{task}: {size}; {trees}.{score}{named}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
