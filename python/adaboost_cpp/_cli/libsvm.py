"""libsvm files. They say neither how many features there are nor where their numbering starts."""

import io
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from adaboost_cpp import _core
from adaboost_cpp._cli.sheet import Sheet


@dataclass(frozen=True)
class SparseRows:
    path: str
    matrix: Any
    """CSR, with each feature in the column of its index in the file."""
    targets: Sheet

    @property
    def has_index_zero(self) -> bool:
        return bool((self.matrix.indices == 0).any())

    def features(self, first_index: int, count: int | None = None) -> Any:
        """Features that the file does not reach are zero; those from `count` on are left out."""
        matrix = self.matrix[:, first_index:]
        matrix.resize(matrix.shape[0], matrix.shape[1] if count is None else count)
        return matrix

    def features_for(self, count: int, trained: int | None, given: int | None) -> Any:
        """For a model of `count` features, whose own file counted from `trained` if it says so."""
        reach = self.matrix.shape[1]
        if given is None and trained == 1 and self.has_index_zero and reach <= count:
            raise ValueError(
                f"{self.path} has a feature 0, which the training file never used. If both number "
                "their features alike, pass --first-index 1, which passes over it. Only if every "
                "number here is lower by one, pass --first-index 0."
            )
        if given is None and trained is None and not self.has_index_zero and reach <= count:
            raise ValueError(
                f"The features of {self.path} could count from 0 or from 1. "
                "Pass --first-index 0 or --first-index 1."
            )
        first = next(k for k in (given, trained, int(not self.has_index_zero)) if k is not None)
        # Features that a libsvm training file did not reach were all zero, and so have no splits.
        if trained is None and (found := reach - first * (not self.has_index_zero)) > count:
            raise ValueError(f"{self.path} has {found} features, and the model {count}.")
        if trained is None and first and self.has_index_zero:
            raise ValueError(f"{self.path} has a feature 0. Leave out --first-index 1.")
        return self.features(first, count)


def read_libsvm(path: str, content: bytes) -> SparseRows:
    from sklearn.datasets import load_svmlight_file

    try:
        stream = io.BytesIO(content.replace(b"\r", b"\n"))
        matrix, targets = load_svmlight_file(stream, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise ValueError(
            f"{path} cannot be read as libsvm, whose lines are LABEL INDEX:VALUE ...: {error}"
        ) from error
    if not len(targets):
        raise ValueError(f"{path} is empty.")
    if matrix.shape[1] > _core.MAX_FEATURES:
        raise ValueError(
            f"{path} has the index {matrix.shape[1] - 1:,}; the limit is {_core.MAX_FEATURES:,}."
        )
    column = pa.chunked_array([targets])
    sheet = Sheet.of(path, [column], ["label"])
    sheet.load([0])
    return SparseRows(path, matrix, sheet)
