"""Markdown tables, in the form that the manual shows them."""


def show(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * size or unit == "µs":
            return f"{seconds / size:.3g} {unit}"
    raise AssertionError


def ratio(peer: float, own: float) -> str:
    times = peer / own
    return f"{times:,.{0 if times >= 20 else 1 if times >= 1 else 2}f}x"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
