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

    def words(self) -> Array:
        return np.concatenate([part.view(np.int64) for part in self])

    def read(self, words: Array) -> "Message":
        """The message of another worker, which has as many floats as this one."""
        second = len(words) - len(self.maxima)
        first = second - len(self.sums)
        return Message(words[:first], words[first:second].view(float), words[second:].view(float))

    def plus(self, other: "Message") -> "Message":
        # Values that are sampled to find the bin edges travel as sums, and may be infinite.
        with np.errstate(invalid="ignore", over="ignore"):
            sums = self.sums + other.sums
        return Message(self.counts + other.counts, sums, np.maximum(self.maxima, other.maxima))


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

    def all_reduce(self, own: Message) -> Message:
        """Every worker gets the same bits."""
        if self._stopped:
            raise PeerLost
        # Workers beyond the largest power of two hand their parts to one below it.
        twin = self.rank ^ self._paired
        if twin < self.rank:
            self._send(twin, own.words())
            return own.read(self._receive(twin))
        if twin >= self.size:
            return self._reduce(own, 1)
        total = self._reduce(own.plus(own.read(self._receive(twin))), 1)
        self._send(twin, total.words())
        return total

    def _reduce(self, own: Message, bit: int) -> Message:
        if bit == self._paired:
            return own
        partner = self.rank ^ bit
        order = slice(None, None, 1 if self.rank < partner else -1)
        halves = len(own.counts) >= _LONG and 2 * bit < self._paired
        kept, given = np.array_split(own.counts, 2)[order] if halves else (own.counts, own.counts)
        self._send(partner, own._replace(counts=given).words())
        pair = own._replace(counts=kept), own.read(self._receive(partner))
        total = self._reduce(Message.plus(*pair[order]), 2 * bit)
        if not halves:
            return total
        self._send(partner, total.counts)
        return total._replace(counts=np.concatenate([total.counts, self._receive(partner)][order]))

    def _send(self, peer: int, words: Array) -> None:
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
