"""Fits during which the cluster loses workers."""

import os
import signal
import threading
import time

import dask
import dask.array as da
import numpy as np
import psutil
import pytest
from clusters import assert_same_model, connect, deal
from distributed import Status, wait

from adaboost_cpp import AdaBoostClassifier, GradientBoostingRegressor
from adaboost_cpp.dask import (
    DaskAdaBoostClassifier,
    DaskGradientBoostingRegressor,
    _actor,
    _cluster,
    _coordinator,
)

from support import messy, smooth


@pytest.fixture
def strike(monkeypatch):
    """Runs each action once the fit has so many rounds, and lists those that groups began with.

    The workers wait at that round until they are stopped, so that the action comes in time.
    """
    actor, group, starts = _coordinator.TrainingActor, _coordinator.WorkerGroup, []

    def arrange(actions):
        class Struck(group):
            def __init__(self, cluster, parts, plan, earlier):
                starts.append(earlier.n_estimators if earlier else 0)
                held = min(actions, default=None)

                class Held(actor):
                    def start(self, addresses):
                        loop, exchange = self._loop, self._loop.exchange

                        def wait_or_exchange(*message):
                            while loop.rounds == held and not loop.peers._stopped:
                                time.sleep(0.01)
                            return exchange(*message)

                        loop.exchange = wait_or_exchange
                        actor.start(self, addresses)

                monkeypatch.setattr(_coordinator, "TrainingActor", Held)
                super().__init__(cluster, parts, plan, earlier)

            def run(self, on_rounds):
                return super().run(lambda rounds: actions.pop(rounds, lambda: None)())

        monkeypatch.setattr(_coordinator, "WorkerGroup", Struck)
        return starts

    return arrange


def close_workers(client, count=1):
    for worker in [
        each for each in client.cluster.workers.values() if each.status.name == "running"
    ][:count]:
        client.sync(worker.close, executor_wait=False)


def pause(client, worker):
    worker.loop.add_callback(setattr, worker, "status", Status.paused)
    while client.cluster.scheduler.workers[worker.address].status != Status.paused:
        time.sleep(0.01)


def spread_evenly(client, *arrays):
    """Unlike scattered ones, these partitions can be computed again."""
    workers, results = sorted(client.nthreads()), []
    for array in arrays:
        parts = zip(np.array_split(array, len(workers)), workers, strict=True)
        futures = [
            (
                client.submit(
                    np.copy, part, workers=[worker], allow_other_workers=True, pure=False
                ),
                part,
            )
            for part, worker in parts
        ]
        results.append(
            da.concatenate(
                [da.from_delayed(future, part.shape, part.dtype) for future, part in futures]
            )
        )
    return results


def test_a_killed_process_does_not_change_the_model(strike):
    X, y, weights = messy(600, 3, missing=True)
    settings = {"n_estimators": 8, "algorithm": "real", "max_depth": 2, "categorical_features": [7]}
    with connect(2, processes=True) as client:
        victim = min(client.run(os.getpid).items())[1]
        starts = strike({4: psutil.Process(victim).kill})
        model = DaskAdaBoostClassifier(**settings).fit(*spread_evenly(client, X, y, weights))
    assert starts == [0, 4]
    assert_same_model(model, AdaBoostClassifier(splitter="hist", **settings).fit(X, y, weights), X)


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
def test_a_frozen_process_is_named_yields_to_ctrl_c_and_is_replaced(strike, monkeypatch):
    X, y = smooth(300)
    with connect(2, processes=True) as client:
        address, victim = min(client.run(os.getpid).items())
        warnings = []

        def freeze():
            os.kill(victim, signal.SIGSTOP)
            monkeypatch.setattr(_cluster, "_timeout", lambda: 0.6)

        def press_ctrl_c(message):
            if address in message:
                warnings.append(message)
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()

        monkeypatch.setattr(_cluster, "warn_caller", press_ctrl_c)
        strike({3: freeze})
        try:
            with pytest.raises(KeyboardInterrupt):
                DaskAdaBoostClassifier().fit(deal(client, X, [150]), deal(client, y, [150]))
            assert "does not answer" in warnings[0]
            monkeypatch.undo()
            os.kill(victim, signal.SIGCONT)

            def freeze_for_good():
                os.kill(victim, signal.SIGSTOP)
                # As the scheduler does when worker-ttl is over.
                client.sync(client.cluster.scheduler.remove_worker, address, stimulus_id="ttl")

            strike({3: freeze_for_good})
            model = DaskAdaBoostClassifier(n_estimators=8).fit(*spread_evenly(client, X, y))
        finally:
            os.kill(victim, signal.SIGKILL)
    assert_same_model(model, AdaBoostClassifier(n_estimators=8, splitter="hist").fit(X, y), X)


