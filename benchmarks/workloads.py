"""Generated tables, and the real ones in a folder of data files."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse


def _labels(score: np.ndarray, classes: int, positives: float) -> np.ndarray:
    if classes == 0:
        return score
    cuts = [1 - positives] if classes == 2 else np.arange(1, classes) / classes
    return np.digitize(score, np.quantile(score, cuts))


def _score(Z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A noisy, non-linear rule of the first ten columns."""
    used = min(10, Z.shape[1])
    linear = Z[:, :used] @ rng.normal(size=used).astype(np.float32) / np.sqrt(used)
    bends = np.sin(2 * Z[:, 0]) + 0.5 * Z[:, 1] * Z[:, 2] + 0.5 * (Z[:, 3] ** 2 - 1)
    return linear + bends + 0.7 * rng.normal(size=len(Z))


def normal(rows: int, features: int, seed: int = 0, classes: int = 2, positives: float = 0.5):
    """Normal float32 features. With no classes, the rule's value is the target."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, features), dtype=np.float32)
    return X, _labels(_score(X, rng), classes, positives)


def skewed(rows: int, features: int, seed: int = 0, classes: int = 2, positives: float = 0.15):
    """Log-normal, small-integer, flag and mostly-zero columns in turn, and uneven classes."""
    X, y = normal(rows, features, seed, classes, positives)
    X[:, 0::4] = np.exp(1.5 * X[:, 0::4])
    X[:, 1::4] = np.floor(np.exp(1 + 0.8 * X[:, 1::4]))
    X[:, 2::4] = X[:, 2::4] > 0.8
    X[:, 3::4] = np.maximum(X[:, 3::4] - 0.5, 0) ** 2 * 1000
    return X, y


def scattered(rows: int, features: int, seed: int = 0, classes: int = 2, density: float = 0.004):
    """A CSR matrix with uniform values in random places, and a linear rule."""
    rng = np.random.default_rng(seed)
    X = sparse.random(rows, features, density, "csr", np.float32, rng)
    if classes > 2:
        return X, (X @ rng.normal(size=(features, classes))).argmax(axis=1)
    return X, _labels(X @ rng.normal(size=features), classes, 0.5)


def words(rows: int, features: int, seed: int = 0, classes: int = 2):
    """Counts of 100 words a row by Zipf's law, of which 8 are among the class's 40 favourites."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    frequencies = 1 / np.arange(10, features + 10)
    drawn = rng.choice(features, size=(rows, 100), p=frequencies / frequencies.sum())
    favourites = rng.integers(features // 5, size=(classes, 40))
    drawn[:, :8] = favourites[y[:, None], rng.integers(40, size=(rows, 8))]
    places = (np.arange(rows).repeat(100), drawn.ravel())
    return sparse.csr_matrix((np.ones(drawn.size, np.float32), places), (rows, features)), y


def coded(rows: int, features: int, seed: int = 0, classes: int = 2):
    """Normal features, but the first five are cut into 41 categories with shuffled codes."""
    X, y = normal(rows, features, seed, classes)
    codes = np.random.default_rng(seed).permutation(41)
    X[:, :5] = codes[np.clip(np.round(X[:, :5] * 6) + 20, 0, 40).astype(int)]
    return X, y


def real(folder: Path, name: str):
    """A CSV file with its label last. Text becomes codes and gaps -1, for all peers to read."""
    frame = pd.read_csv(folder / name)
    codes = {c: frame[c].factorize()[0] for c in frame.select_dtypes(exclude="number")}
    table = frame.assign(**codes).fillna(-1).to_numpy(np.float32)
    table = table[np.random.default_rng(0).permutation(len(table))]
    return np.ascontiguousarray(table[:, :-1]), np.unique(table[:, -1], return_inverse=True)[1]
