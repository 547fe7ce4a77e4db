"""The partitions on a cluster, and ways to wait that end when the cluster fails."""

import asyncio
import functools
import operator
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

import dask
import distributed
from dask.utils import parse_timedelta

from adaboost_cpp._support.warnings import warn_caller
from adaboost_cpp.dask._partitions import Partition

POLL_SECONDS = 0.25


class StallMonitor:
    """Tells the caller why a fit stands still. Dask gives up a frozen worker only after minutes,
    if at all, and never one that it has paused."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._last_look = time.monotonic()
        self._earlier: dict[str, Any] = {}
        self._said: set[str] = set()

    def warn_of_stalls(self) -> None:
        if time.monotonic() - self._last_look < _timeout():
            return
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        for address in workers.keys() & self._earlier.keys():
            now, then = workers[address], self._earlier[address]
            if now["last_seen"] == then["last_seen"]:
                cause = "does not answer. Stop it, or wait for distributed.scheduler.worker-ttl"
            elif now["status"] == then["status"] == "paused":
                cause = "is paused for lack of memory. Free some, or replace the worker"
            else:
                continue
            message = f"The worker {address} {cause}: the fit then goes on. Ctrl-C ends it."
            if message not in self._said:
                self._said.add(message)
                warn_caller(message)
        self._earlier, self._last_look = workers, time.monotonic()


class Cluster:
    """Keeps the partitions computed until it is closed."""

    def __init__(self, client: Any, parts: list[Partition]) -> None:
        self.client = client
        self.monitor = StallMonitor(client)
        self._submitted: WeakSet[Any] = WeakSet()
        self._activity: Any = None
        blocks = [block for part in parts for block in part.blocks.values()]
        self._data = distributed.futures_of(client.persist(blocks, optimize_graph=False))
        futures = {future.key: future for future in self._data}
        self.partitions = [
            part._replace(**{name: futures[block.key] for name, block in part.blocks.items()})
            for part in parts
        ]

    def close(self) -> None:
        """Release the futures, which a traceback kept by a notebook would otherwise keep alive."""
        for future in [*self._submitted, *self._data]:
            future.release()
        # Wait until the client's event loop has sent every release. A graph submitted halfway
        # could pair this fit's y with a recomputed X.
        if self.client.status == "running":
            self.client.sync(asyncio.sleep, 0)

    def show_activity(self) -> None:
        """A scheduler counts only tasks as activity, and may shut down while the actors work."""
        self._activity = self.submit(int)

    @contextmanager
    def explaining_a_lost_scheduler(self) -> Iterator[None]:
        """Without its scheduler, Dask fails in many ways, and all data seems to be gone."""
        try:
            yield
        except Exception as error:
            if not self._scheduler_is_gone():
                raise
            raise RuntimeError(
                "The client lost its scheduler during the fit. If nobody closed the cluster, the "
                "scheduler's log says why it ended."
            ) from error

    def _scheduler_is_gone(self) -> bool:
        if self.client.status != "running":
            return True
        try:
            self.client.sync(self.client.scheduler.ncores, callback_timeout=_timeout())
        except OSError, RuntimeError, AttributeError:
            return True
        return bool(self.client.status != "running")

    def submit(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        future = self.client.submit(function, *arguments, pure=False, **options)
        self._submitted.add(future)
        return future

    def map(
        self, function: Callable[..., Any], parts: list[Partition], *arguments: Any
    ) -> list[Any]:
        return [self.submit(function, part, *arguments) for part in parts]

    def shuffle(
        self,
        parts: list[Partition],
        scatter: Callable[..., list[Any]],
        collect: Callable[..., Any],
        argument: Any,
    ) -> list[Any]:
        """Each worker scatters its partitions into one bucket per worker, and collects its own.

        The calls are ``scatter(partitions, count, argument)`` and ``collect(buckets, argument)``.
        Only what `collect` returns reaches the client.
        """
        groups = self.by_worker(parts)
        near = functools.partial(self.submit, allow_other_workers=True)
        scattered = [
            near(scatter, own, len(groups), argument, workers=[worker])
            for worker, own in groups.items()
        ]
        collected = [
            near(
                collect,
                [self.submit(operator.getitem, buckets, k) for buckets in scattered],
                argument,
                workers=[worker],
            )
            for k, worker in enumerate(groups)
        ]
        del scattered
        return self.gather(collected)

    def wait(self, futures: list[Any]) -> None:
        """Dask computes again what a lost worker held, if it can and has a worker to do it on."""
        timeout = _timeout()
        last_seen = time.monotonic()
        while not wait_briefly(futures):
            self._require_data()
            self.monitor.warn_of_stalls()
            if self.client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > timeout:
                raise RuntimeError(
                    f"The cluster has had no worker for {timeout:g} seconds. Add one and fit "
                    "again, or raise distributed.comm.timeouts.connect to wait longer."
                )
        self._require_data()
        for future in futures:
            if future.status in ("error", "cancelled"):
                future.result()

    def gather(self, futures: list[Any]) -> list[Any]:
        fetch = functools.partial(self.client.gather, futures, asynchronous=True)
        while True:
            self.wait(futures)
            # A result can still be lost between the two steps.
            with suppress(distributed.TimeoutError):
                return list(self.client.sync(fetch, callback_timeout=_timeout()))

    def _require_data(self) -> None:
        gone = [future.key for future in self._data if future.status == "cancelled"]
        if gone:
            raise RuntimeError(
                f"Part of the data, such as {gone[0]!r}, is gone, and Dask cannot compute it "
                "again: it was scattered to a worker that is lost, or was cancelled. Load it anew, "
                "best through tasks that read it from storage."
            )

    def by_worker(self, parts: list[Partition]) -> dict[str, list[Partition]]:
        """Each partition goes to a worker that holds its X: a running one, and the least busy."""
        while True:
            self.wait(self._data)
            holders = self.client.who_has([part.X for part in parts])
            if all(holders.get(part.X.key) for part in parts):
                break
            time.sleep(POLL_SECONDS)
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        running = {address for address, worker in workers.items() if worker["status"] == "running"}
        groups: dict[str, list[Partition]] = defaultdict(list)
        for part in parts:
            best = min(
                holders[part.X.key],
                key=lambda worker: (worker not in running, len(groups.get(worker, ()))),
            )
            groups[best].append(part)
        return dict(groups)

    def has_all(self, workers: Collection[str]) -> bool:
        return set(workers) <= set(self.client.nthreads())


def _timeout() -> float:
    return float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


def wait_briefly(futures: list[Any]) -> bool:
    """Whether all are done after a short wait. A lost future is not done."""
    try:
        distributed.wait(futures, timeout=POLL_SECONDS)
    except distributed.TimeoutError:
        return False
    except distributed.CancelledError:
        return True
    if any(future.status == "lost" for future in futures):
        time.sleep(POLL_SECONDS)
        return False
    return True


def current_client(client: Any) -> Any:
    if client is None:
        try:
            client = distributed.get_client()
        except ValueError:
            raise ValueError(
                "fit needs a Dask cluster. Create a distributed.Client first, or pass client=."
            ) from None
    if not isinstance(client, distributed.Client):
        raise TypeError(f"client must be a distributed.Client, but it is {client!r:.200}.")
    if client.asynchronous:
        raise ValueError("fit waits for its result, so client must not be asynchronous.")
    return client
