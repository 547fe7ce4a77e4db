"""The all-reduce among workers, in threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest

from adaboost_cpp import _core
from adaboost_cpp.dask._peers import Message, Peers


def reduce_in_threads(parts):
    """`parts` has a list of messages for each worker. Also returns the words that each sent."""
    sent = [0] * len(parts)

    def post(rank, tag, words):
        sent[tag[0]] += len(words)
        group[rank].deliver(tag, words)

    group = [Peers(rank, len(parts), post) for rank in range(len(parts))]
    totals = [deepcopy(own) for own in parts]
    with ThreadPoolExecutor(len(parts)) as pool:
        list(pool.map(lambda peers, own: list(map(peers.all_reduce, own)), group, totals))
    return totals, sent


def message(rng, counts, floats):
    return Message(
        rng.integers(-(2**63), 2**63, counts), rng.normal(size=floats), rng.normal(size=floats // 2)
    )


@pytest.mark.parametrize("workers", [1, 2, 3, 4, 7, 8, 13, 16])
def test_every_worker_gets_the_same_total(workers):
    rng = np.random.default_rng(workers)
    sizes = [(0, 4), (5, 0), (40_001, 7), (8192, 1), (3, 3)]
    parts = [[message(rng, *size) for size in sizes] for _ in range(workers)]
    totals, _ = reduce_in_threads(parts)
    for own in totals:
        np.testing.assert_equal(own, totals[0])
    for total, messages in zip(totals[0], zip(*parts, strict=True), strict=True):
        counts, sums, maxima = map(np.array, zip(*messages, strict=True))
        np.testing.assert_array_equal(total.counts, counts.sum(axis=0))
        np.testing.assert_allclose(total.sums, sums.sum(axis=0), rtol=0, atol=1e-13)
        np.testing.assert_array_equal(total.maxima, maxima.max(axis=0))


@pytest.mark.parametrize(("workers", "times"), [(2, 1), (8, 2), (16, 2), (13, 3)])
def test_what_a_worker_sends_does_not_grow_with_the_workers(workers, times):
    own = message(np.random.default_rng(0), 100_000, 0)
    assert max(reduce_in_threads([[own]] * workers)[1]) <= times * 100_000


def test_stopping_ends_a_wait():
    peers = Peers(0, 2, lambda *_: threading.Timer(0.01, peers.stop).start())
    with pytest.raises(_core.PeerLost):
        peers.all_reduce(message(np.random.default_rng(0), 1, 1))
