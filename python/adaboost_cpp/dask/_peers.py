"""The all-reduce among a fit's workers. Nothing of it passes through the client.

Workers pair up by the bits of their ranks, and swap and add their parts. A long array is halved at
each step and put together again on the way back (Thakur, Rabenseifner and Gropp 2005). So a worker
sends about twice its own part, however many workers there are.
"""

import threading
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from adaboost_cpp._core import PeerLost
from adaboost_cpp._support.types import Array, Floats

# For fewer integers than this, one more message costs more than the bytes that halving saves.
_LONG = 1 << 13

Tag = tuple[int, int]
"""A message's sender, and how many that one has sent to the same receiver before."""


class Message(NamedTuple):
    """Integers to add up, floats to add up, and floats of which to keep the greatest."""

    counts: Array
    sums: Floats
    maxima: Floats

    def absorb(self, words: Array) -> None:
        """Combine this in place with another worker's message."""
        other = self._read(words)
        np.add(self.counts, other.counts, out=self.counts)
        # Values that are sampled to find the bin edges travel as sums, and may be infinite.
        with np.errstate(invalid="ignore", over="ignore"):
            np.add(self.sums, other.sums, out=self.sums)
        # Adding zero hides which of the two zeros was kept.
        np.add(np.maximum(self.maxima, other.maxima), 0.0, out=self.maxima)

    def assign(self, words: Array) -> None:
        for own, other in zip(self, self._read(words), strict=True):
            own[:] = other

    def _read(self, words: Array) -> Message:
        counts, sums, maxima = np.split(words, np.cumsum([len(self.counts), len(self.sums)]))
        return Message(counts, sums.view(float), maxima.view(float))


class Peers:
    """`post(rank, tag, words)` must see to it that the peer of that rank gets a `deliver`."""

    def __init__(self, rank: int, size: int, post: Callable[[int, Tag, Array], object]) -> None:
        self.rank, self.size, self._post = rank, size, post
        self._paired = 1 << size.bit_length() - 1
        self._sent: Counter[int] = Counter()
        self._received: Counter[int] = Counter()
        self._inbox: dict[Tag, Array] = {}
        self._changed = threading.Condition()
        self._stopped = False

    def deliver(self, tag: Tag, words: Array) -> None:
        with self._changed:
            self._inbox[tag] = words
            self._changed.notify()

    def stop(self) -> None:
        """From now on `all_reduce` raises PeerLost, even if it is already waiting."""
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def all_reduce(self, own: Message) -> None:
        """Overwrites the message with the total, of which every worker gets the same bits."""
        if self._stopped:
            raise PeerLost
        # Workers beyond the largest power of two hand their parts to one below it.
        twin = self.rank ^ self._paired
        if twin < self.rank:
            self._send(twin, *own)
            own.assign(self._receive(twin))
        elif twin < self.size:
            own.absorb(self._receive(twin))
            self._reduce(own, 1)
            self._send(twin, *own)
        else:
            self._reduce(own, 1)

    def _reduce(self, own: Message, bit: int) -> None:
        if bit == self._paired:
            return
        partner, kept, given = self.rank ^ bit, own.counts, own.counts
        if halves := len(own.counts) >= _LONG and 2 * bit < self._paired:
            kept, given = np.array_split(own.counts, 2)[:: 1 if self.rank < partner else -1]
        self._send(partner, given, own.sums, own.maxima)
        part = own._replace(counts=kept)
        part.absorb(self._receive(partner))
        self._reduce(part, 2 * bit)
        if halves:
            self._send(partner, kept)
            given[:] = self._receive(partner)

    def _send(self, peer: int, *arrays: Array) -> None:
        """The words are a copy, since the arrays change while they are on their way."""
        words = np.concatenate([array.view(np.int64) for array in arrays])
        self._post(peer, (self.rank, self._sent[peer]), words)
        self._sent[peer] += 1

    def _receive(self, peer: int) -> Array:
        tag = peer, self._received[peer]
        self._received[peer] += 1
        with self._changed:
            self._changed.wait_for(lambda: tag in self._inbox or self._stopped)
            if tag not in self._inbox:
                raise PeerLost
            return self._inbox.pop(tag)
