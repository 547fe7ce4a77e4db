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
        if first_index and self.has_index_zero:
            raise ValueError(
                f"{self.path} has a feature 0, but features are taken to count from 1, as in "
                "training. If this file counts from 0, pass --first-index 0."
            )
        matrix = self.matrix[:, first_index:]
        matrix.resize(matrix.shape[0], matrix.shape[1] if count is None else count)
        return matrix

    def first_index_for(self, count: int) -> int:
        """For a model that does not say how its own file counted."""
        if self.has_index_zero or self.matrix.shape[1] > count:
            return int(not self.has_index_zero)
        raise ValueError(
            f"The features of {self.path} could count from 0 or from 1. "
            "Pass --first-index 0 or --first-index 1."
        )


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
    return SparseRows(path, matrix, Sheet(path, [column], ["label"], "row {}".format))
