"""The out-of-fold, shrunken mean target of a categorical column, for rows that all differ."""

import math
import statistics
import struct
from collections import Counter, defaultdict
from itertools import permutations

FOLDS, SETTLED, WORD = 5, 200, 2**64


def scramble(bits):
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> shift) * factor % WORD
    return bits ^ bits >> 31


def fold_of(row, column, levels):
    """The one thing that has to follow the core bit for bit."""
    words = [struct.unpack("<Q", struct.pack("<d", value))[0] for value in row]
    words[column] = len(levels) - levels.index(row[column]) if row[column] in levels else 0
    cells = (
        scramble((word + k * 0x9E3779B97F4A7C15) % WORD) for k, word in enumerate(words, 1) if word
    )
    return scramble(sum(cells) % WORD) % FOLDS


def prior_weight(groups):
    """The variance within the levels over that between them. Each is a list of its folds."""
    squares, freedom, products, pairs = 1, 1, 0, 0
    for folds in groups:
        size = sum(map(len, folds))
        mean = sum(map(sum, folds)) / size
        squares += sum(len(fold) * (statistics.fmean(fold) - mean) ** 2 for fold in folds)
        freedom += len(folds) - 1
        products += sum(sum(a) * sum(b) for a, b in permutations(folds, 2)) / size
        pairs += sum(len(a) * len(b) for a, b in permutations(folds, 2)) / size
    return squares / freedom, products / pairs


def encode(X, column, targets):
    """Each row's value in training, and each level's for new rows. None is any other level."""
    levels = sorted(key for key, rows in Counter(row[column] for row in X).items() if rows > 1)
    mean, deviation = statistics.fmean(targets), statistics.pstdev(targets)
    places = [
        (row[column] if row[column] in levels else None, fold_of(row, column, levels)) for row in X
    ]
    cells = defaultdict(lambda: defaultdict(list))
    for (level, fold), target in zip(places, targets, strict=True):
        cells[level][fold].append((target - mean) / deviation)
    # A level that lies in one fold trains as any other value, but keeps its mean for new rows.
    lone = {key: cells.pop(key) for key in levels if len(cells[key]) == 1}
    for fold, own in (item for folds in lone.values() for item in folds.items()):
        cells[None][fold] += own
    within, between = prior_weight([list(folds.values()) for folds in cells.values()])

    def value(level, left_out):
        folds = (
            cells[level] if level not in lone else lone[level] if left_out is None else cells[None]
        )
        if sum(map(len, folds.values())) >= SETTLED * max(within, 1):
            left_out = None
        seen = [each for fold, own in folds.items() if fold != left_out for each in own]
        return round(math.fsum(seen) / (len(seen) + within / between) * 2**20) / 2**20

    return [value(*place) for place in places], {key: value(key, None) for key in [*levels, None]}
