"""A worker's part in a fit: the core's own round loop, on that worker's rows.

The loop runs in a thread. Wherever it sums over rows it reports its part, and waits until the
client has brought it the total.
"""

import threading
import weakref
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from adaboost_cpp import _core
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._plan import Plan

Message = tuple[Array, Floats, Floats]
"""Integers to add up, floats to add up, and floats of which to keep the greatest."""


class Report(NamedTuple):
    """With neither a message nor an error, the loop has ended."""

    rounds: int
    message: Message | None = None
    error: Exception | None = None


class _Loop:
    def __init__(self) -> None:
        self.reports: SimpleQueue[Report] = SimpleQueue()
        self.totals: SimpleQueue[Message | None] = SimpleQueue()
        self.rounds = 0
        self.model: Model | None = None

    def run(
        self,
        parts: list[Partition],
        plan: Plan,
        threads: int,
        rank_and_size: tuple[int, int],
        earlier: Model | None,
    ) -> None:
        error = None
        try:
            shard = self._bin(parts, plan, threads, rank_and_size)
            start = None if earlier is None else earlier._core
            core = shard.train(plan.distinct_rows, start, self._count_round)
            # The schema gets no categories: pickling would drop unused ones and renumber the rest.
            self.model = Model(core, Schema(plan.schema.count), plan.classes)
        except _core.PeerLost:
            pass
        except Exception as raised:
            error = raised
        self.reports.put(Report(self.rounds, error=error))

    def _bin(
        self, parts: list[Partition], plan: Plan, threads: int, rank_and_size: tuple[int, int]
    ) -> _core.Shard:
        matrices, labels, weights = zip(*map(plan.encode, parts), strict=True)
        order = [part.number for part in parts]
        # The rounds read only the bins, so Dask is free to spill the partitions.
        parts.clear()
        options = plan.options()
        options.n_jobs = threads
        return _core.Shard(
            list(matrices),
            order,
            np.concatenate(labels),
            None if weights[0] is None else np.concatenate(weights),
            len(plan.classes),
            options,
            *rank_and_size,
            self._exchange,
        )

    def _exchange(self, counts: Array, sums: Floats, maxima: Floats) -> Message | None:
        self.reports.put(Report(self.rounds, (counts, sums, maxima)))
        return self.totals.get()

    def _count_round(self) -> None:
        self.rounds += 1


class TrainingActor:
    """Runs one worker's round loop. The client advances it from one all-reduce to the next."""

    def __init__(
        self,
        parts: list[Partition],
        plan: Plan,
        rank_and_size: tuple[int, int],
        earlier: Model | None,
    ) -> None:
        self._loop = _Loop()
        arguments = list(parts), plan, plan.threads(), rank_and_size, earlier
        self._thread = threading.Thread(
            target=self._loop.run, args=arguments, name="adaboost_cpp", daemon=True
        )
        self._thread.start()
        # Dask drops the actor if the client goes away, and the loop must then end too.
        weakref.finalize(self, self._loop.totals.put, None).atexit = False

    def advance(self, total: Message | None) -> Report:
        """Answer the last report, if there was one, and wait for the next."""
        if total is not None:
            self._loop.totals.put(total)
        return self._loop.reports.get()

    def stop(self) -> Model | None:
        """End the loop. Returns the model so far, or None if it gained no round."""
        self._loop.totals.put(None)
        self._thread.join()
        return self._loop.model
