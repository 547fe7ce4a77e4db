"""Fits on two one-thread Dask workers, beside one machine and other libraries' Dask interfaces.

usage: python benchmarks/cluster.py [--rows N] [--rounds N] [own small local lightgbm xgboost]
"""

import argparse
import logging
import time
import tracemalloc
from contextlib import contextmanager

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

from adaboost_cpp import AdaBoostClassifier
from adaboost_cpp.dask import DaskAdaBoostClassifier, _coordinator

FEATURES = 28
PARTITIONS = 8


def features(seed, rows):
    return np.random.default_rng(seed).standard_normal((rows, FEATURES), dtype=np.float32)


def labels(X):
    """A non-linear rule, with noise that depends on the block alone."""
    noise = np.random.default_rng(PARTITIONS).normal(size=len(X))
    bends = np.sin(2 * X[:, 0]) + 0.5 * X[:, 1] * X[:, 2] + 0.5 * (X[:, 3] ** 2 - 1)
    return (X[:, :10].sum(axis=1) / 3 + bends + 0.7 * noise > 0).astype(np.int32)


def spread(client, rows):
    """Each worker makes half of the partitions."""
    workers, size = list(client.nthreads()), rows // PARTITIONS
    X = [client.submit(features, k, size, workers=[workers[k % 2]]) for k in range(PARTITIONS)]
    y = client.map(labels, X)
    wait(y)
    return client.persist(
        [
            da.concatenate([da.from_delayed(part, (size, FEATURES), np.float32) for part in X]),
            da.concatenate([da.from_delayed(part, (size,), np.int32) for part in y]),
        ]
    )


def timed(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@contextmanager
def traffic():
    """Lists each exchange's round, bytes from one worker, and time."""
    all_reduce, log = _coordinator.all_reduce, []

    def record(reports):
        size = sum(array.nbytes for array in reports[0].message)
        log.append((reports[0].rounds, size, time.perf_counter()))
        return all_reduce(reports)

    _coordinator.all_reduce = record
    try:
        yield log
    finally:
        _coordinator.all_reduce = all_reduce


def fit_own(X, y, rounds, depth=1):
    model = DaskAdaBoostClassifier(n_estimators=rounds, max_depth=depth)
    with traffic() as log:
        seconds = timed(lambda: model.fit(X, y))
    later = np.array([entry for entry in log if entry[0] > 0])
    before = [size for number, size, _ in log if number == 0]
    print(
        f"{len(X):,} rows, depth {depth}: {seconds:.2f} s. Up to round 1: {len(before)} exchanges, "
        f"{sum(before) / 1e6:.1f} MB. Each later round: {len(later) / (rounds - 1):.1f} exchanges, "
        f"{later[:, 1].sum() / (rounds - 1) / 1e3:.0f} kB, "
        f"{np.ptp(later[:, 2]) / (rounds - 1) * 1e3:.1f} ms.",
        flush=True,
    )
    return seconds, model


def client_peak(X, y):
    """What Python and NumPy allocate in this process, which also runs the scheduler."""
    tracemalloc.start()
    DaskAdaBoostClassifier(n_estimators=3).fit(X, y)
    print(f"{len(X):,} rows: client's peak {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def fit_local(rows, rounds, spread_model):
    blocks = [features(k, rows // PARTITIONS) for k in range(PARTITIONS)]
    X, y = np.concatenate(blocks), np.concatenate([labels(block) for block in blocks])
    del blocks
    model = AdaBoostClassifier(n_estimators=rounds, splitter="hist", n_jobs=2)
    seconds = min(timed(lambda: model.fit(X, y)) for _ in range(2))
    if spread_model is not None:
        same = all(
            np.array_equal(*(each.model_._trees[name] for each in (model, spread_model)))
            for name in ("feature", "threshold")
        )
        gap = np.abs(model.estimator_errors_ - spread_model.estimator_errors_).max()
        print(f"Same splits as one machine: {same}. Errors differ by at most {gap:.1g}.")
    return seconds


def peer(name, rounds):
    if name == "lightgbm":
        import lightgbm

        return lightgbm.DaskLGBMClassifier(
            n_estimators=rounds, max_depth=1, num_leaves=2, verbose=-1
        )
    import xgboost.dask

    return xgboost.dask.DaskXGBClassifier(n_estimators=rounds, max_depth=1)


def compare(client, rows, rounds, parts):
    small = spread(client, 100_000)
    DaskAdaBoostClassifier(n_estimators=2).fit(*small)  # The workers import their modules.
    X, y = spread(client, rows)
    wait([X, y])
    times, model = {}, None
    if "own" in parts:
        times["own"], model = min((fit_own(X, y, rounds) for _ in range(2)), key=lambda run: run[0])
    if "small" in parts:
        fit_own(*small, rounds)
        fit_own(*small, 10, depth=4)
        client_peak(*small)
        client_peak(X, y)
    if "local" in parts:
        times["local"] = fit_local(rows, rounds, model)
    for name in sorted({"lightgbm", "xgboost"} & set(parts)):
        peer(name, 2).fit(*small)
        times[name] = timed(lambda name=name: peer(name, rounds).fit(X, y))
    for name, seconds in times.items():
        ratio = f", {seconds / times['own']:.2f} times own" if "own" in times else ""
        print(f"{name}: {seconds:.2f} s{ratio}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument(
        "parts", nargs="*", default=["own", "small", "local", "lightgbm", "xgboost"]
    )
    arguments = parser.parse_args()
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        compare(client, arguments.rows, arguments.rounds, arguments.parts)


if __name__ == "__main__":
    main()
