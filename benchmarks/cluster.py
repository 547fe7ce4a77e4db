"""Fits on one-thread Dask workers, beside one machine and LightGBM on the same cluster.

usage: python benchmarks/cluster.py [--rows N] [--rounds N] [--peer-rounds N] [deep stumps traffic]
"""

import argparse
import logging
import time
from collections import Counter
from contextlib import contextmanager

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait
from report import header, row, show

from adaboost_cpp.dask import DaskAdaBoostClassifier, DaskGradientBoostingClassifier

FEATURES = 28
PARTITIONS = 8


def features(seed, rows):
    return np.random.default_rng(seed).standard_normal((rows, FEATURES), dtype=np.float32)


def labels(X):
    """A non-linear rule, with noise that depends on the block alone."""
    noise = np.random.default_rng(PARTITIONS).normal(size=len(X))
    bends = np.sin(2 * X[:, 0]) + 0.5 * X[:, 1] * X[:, 2] + 0.5 * (X[:, 3] ** 2 - 1)
    return (X[:, :10].sum(axis=1) / 3 + bends + 0.7 * noise > 0).astype(np.int32)


@contextmanager
def connect(workers):
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def spread(client, rows, workers=None):
    """The workers take turns to make the partitions."""
    workers, size = list(client.nthreads())[:workers], rows // PARTITIONS
    X = [
        client.submit(features, k, size, workers=[workers[k % len(workers)]], pure=False)
        for k in range(PARTITIONS)
    ]
    y = client.map(labels, X)
    wait(y)
    return client.persist(
        [
            da.concatenate([da.from_delayed(part, (size, FEATURES), np.float32) for part in X]),
            da.concatenate([da.from_delayed(part, (size,), np.int32) for part in y]),
        ]
    )


def timed(model, X, y):
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def own_model(depth, rounds, **others):
    if depth == 1:
        return DaskAdaBoostClassifier(n_estimators=rounds)
    # LightGBM's defaults.
    return DaskGradientBoostingClassifier(
        n_estimators=rounds, max_depth=depth, criterion="newton", min_samples_leaf=20, **others
    )


def time_lightgbm(X, y, small, depth, rounds, peer_rounds):
    """With fewer `peer_rounds`, only the time after the first round is scaled up."""
    import lightgbm

    def fit(count, *data):
        settings = {"n_estimators": count, "max_depth": depth, "num_leaves": 2**depth}
        return timed(lightgbm.DaskLGBMClassifier(**settings, verbose=-1), *data)

    fit(2, *small)
    if peer_rounds >= rounds:
        return fit(rounds, X, y)
    first, more = fit(1, X, y), fit(peer_rounds, X, y)
    return first + (more - first) * (rounds - 1) / (peer_rounds - 1)


def time_one_machine(rows, spread_model):
    blocks = [features(k, rows // PARTITIONS) for k in range(PARTITIONS)]
    X, y = np.concatenate(blocks), np.concatenate([labels(block) for block in blocks])
    del blocks
    model = spread_model.to_local().set_params(n_jobs=2)
    seconds = timed(model, X, y)
    same = all(
        np.array_equal(*(each.model_._trees[name] for each in (model, spread_model)))
        for name in ("feature", "threshold")
    )
    assert same, "The splits differ from those of one machine."
    return seconds


def compare(depth, rows, rounds, peer_rounds):
    with connect(2) as client:
        small = spread(client, 20_000)
        own_model(depth, 2).fit(*small)  # The workers import their modules.
        X, y = spread(client, rows)
        wait([X, y])
        model = own_model(depth, rounds)
        own = timed(model, X, y)
        local = time_one_machine(rows, model)
        peer = time_lightgbm(X, y, small, depth, rounds, peer_rounds)
    return own, local, peer


def take_counts():
    """This process's exchanges and bytes on Dask's connections, since the last call."""
    from distributed.comm import tcp

    from adaboost_cpp.dask._peers import Peers

    if not hasattr(Peers, "counts"):
        Peers.counts = Counter()
        to_frames, from_frames, all_reduce = tcp.to_frames, tcp.from_frames, Peers.all_reduce

        def size(frames):
            return sum(memoryview(frame).nbytes for frame in frames)

        async def send(*arguments, **options):
            frames = await to_frames(*arguments, **options)
            Peers.counts["sent"] += size(frames)
            return frames

        async def receive(frames, *arguments, **options):
            Peers.counts["received"] += size(frames)
            return await from_frames(frames, *arguments, **options)

        def exchange(peers, message):
            Peers.counts["exchanges"] += 1
            return all_reduce(peers, message)

        tcp.to_frames, tcp.from_frames, Peers.all_reduce = send, receive, exchange
    counts, Peers.counts = Peers.counts, Counter()
    return counts


def traffic(rows, rounds):
    """Per round after the first. The client's process also runs the scheduler."""

    def measure(client, model, data):
        client.run(take_counts)
        take_counts()
        seconds = timed(model, *data)
        own, workers = take_counts(), client.run(take_counts).values()
        exchanges, sent = (max(each[name] for each in workers) for name in ("exchanges", "sent"))
        return np.array([exchanges, sent / 1e3, (own["sent"] + own["received"]) / 1e3, seconds])

    found = {}
    with connect(8) as client:
        for workers in (2, 8):
            data = spread(client, rows, workers)
            own_model(6, 1).fit(*data)
            for name, depth, others in (
                ("Stumps", 1, {}),
                ("Depth 6", 6, {}),
                ("31 leaves", None, {"max_leaf_nodes": 31}),
            ):
                first, more = (
                    measure(client, own_model(depth, count, **others), data)
                    for count in (1, rounds)
                )
                found[name, workers] = (more - first) / (rounds - 1)
                if (depth, workers) == (6, 8):
                    _, sent, through, _ = first
    header(
        "Per round",
        "Exchanges",
        "Time, 2 workers",
        "From a worker, of 2",
        "Of 8",
        "To and from the client, 2 workers",
        "8 workers",
    )
    for name in dict.fromkeys(name for name, _ in found):
        two, eight = found[name, 2], found[name, 8]
        sizes = (f"{each[k]:,.0f} kB" for k in (1, 2) for each in (two, eight))
        row(name, f"{two[0]:.1f}", show(two[3]), *sizes)
    print(
        "\nUp to the end of the first round of depth 6, each of 8 workers sends"
        f" {sent / 1e3:.0f} MB, and {through / 1e3:.1f} MB pass the client."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--peer-rounds", type=int, default=21, help="for deep trees")
    parser.add_argument("parts", nargs="*", default=["deep", "stumps", "traffic"])
    given = parser.parse_args()
    fits = {"deep": ("Depth 6", 6, given.peer_rounds), "stumps": ("Stumps", 1, given.rounds)}
    # LightGBM prints as it connects, so the table waits for all its lines.
    found = {
        title: compare(depth, given.rows, given.rounds, peer_rounds)
        for part, (title, depth, peer_rounds) in fits.items()
        if part in given.parts
    }
    if found:
        header(
            f"{given.rounds} trees",
            "On Dask",
            "On one machine, two threads",
            "LightGBM on the same cluster",
        )
    for title, times in found.items():
        row(title, *map(show, times))
    if "traffic" in given.parts:
        traffic(min(given.rows, 200_000), min(given.rounds, 21))


if __name__ == "__main__":
    main()
