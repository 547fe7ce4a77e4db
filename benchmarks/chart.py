"""Draws docs/images/speed.png from the first table of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

DOCS = Path(__file__).parents[1] / "docs"
BARS = {
    "exact vs scikit-learn": ("over scikit-learn", "#1f77b4"),
    "exact vs GBDT": ("over the fastest gradient boosting", "#ff7f0e"),
    "hist vs GBDT": ('the same, with splitter="hist"', "#ffbb78"),
}


def first_table() -> list[dict[str, str]]:
    paragraphs = (DOCS / "performance.md").read_text().split("\n\n")
    lines = next(text for text in paragraphs if text.startswith("|")).splitlines()
    titles, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return [dict(zip(["data", *titles[1:]], row, strict=True)) for row in rows]


def main() -> None:
    rows = [row for row in first_table() if row["data"].startswith("normal")]
    figure, axes = plt.subplots(figsize=(8, 3.2), layout="constrained")
    for k, (title, (label, colour)) in enumerate(BARS.items()):
        ratios = [float(row[title].rstrip("x").replace(",", "")) for row in rows]
        bars = axes.bar(
            np.arange(len(rows)) + 0.28 * (k - 1), ratios, 0.27, label=label, color=colour
        )
        axes.bar_label(bars, [row[title] for row in rows], fontsize=9)
    axes.set_xticks(range(len(rows)), [row["data"].removeprefix("normal ") for row in rows])
    axes.set(yscale="log", ylim=(1, 10_000), xlabel="rows x features", ylabel="times faster")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(DOCS / "images" / "speed.png", dpi=100)


if __name__ == "__main__":
    main()
