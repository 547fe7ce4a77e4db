"""The trained model of built-in trees."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from adaboost_cpp import _core, _explain
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._explain import Explanation
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.single_row import encode_single_row
from adaboost_cpp._input.table import read_table, sparse_rows
from adaboost_cpp._io import model_file
from adaboost_cpp._io.recode import drop_unused_categories, recode
from adaboost_cpp._scales import log_odds_factor, read_scale, rescale
from adaboost_cpp._support.types import Array, Floats, Matrix, Path, TableLike

if TYPE_CHECKING:
    from onnx import ModelProto

    from adaboost_cpp._export.plan import Plan


class Model(Ensemble):
    """An immutable predictor that needs only NumPy.

    Get one from `Model.load`, or as the ``model_`` of a fitted estimator. It takes the same
    tables as the estimator did; ``n_jobs`` has the estimator's meaning.

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier
    >>> model = AdaBoostClassifier().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"]).model_
    >>> model.predict([[0.5], [2.5]]).tolist()
    ['no', 'yes']
    """

    def __init__(self, core: _core.Model, schema: Schema, classes: Array | None) -> None:
        super().__init__(core.history, schema, classes)
        self._core = core
        self._takes_numbers = schema.takes_numbers

    @classmethod
    def load(cls, path: Path) -> Model:
        """Read a saved model. Raises ValueError for a file that is not a whole, valid model."""
        return cls(*model_file.read(path)[:3])

    def save(self, path: Path) -> None:
        """Write the model as JSON. The file is replaced whole or not at all."""
        model_file.write(path, self._core, self._schema, self._classes)

    def explain(
        self,
        X: TableLike,
        *,
        scale: str = "raw",
        feature_names: Sequence[str] | None = None,
        n_jobs: int | None = None,
    ) -> Explanation:
        """Split each row's score into a base value and one exact Shapley value per feature.

        The parameters are those of the estimators' ``explain``.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> model = AdaBoostClassifier().fit([[0, 5], [1, 5], [2, 5], [3, 5]], [0, 1, 1, 1]).model_
        >>> model.explain([[0, 5]]).values
        array([[-0.75,  0.  ]])
        """
        unit, names = read_scale(self, scale), _explain.feature_names(self, feature_names)
        explainer, matrix, columns = self._explainer, self._matrix(X), None
        if not isinstance(matrix, np.ndarray):
            columns, narrow = self._on_used_features
            explainer = narrow._explainer
            matrix = narrow._matrix(sparse_rows(X)[:, columns])
        base, values = rescale(unit, explainer.base_values(), explainer.values(matrix, n_jobs or 0))
        base_values, outputs = base[None].repeat(len(values), axis=0), _explain.output_names(self)
        subject = f"the {unit.name}"
        if outputs is None:
            values, base_values = values[:, :, 0], base_values[:, 0]
            subject += "" if self._classes is None else f" of {self._classes[-1]}"
        return Explanation(values, base_values, names, outputs, X, subject, columns)

    @property
    def log_odds_factor(self) -> float:
        """What `predict_proba` multiplies the raw scores by, before the softmax."""
        return log_odds_factor(self)

    @cached_property
    def _on_used_features(self) -> tuple[Array, Model]:
        """The features that some split reads, and the model for a table of those alone."""
        trees = dict(self._trees)
        lists = ("feature", "encoding_feature", "level_feature")
        used = np.unique(np.concatenate([[0], *(trees[name] for name in lists)]))
        used = used[used >= 0]
        for name in lists:
            trees[name] = np.where(trees[name] < 0, -1, np.searchsorted(used, trees[name]))
        core = _core.Model(len(used), self._core.history, _core.Trees(trees))
        return used, Model(core, Schema(len(used)), self._classes)

    def _named(self, feature_names: Sequence[str] | None) -> Model:
        if feature_names is None:
            return self
        names = _explain.read_names(feature_names, self.n_features)
        return Model(self._core, replace(self._schema, names=names), self._classes)

    def to_onnx(self) -> "ModelProto":  # noqa: UP037, since onnx is imported only when it is used
        """Return the model as an ONNX graph in double precision. Needs the ``onnx`` extra.

        The input is the float64 matrix ``X``. A model with text categories has one vector per
        feature instead, named as the feature and of strings or float64. The outputs are ``label``
        and ``probabilities``, or ``value`` for regression.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> graph = AdaBoostClassifier().fit([[0], [1]], ["no", "yes"]).to_onnx().graph
        >>> [value.name for value in (*graph.input, *graph.output)]
        ['X', 'label', 'probabilities']
        """
        try:
            from adaboost_cpp._export.onnx_model import to_onnx
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                f"to_onnx needs {error.name}: pip install 'adaboost_cpp[onnx]'", name=error.name
            ) from error
        return to_onnx(self._plan())

    def to_c(self, name: str = "model", *, precision: str = "float64") -> str:
        """Return the model as one C99 source file that needs no library and no heap.

        Parameters
        ----------
        name : str, default="model"
            The prefix of every identifier, so that one program can hold several models.
        precision : {"float64", "float32"}, default="float64"
            "float32" is for microcontrollers: the file takes `float` rows, uses no `double`, and
            takes the model's own branches for those values. It raises ValueError for a model that
            needs more digits, such as one that splits on timestamps.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostRegressor
        >>> source = AdaBoostRegressor().fit([[0], [1]], [2.0, 5.0]).to_c("price")
        >>> "double price_predict(const double *x);" in source
        True
        """
        from adaboost_cpp._export.c_source import to_c

        return to_c(self._plan(), name, precision)

    def _plan(self) -> Plan:
        from adaboost_cpp._export.plan import make_plan

        core, schema = drop_unused_categories(self._core, self._schema)
        return make_plan(core, self._predictor, schema, self._classes)

    def __getstate__(self) -> dict[str, Any]:
        # Plain values and arrays only, so that skops can store them too.
        return {
            "document": model_file.to_document(self._core, self._schema),
            "classes": self._classes,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(_restore(state["document"], state["classes"])))

    def __repr__(self) -> str:
        trees = self.n_estimators * self._trees_per_round
        return f"<Model: {self.algorithm}, {trees} trees, {self.n_features} features>"

    @cached_property
    def _predictor(self) -> _core.Predictor:
        return _core.Predictor(self._core)

    @cached_property
    def _explainer(self) -> _core.Explainer:
        return _core.Explainer(self._predictor)

    @cached_property
    def _trees(self) -> dict[str, Array]:
        return self._core.trees.arrays()

    def _matrix(self, X: TableLike) -> Matrix:
        if self._takes_numbers and self._predictor.reads(X):
            return np.asarray(X)
        if (row := encode_single_row(X, self._schema)) is not None:
            return row
        return self._schema.encode(read_table(X, "X", check_precision=False), "X")

    def _leaves(self, X: TableLike, n_jobs: int | None) -> Array:
        """The leaf that each row reaches in each tree."""
        matrix, trees = self._matrix(X), range(self.n_estimators * self._trees_per_round)
        leaves = [self._predictor.apply(matrix, tree, n_jobs or 0) for tree in trees]
        return np.array(leaves, dtype=np.intp).T

    def _as_trained(self, X: TableLike) -> tuple[_core.Model, Matrix]:
        """The model and its training rows, with the categories that it has since dropped."""
        table = read_table(X, "X", check_precision=False)
        self._schema.check(table.shape[1], table.names, "X")
        schema = self._schema.with_categories_of(table)
        return recode(self._core, self._schema, schema), schema.encode(table, "X")

    def _largest_lead(self) -> float:
        if self._form["leaf"] == "vote":
            return super()._largest_lead()
        base = self._rounds["base_score"]
        if self._trees_per_round > 1:
            values, starts = (
                self._trees["value"],
                self._trees["tree_start"][: -1 : len(self._has_weight)],
            )
            spans = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
            return float(spans @ self._rounds["alpha"] + (np.ptp(base) if len(base) else 0))
        values = self._trees["value"].reshape(len(self._trees["feature"]), -1)
        one_score = values.shape[1] == 1
        leads = np.abs(values[:, 0]) if one_score else np.ptp(values[:, self._has_weight], axis=1)
        return float(
            np.maximum.reduceat(leads, self._trees["tree_start"][:-1]) @ self._rounds["alpha"]
            + np.abs(base).sum()
        )

    @property
    def feature_importances(self) -> Floats:
        """Each feature's share of the splits' gain."""
        return self._core.feature_importances()

    def _compute(self, X: TableLike, output: int, n_jobs: int | None) -> Array:
        if (
            self._takes_numbers
            and (result := self._predictor.predict_plain(X, output, n_jobs or 0)) is not None
        ):
            return result
        return self._predictor.predict(self._matrix(X), output, n_jobs or 0)

    def _stages(self, X: TableLike, output: int, n_jobs: int | None) -> Iterator[Array]:
        yield from self._predictor.stages(self._matrix(X), output, n_jobs or 0)

    def _staged_labels(self, X: TableLike, classes: Array, n_jobs: int | None) -> Iterator[Array]:
        # Looking the labels up afterwards would take longer than the stage. The core cannot copy
        # those that point into storage of their array's own, as StringDType's do.
        if classes.dtype.hasobject and classes.dtype != object:
            yield from super()._staged_labels(X, classes, n_jobs)
            return
        stages = self._predictor.stages(self._matrix(X), _core.CLASS_INDEX, n_jobs or 0)
        stages.name_classes(np.ascontiguousarray(classes))
        yield from stages

    def _with_classes(self, classes: Array, weightless: list[int]) -> Model:
        core = self._core.with_classes(list(range(len(classes))), weightless)
        return Model(core, self._schema, classes)

    def truncate(self, n_estimators: int) -> Model:
        """Return the model of the first `n_estimators` rounds."""
        return Model(
            self._core.truncate(self._check_rounds(n_estimators)), self._schema, self._classes
        )


def _restore(document: dict[str, Any], classes: Array | None) -> Model:
    """Pickles of release 0.2.0 name this function, so it keeps its name and place."""
    core, schema = model_file.from_document(document)
    model_file.check_labels(core, classes)
    return Model(core, schema, classes)
