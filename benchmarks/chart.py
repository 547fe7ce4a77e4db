"""Draws docs/images/speed.png from the first two tables of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

DOCS = Path(__file__).parents[1] / "docs"
STUMPS = {
    "exact vs scikit-learn": ("over scikit-learn", "#1f77b4"),
    "exact vs GBDT": ("over the fastest library", "#ff7f0e"),
    "hist vs GBDT": ("the same, on bins", "#ffbb78"),
}
DEEP = {"gentle": ("Gentle AdaBoost", "#2ca02c"), "log loss": ("gradient boosting", "#98df8a")}


def tables() -> list[list[dict[str, str]]]:
    found = []
    for text in (DOCS / "performance.md").read_text().split("\n\n"):
        if text.startswith("|"):
            titles, _, *rows = (
                [c.strip() for c in s.strip("|").split("|")] for s in text.splitlines()
            )
            found.append([dict(zip(["data", *titles[1:]], row, strict=True)) for row in rows])
    return found


def draw(axes, title: str, rows: list[dict[str, str]], bars: dict[str, tuple[str, str]]) -> None:
    width = 0.84 / len(bars)
    for k, (column, (label, colour)) in enumerate(bars.items()):
        ratios = [float(row[column].rstrip("x").replace(",", "")) for row in rows]
        places = np.arange(len(rows)) + width * (k - (len(bars) - 1) / 2)
        drawn = axes.bar(places, ratios, 0.96 * width, label=label, color=colour)
        axes.bar_label(drawn, [row[column] for row in rows], fontsize=8)
    names = [row["data"].removeprefix("normal ").replace(" x ", "\nx ") for row in rows]
    axes.set_xticks(range(len(rows)), names)
    axes.set(title=title, yscale="log", ylim=(1, 100_000), xlabel="rows x features")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False, fontsize=9)


def main() -> None:
    stumps, deep, *_ = tables()
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), sharey=True, layout="constrained")
    draw(left, "200 stumps", [row for row in stumps if row["data"].startswith("normal")], STUMPS)
    leafy = [row for row in deep if row["trees"] == "31 leaves"][:4]
    draw(right, "100 trees of 31 leaves, over the fastest library", leafy, DEEP)
    left.set_ylabel("times faster")
    figure.savefig(DOCS / "images" / "speed.png", dpi=100)


if __name__ == "__main__":
    main()
