"""The client's part in a fit: it starts the workers' loops, and restarts them if one is lost."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dask
import distributed

from adaboost_cpp._model import Model
from adaboost_cpp.dask._actor import Report, TrainingActor
from adaboost_cpp.dask._cluster import POLL_SECONDS, Cluster, wait_briefly
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._plan import Plan, Recipe
from adaboost_cpp.dask._planning import make_plan


class WorkerLost(Exception):
    pass


class WorkerGroup:
    """One actor on each worker that holds some of the training rows."""

    def __init__(
        self, cluster: Cluster, parts: list[Partition], plan: Plan, earlier: Model | None
    ) -> None:
        self._cluster = cluster
        groups = cluster.by_worker([part for part in parts if not part.validates])
        for worker, own in cluster.by_worker([part for part in parts if part.validates]).items():
            groups.get(worker, min(groups.values(), key=len)).extend(own)
        self._futures = {
            worker: cluster.submit(
                TrainingActor, own, plan, (rank, len(groups)), earlier, actor=True, workers=[worker]
            )
            for rank, (worker, own) in enumerate(groups.items())
        }
        self._actors: dict[str, Any] = {}

    def run(self, on_rounds: Callable[[int], None]) -> Model:
        self._wait_for_actors()
        self._ask_all("start", [(worker, future.key) for worker, future in self._futures.items()])
        while True:
            self._cluster.show_activity()
            reports: list[Report] = self._ask_all("report")
            for report in reports:
                if report.error is not None:
                    raise report.error
            for report in reports:
                if report.lost is not None:
                    raise WorkerLost(report.lost)
            on_rounds(min(report.rounds for report in reports))
            if all(report.ended for report in reports):
                model = self._stop(next(iter(self._actors)))
                assert model is not None
                return model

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

    def _ask_all(self, method: str, *arguments: Any) -> list[Any]:
        calls = {worker: self._call(worker, method, *arguments) for worker in self._actors}
        return [self._answer(call, list(calls)) for call in calls.values()]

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
                return call.result(timeout=2 * POLL_SECONDS)
            except distributed.TimeoutError:
                self._require(needed)
            except OSError as error:
                raise WorkerLost(error) from error

    def _require(self, workers: list[str]) -> None:
        self._cluster.show_activity()
        self._cluster.monitor.warn_of_stalls()
        statuses = {self._futures[worker].status for worker in workers}
        if not statuses <= {"pending", "finished"} or not self._cluster.has_all(workers):
            raise WorkerLost(", ".join(workers))


def _rounds_of(model: Model | None) -> int:
    return 0 if model is None else model.n_estimators


def boost(
    cluster: Cluster, recipe: Recipe, on_rounds: Callable[[int], None]
) -> tuple[Model, Plan, list[Partition]]:
    """Returns the model, and what it was fitted on."""
    plan, parts = make_plan(cluster, recipe)
    earlier, failures = None, 0
    while True:
        group = WorkerGroup(cluster, parts, plan, earlier)
        try:
            return group.run(on_rounds), plan, parts
        except WorkerLost as error:
            recovered = group.recover_model()
            failures += 1
            # Early stopping may have cut the new rounds off again.
            if _rounds_of(recovered) > _rounds_of(earlier):
                earlier, failures = recovered, 0
            if failures > dask.config.get("distributed.scheduler.allowed-failures"):
                raise RuntimeError(
                    f"A worker was lost {failures} times in a row without a round being gained. "
                    "If the workers' logs show that they ran out of memory, add more of them. "
                    "The workers must also be able to reach each other."
                ) from error
        finally:
            group.close()
        if make_plan(cluster, recipe)[0].fingerprint != plan.fingerprint:
            raise RuntimeError(
                "A worker was lost, and its partitions came out differently when Dask computed "
                "them again. Seed what is random in X and y, and leave their files alone meanwhile."
            )
