"""adaboost-cpp predict."""

import argparse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.dataset import Dataset, read_for_model
from adaboost_cpp._cli.output import check_destination, deliver, spell_label
from adaboost_cpp._cli.sheet import Cells
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import TableLike

_TEXT = pa.large_string()
# What a spreadsheet would run. A sign alone is not.
_FORMULA = r"^(\s*([=@]|[-+].)|[\t\r])"


def run(options: argparse.Namespace) -> None:
    check_destination(options)
    model, data = read_for_model(options)
    if options.probabilities and model.classes is None:
        raise ValueError("--probabilities needs classes, but the model is a regression.")
    columns = _kept_columns(data, options) + _predictions(model, data.X, options)
    header = _as_fields(pa.array([name for name, _ in columns], _TEXT), options.verbatim)
    rows = _lines([fields for _, fields in columns])
    deliver(b"".join([",".join(header.to_pylist()).encode(), b"\n", rows]), options.output)


def _kept_columns(data: Dataset, options: argparse.Namespace) -> list[tuple[str, Cells]]:
    columns = []
    for k in data.sheet.find_all(options.keep, "--keep"):
        cells = data.sheet[k].cast(_TEXT).combine_chunks()
        if data.sheet.is_text:
            cells = pc.utf8_trim_whitespace(cells)
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        fields = pc.fill_null(_as_fields(cells, options.verbatim), "")
        columns.append((data.sheet.name(k), fields))
    return columns


def _predictions(
    model: Model, X: TableLike, options: argparse.Namespace
) -> list[tuple[str, Cells]]:
    n_jobs = options.n_jobs
    if model.classes is None:
        return [("prediction", pa.array(model.predict(X, n_jobs=n_jobs)).cast(_TEXT))]
    labels = [spell_label(label).encode(errors="backslashreplace") for label in model.classes]
    fields = _as_fields(pa.array(labels, _TEXT), options.verbatim)
    if not options.probabilities:
        numbered = Model(model._core, model._schema, np.arange(len(labels)))
        return [("prediction", fields.take(numbered.predict(X, n_jobs=n_jobs)))]
    probabilities = model.predict_proba(X, n_jobs=n_jobs)
    return [("prediction", fields.take(probabilities.argmax(axis=1)))] + [
        (f"probability_{label.decode()}", pa.array(column).cast(_TEXT))
        for label, column in zip(labels, probabilities.T, strict=True)
    ]


def _as_fields(cells: Cells, verbatim: bool) -> Cells:
    """Quoted where CSV needs it, and with an apostrophe before what looks like a formula."""
    if not verbatim:
        is_number = pc.match_substring_regex(cells, spellings.NUMBER)
        risky = pc.and_not(pc.match_substring_regex(cells, _FORMULA), is_number)
        cells = pc.if_else(risky, _join("'", cells), cells)
    # In some countries a spreadsheet splits at semicolons.
    special = pc.match_substring_regex(cells, r'[",;\t\r\n]|^\s|\s$|^$')
    return pc.if_else(special, _join('"', pc.replace_substring(cells, '"', '""'), '"'), cells)


def _join(*parts: Cells | str) -> Cells:
    typed = [pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def _lines(columns: list[Cells]) -> memoryview:
    parts = [part for fields in columns for part in (fields, ",")]
    lines = _join(*parts[:-1], "\n")
    size = pc.sum(pc.binary_length(lines)).as_py() or 0
    return memoryview(lines.buffers()[2] or b"")[:size]
