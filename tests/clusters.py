"""Small Dask clusters on this machine, and tables cut up for them."""

import logging
from contextlib import contextmanager
from itertools import pairwise

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

from adaboost_cpp.dask import DaskAdaBoostClassifier

from support import arrays_of, assert_equivalent


@contextmanager
def connect(workers, processes=False, threads=1, idle_timeout=None, **options):
    settings = {
        "distributed.scheduler.idle-timeout": idle_timeout,
        "distributed.worker.profile.enabled": False,
        # Partitions then stay with the worker that a test takes away.
        "distributed.scheduler.work-stealing": False,
        "distributed.admin.system-monitor.gil.enabled": False,
    }
    with (
        dask.config.set(settings),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            processes=processes,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, **options) as client,
    ):
        yield client


def deal(client, table, cuts):
    """Partitions that end at `cuts`, scattered to the workers in turn."""
    rows = table if isinstance(table, np.ndarray) else table.iloc
    return scatter_parts(client, [rows[a:b] for a, b in pairwise([0, *cuts, len(table)])])


def scatter_parts(client, parts):
    """Each partition keeps its own type, whatever the first one has."""
    workers = sorted(client.nthreads())
    futures = [
        client.scatter([part], workers=[workers[k % len(workers)]], hash=False)[0]
        for k, part in enumerate(parts)
    ]
    if isinstance(parts[0], np.ndarray):
        return da.concatenate(
            [
                da.from_delayed(future, (np.nan, *part.shape[1:]), meta=parts[0][:0])
                for future, part in zip(futures, parts, strict=True)
            ],
            allow_unknown_chunksizes=True,
        )
    import dask.dataframe as dd

    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed(futures, meta=parts[0].iloc[:0], verify_meta=False)


def assert_same_model(spread, local, X):
    assert_equivalent(spread, local, X)
    assert spread.stop_reason_ == local.stop_reason_
    np.testing.assert_array_equal(spread.model_.classes, local.model_.classes)
    assert spread.model_._schema == local.model_._schema
    for name, array in arrays_of(local).items():
        np.testing.assert_allclose(
            arrays_of(spread)[name], array, rtol=1e-9, atol=1e-12, err_msg=name
        )


def assert_as_one_machine(
    client, X, y, weights=None, *, cuts, kind=DaskAdaBoostClassifier, validation=None, **parameters
):
    """`validation` is X_val, y_val, their weights and their cuts."""
    parts = [None if each is None else deal(client, each, cuts) for each in (X, y, weights)]
    rows = dict(zip(("X_val", "y_val", "sample_weight_val"), validation or (), strict=False))
    held = {name: deal(client, each, validation[3]) for name, each in rows.items()}
    spread, local = kind(**parameters), kind._local(splitter="hist", **parameters)
    try:
        local.fit(X, y, weights, **rows)
    except ValueError as error:
        assert "worse than random" in str(error)
        with pytest.raises(ValueError, match="worse than random"):
            spread.fit(*parts, client=client)
        return None
    assert_same_model(spread.fit(*parts, **held, client=client), local, X)
    return spread
