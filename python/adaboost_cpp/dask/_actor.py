"""A worker's part in a fit: the core's own round loop, on that worker's rows.

The loop runs in a thread. Wherever it sums over rows, it adds up its part with those of the other
workers' actors, over Dask's own connections.
"""

import asyncio
import threading
import weakref
from typing import Any, NamedTuple

import distributed
import numpy as np
from distributed.protocol import to_serialize

from adaboost_cpp import _core
from adaboost_cpp._fit.rows import Rows
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats
from adaboost_cpp.dask._cluster import POLL_SECONDS
from adaboost_cpp.dask._partitions import Partition
from adaboost_cpp.dask._peers import Message, Peers, Tag
from adaboost_cpp.dask._plan import EncodedPartition, Plan

Address = tuple[str, Any]
"""An actor's worker and its key."""


class Report(NamedTuple):
    rounds: int
    ended: bool
    error: Exception | None
    lost: str | None
    """Why the loop was cut short, if it was."""


class _Loop:
    def __init__(self, rank: int, size: int) -> None:
        self._worker = distributed.get_worker()
        self.peers = Peers(rank, size, self._post)
        self.addresses: list[Address] = []
        self.rounds = 0
        self.model: Model | None = None
        self.error: Exception | None = None
        self.lost: str | None = None

    def run(self, parts: list[Partition], plan: Plan, threads: int, earlier: Model | None) -> None:
        # A worker that closes keeps its actors, and its process may live on.
        closed = asyncio.run_coroutine_threadsafe(
            self._worker.finished(), self._worker.loop.asyncio_loop
        )
        closed.add_done_callback(lambda _: self.peers.stop())
        try:
            validation = _validation_data(parts, plan)
            shard = self._bin(parts, plan, threads)
            start = None if earlier is None else earlier._core
            core = shard.train(plan.distinct_rows, validation, start, self._count_round)
            # The schema gets no categories: pickling would drop unused ones and renumber the rest.
            self.model = Model(core, Schema(plan.schema.count), plan.classes)
        except _core.PeerLost:
            pass
        except Exception as error:
            self.error = error
        closed.cancel()

    def exchange(self, counts: Array, sums: Floats, maxima: Floats) -> bool:
        try:
            self.peers.all_reduce(Message(counts, sums, maxima))
        except _core.PeerLost:
            self.lost = self.lost or f"{self._worker.address} was stopped"
            return False
        return True

    def _bin(self, parts: list[Partition], plan: Plan, threads: int) -> _core.Shard:
        order = [part.number for part in parts if not part.validates]
        encoded = [plan.encode(part) for part in parts if not part.validates]
        # The rounds read only the bins, so Dask is free to spill the partitions.
        parts.clear()
        options, rows = plan.options(), _joined_rows(encoded)
        options.n_jobs = threads
        return _core.Shard(
            [each.matrix for each in encoded],
            order,
            rows.data(len(rows.y)),
            0 if plan.classes is None else len(plan.classes),
            options,
            self.peers.rank,
            self.peers.size,
            self.exchange,
        )

    def _count_round(self) -> None:
        self.rounds += 1

    def _post(self, rank: int, tag: Tag, words: Array) -> None:
        self._worker.loop.add_callback(self._send, *self.addresses[rank], tag, words)

    async def _send(self, address: str, key: Any, tag: Tag, words: Array) -> None:
        try:
            await self._worker.rpc(address).actor_execute(
                actor=key, function="deliver", args=[*tag, to_serialize(words)]
            )
        except Exception as error:
            self.lost = f"{self._worker.address} could not reach {address}: {error!r:.300}"
            self.peers.stop()


def _joined_rows(encoded: list[EncodedPartition]) -> Rows:
    _, y, weights = zip(*encoded, strict=True)
    return Rows(np.concatenate(y), None if weights[0] is None else np.concatenate(weights))


def _validation_data(parts: list[Partition], plan: Plan) -> _core.Data | None:
    """A worker that has none of the validation rows still takes part in their sums."""
    if not plan.validates:
        return None
    encoded = [plan.encode(part) for part in parts if part.validates]
    if not encoded:
        nothing = np.empty(0, float if plan.classes is None else np.int32)
        encoded = [EncodedPartition(np.empty((0, plan.schema.count)), nothing, np.empty(0))]
    # Each round reads only a few columns of these rows.
    matrix = np.asfortranarray(np.concatenate([each.matrix for each in encoded]))
    return _joined_rows(encoded).data(matrix)


class TrainingActor:
    """Runs one worker's round loop. The client only starts it, watches it and stops it."""

    def __init__(
        self,
        parts: list[Partition],
        plan: Plan,
        rank_and_size: tuple[int, int],
        earlier: Model | None,
    ) -> None:
        self._loop = _Loop(*rank_and_size)
        arguments = list(parts), plan, plan.threads(), earlier
        self._thread = threading.Thread(
            target=self._loop.run, args=arguments, name="adaboost_cpp", daemon=True
        )
        # Dask drops the actor if the client goes away, and the loop must then end too.
        weakref.finalize(self, self._loop.peers.stop).atexit = False

    def start(self, addresses: list[Address]) -> None:
        """`addresses` are by rank."""
        self._loop.addresses = addresses
        self._thread.start()

    async def deliver(self, sender: int, number: int, words: Array) -> None:
        """As a coroutine, this need not wait for the one thread on which Dask runs all actors."""
        self._loop.peers.deliver((sender, number), words)

    def report(self) -> Report:
        """Waits a moment for the loop to end."""
        self._thread.join(POLL_SECONDS)
        ended, loop = not self._thread.is_alive(), self._loop
        return Report(loop.rounds, ended, loop.error, loop.lost)

    def stop(self) -> Model | None:
        """End the loop. Returns the model so far, or None if it gained no round."""
        self._loop.peers.stop()
        if self._thread.is_alive():
            self._thread.join()
        return self._loop.model
