"""Runs the core's shards in threads, without a cluster."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from adaboost_cpp import _core


class Switchboard:
    """Adds up the shards' messages, and answers False from the exchange numbered `fails_at` on."""

    def __init__(self, count, fails_at=None):
        self.messages, self.sizes, self.fails_at = [None] * count, [], fails_at
        self.barrier = threading.Barrier(count, self.combine, timeout=100)

    def combine(self):
        counts, sums, peaks = map(np.array, zip(*self.messages, strict=True))
        with np.errstate(all="ignore"):
            self.total = counts.sum(axis=0), sums.sum(axis=0), peaks.max(axis=0)
        if self.fails_at is not None and len(self.sizes) >= self.fails_at:
            self.total = None
        self.sizes.append(sum(array.nbytes for array in self.messages[0]))

    def exchange(self, rank, message):
        self.messages[rank] = message
        self.barrier.wait()
        if self.total is None:
            return False
        for own, total in zip(message, self.total, strict=True):
            own[:] = total
        return True


def options_of(**settings):
    options = _core.Options()
    for name, value in ({"splitter": "hist", "n_estimators": 12, "n_jobs": 1} | settings).items():
        setattr(options, name, value)
    return options


def data_of(X, y, weights, rows=slice(None)):
    named = {"targets" if y.dtype.kind == "f" else "labels": y}
    return _core.Data(X, **named, weights=None if weights is None else weights[rows])


def fit_shards(X, y, weights, cuts, options, earlier=None, fails_at=None, validation=None):
    """`validation` is X, y and weights. All of it but one row goes to the last shard."""
    counted = np.ones(len(y), bool) if weights is None else weights > 0
    regression = y.dtype.kind == "f"
    classes = () if regression else np.unique(y[counted])
    labels = np.zeros(len(y), int) if regression else np.searchsorted(classes, y)
    spans = [slice(a, b) for a, b in pairwise([0, *cuts, len(y)]) if counted[a:b].any()]
    buckets = _core.hash_into_buckets(X, labels, weights, 3, 1)
    distinct = [sum(_core.count_distinct(part[k::2], 1) for part in buckets) for k in (0, 1)]
    board = Switchboard(len(spans), fails_at)

    def run(rank):
        rows = spans[rank]
        shard = _core.Shard(
            np.array_split(X[rows], 2),
            [2 * rank, 2 * rank + 1],
            data_of(len(y[rows]), (y if regression else labels)[rows], weights, rows),
            len(classes),
            options,
            rank,
            len(spans),
            lambda *message: board.exchange(rank, message),
        )
        held = None
        if validation is not None:
            own = slice(min(rank, 1), None if rank == len(spans) - 1 else 1)
            held = data_of(validation[0][own], validation[1][own], validation[2], own)
        return shard.train(distinct, held, earlier, lambda: None)

    with ThreadPoolExecutor(len(spans)) as pool:
        models = list(pool.map(run, range(len(spans))))
    for model in models[1:]:
        np.testing.assert_equal(arrays(model), arrays(models[0]))
    return models[0], board.sizes


def arrays(model):
    return model.history.arrays() | model.trees.arrays()
