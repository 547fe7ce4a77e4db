"""The client's part in a fit: it all-reduces the workers' sums, and restarts if one is lost."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dask
import distributed
import numpy as np

from adaboost_cpp._model import Model
from adaboost_cpp.dask._actor import Message, Report, TrainingActor
from adaboost_cpp.dask._cluster import POLL_SECONDS, Cluster, wait_briefly
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._plan import Plan, make_plan


class WorkerLost(Exception):
    pass


def all_reduce(reports: list[Report]) -> Message:
    counts, sums, maxima = zip(*(report.message for report in reports), strict=True)
    # Values that are sampled to find the bin edges travel as sums, and may be infinite.
    with np.errstate(invalid="ignore", over="ignore"):
        return (
            functools.reduce(np.add, counts),
            functools.reduce(np.add, sums),
            functools.reduce(np.maximum, maxima),
        )


class WorkerGroup:
    """One actor on each worker that holds some of the partitions."""

    def __init__(
        self, cluster: Cluster, parts: list[Partition], plan: Plan, earlier: Model | None
    ) -> None:
        self._cluster = cluster
        groups = cluster.by_worker(parts)
        self._futures = {
            worker: cluster.submit(
                TrainingActor, own, plan, (rank, len(groups)), earlier, actor=True, workers=[worker]
            )
            for rank, (worker, own) in enumerate(groups.items())
        }
        self._actors: dict[str, Any] = {}

    def run(self, on_rounds: Callable[[int], None]) -> Model:
        self._wait_for_actors()
        total = None
        while True:
            calls = {worker: self._call(worker, "advance", total) for worker in self._actors}
            reports: list[Report] = [self._answer(call, list(calls)) for call in calls.values()]
            for report in reports:
                if report.error is not None:
                    raise report.error
            on_rounds(reports[0].rounds)
            if reports[0].message is None:
                model = self._stop(next(iter(calls)))
                assert model is not None
                return model
            total = all_reduce(reports)

    def recover_model(self) -> Model | None:
        """Every actor holds all the trees, so any survivor can supply the rounds so far."""
        for worker in self._actors:
            with suppress(WorkerLost):
                self._require([worker])
                return self._stop(worker)
        return None

    def close(self) -> None:
        self._actors.clear()
        if self._cluster.client.status == "running":
            self._cluster.client.cancel(list(self._futures.values()))

    def _wait_for_actors(self) -> None:
        while not wait_briefly(list(self._futures.values())):
            self._require(list(self._futures))
        for worker, future in self._futures.items():
            try:
                self._actors[worker] = future.result(timeout=60 * POLL_SECONDS)
            except (
                distributed.CancelledError,
                distributed.KilledWorker,
                distributed.TimeoutError,
            ) as error:
                raise WorkerLost(worker) from error

    def _stop(self, worker: str) -> Model | None:
        model: Model | None = self._answer(self._call(worker, "stop"), [worker])
        return model

    def _call(self, worker: str, method: str, *arguments: Any) -> Any:
        try:
            return getattr(self._actors[worker], method)(*arguments)
        except RuntimeError as error:
            raise WorkerLost(worker) from error

    def _answer(self, call: Any, needed: list[str]) -> Any:
        """An actor reports its own errors, so any that is raised here is the cluster's."""
        while True:
            try:
                return call.result(timeout=POLL_SECONDS)
            except distributed.TimeoutError:
                self._require(needed)
            except OSError as error:
                raise WorkerLost(error) from error

    def _require(self, workers: list[str]) -> None:
        self._cluster.monitor.warn_of_stalls()
        statuses = {self._futures[worker].status for worker in workers}
        if not statuses <= {"pending", "finished"} or not self._cluster.has_all(workers):
            raise WorkerLost(", ".join(workers))


def boost(
    cluster: Cluster, given: dict[str, Any], on_rounds: Callable[[int], None]
) -> tuple[Model, Plan, list[Partition]]:
    """Returns the model, and what it was fitted on."""
    plan, parts = make_plan(cluster, given)
    earlier, failures = None, 0
    while True:
        group = WorkerGroup(cluster, parts, plan, earlier)
        try:
            return group.run(on_rounds), plan, parts
        except WorkerLost as error:
            recovered = group.recover_model()
            earlier, failures = (earlier, failures + 1) if recovered is None else (recovered, 0)
            if failures > dask.config.get("distributed.scheduler.allowed-failures"):
                raise RuntimeError(
                    f"A worker was lost {failures} times in a row without a round being gained. "
                    "If the workers' logs show that they ran out of memory, add more of them."
                ) from error
        finally:
            group.close()
        if make_plan(cluster, given)[0].fingerprint != plan.fingerprint:
            raise RuntimeError(
                "A worker was lost, and its partitions came out differently when Dask computed "
                "them again. Seed what is random in X and y, and leave their files alone meanwhile."
            )