def test_a_paused_worker_is_passed_over_where_another_has_its_partitions():
    X, y = smooth(100)
    with connect(2) as client:
        data = client.persist([deal(client, each, [50]) for each in (X, y)])
        wait(data)
        pause(client, client.cluster.workers[0])
        model = DaskAdaBoostClassifier(n_estimators=2).fit(*data)
    assert_same_model(model, AdaBoostClassifier(n_estimators=2, splitter="hist").fit(X, y), X)


def test_a_paused_worker_is_named(monkeypatch):
    X, y = smooth(100)
    with connect(1) as client:
        data, warnings = client.persist([deal(client, each, [50]) for each in (X, y)]), []
        wait(data)
        worker = client.cluster.workers[0]

        def resume(message):
            if "is paused" in message:
                warnings.append(message)
                worker.loop.add_callback(setattr, worker, "status", Status.running)

        pause(client, worker)
        monkeypatch.setattr(_cluster, "warn_caller", resume)
        monkeypatch.setattr(_cluster, "_timeout", lambda: 0.6)
        model = DaskAdaBoostClassifier(n_estimators=2).fit(*data)
    assert len(warnings) == 1 and model.n_estimators_ == 2


@pytest.mark.parametrize("rounds", [(2, 5), (0, 7)])
def test_workers_may_leave_one_after_another(strike, rounds):
    X, y = smooth(300)
    with connect(3) as client:
        starts = strike(dict.fromkeys(rounds, lambda: close_workers(client)))
        model = DaskAdaBoostClassifier(n_estimators=8).fit(*spread_evenly(client, X, y))
    assert starts == [0, *rounds]
    assert_same_model(model, AdaBoostClassifier(n_estimators=8, splitter="hist").fit(X, y), X)


def test_gradient_boosting_that_holds_rows_out_survives_a_lost_worker(strike):
    X, y, weights = messy(400, 0, missing=True)
    settings = {"n_estimators": 6, "early_stopping": True, "random_state": 0}
    settings["categorical_features"] = [2, 7]
    with connect(3) as client:
        starts = strike({3: lambda: close_workers(client)})
        model = DaskGradientBoostingRegressor(**settings).fit(*spread_evenly(client, X, y, weights))
    assert starts == [0, 3]
    local = GradientBoostingRegressor(splitter="hist", **settings).fit(X, y, weights)
    assert_same_model(model, local, X)


def test_a_long_fit_does_not_count_as_idle(monkeypatch):
    def count_slowly(loop):
        time.sleep(0.5)
        loop.rounds += 1

    monkeypatch.setattr(_actor._Loop, "_count_round", count_slowly)
    with connect(2, idle_timeout="1s") as client:
        data = [deal(client, each, [50]) for each in smooth(100)]
        assert DaskAdaBoostClassifier(n_estimators=5).fit(*data).n_estimators_ == 5


def test_a_scheduler_that_ends_is_not_taken_for_lost_data(strike):
    # Closing the cluster tries to reach the scheduler.
    with dask.config.set({"distributed.comm.timeouts.connect": "2s"}), connect(2) as client:
        data = [deal(client, each, [50]) for each in smooth(100)]
        strike({2: lambda: client.loop.add_callback(client.cluster.scheduler.close)})
        with pytest.raises(RuntimeError, match="lost its scheduler"):
            DaskAdaBoostClassifier().fit(*data)


def test_scattered_data_that_is_lost_is_reported(strike):
    X, y = smooth(100)
    with connect(2) as client:
        strike({2: lambda: close_workers(client)})
        with pytest.raises(RuntimeError, match="is gone, and Dask cannot compute it again"):
            DaskAdaBoostClassifier().fit(deal(client, X, [50]), deal(client, y, [50]))


def test_data_that_comes_back_changed_is_reported(strike):
    def noise(block):
        return block + np.random.default_rng().random(block.shape)

    with connect(2) as client:
        X, y = spread_evenly(client, *smooth(100))
        strike({2: lambda: close_workers(client)})
        with pytest.raises(RuntimeError, match="came out differently"):
            DaskAdaBoostClassifier().fit(X.map_blocks(noise), y)


@pytest.mark.parametrize("changed", [1, 2], ids=["labels", "weights"])
def test_labels_or_weights_that_come_back_in_another_order_are_reported(strike, changed):
    with connect(2) as client:
        data = spread_evenly(client, *smooth(100), np.arange(100) % 2 + 1)
        data[changed] = data[changed].map_blocks(lambda b: np.random.default_rng().permutation(b))
        strike({0: lambda: close_workers(client)})
        with pytest.raises(RuntimeError, match="came out differently"):
            DaskAdaBoostClassifier().fit(*data)


def test_a_cluster_without_workers_is_reported(strike):
    with connect(2) as client:

        def end_all():
            close_workers(client, 2)
            dask.config.set({"distributed.comm.timeouts.connect": "1s"})

        strike({2: end_all})
        with (
            dask.config.set({"distributed.comm.timeouts.connect": "30s"}),
            pytest.raises(RuntimeError, match="has had no worker for 1 seconds"),
        ):
            DaskAdaBoostClassifier().fit(*spread_evenly(client, *smooth(100)))
