"""A C file in the making, and the words that its templates share."""

from collections.abc import Sequence
from string import Template

from adaboost_cpp._export import c_literals as spell
from adaboost_cpp._export import c_templates as parts
from adaboost_cpp._export.plan import Plan
from adaboost_cpp._support.types import Array, Floats

_LABEL_TYPES = {"b": "int", "i": "long long", "u": "unsigned long long", "f": "$real"}


class File:
    def __init__(self, plan: Plan, name: str, *, single: bool) -> None:
        classes = 0 if plan.labels is None else len(plan.labels)
        largest = max(
            plan.n_features + len(plan.tables),
            len(plan.leaves.amount),
            len(plan.splits.members),
            classes,
            sum(len(table.keys) for table in plan.tables),
            *map(len, plan.texts.values()),
        )
        self.single = single
        self.integer_sums = plan.unit is not None
        """Whether sums are whole numbers of `Plan.unit`."""
        self.pieces: list[str] = []
        self.words: dict[str, object] = {
            "name": name,
            "NAME": name.upper(),
            "algorithm": plan.algorithm,
            "index": spell.integer_type(largest),
            "n_features": plan.n_features,
            "n_trees": len(plan.roots),
            "n_tables": len(plan.tables),
            "n_classes": classes,
            "n_scores": classes if classes > 2 else 1,
        }
        for words in (
            parts.FLOAT32 if single else parts.FLOAT64,
            parts.WITH_TABLES if plan.tables else parts.WITHOUT_TABLES,
        ):
            self.words |= {word: self.fill(text) for word, text in words.items()}
        self.words["sum"] = "int32_t" if self.integer_sums else self.words["real"]
        if plan.labels is not None:
            self.words["label"] = self.fill(
                _LABEL_TYPES.get(plan.labels.dtype.kind, "const char *")
            )

    def fill(self, template: str, **words: object) -> str:
        return Template(template).substitute(self.words, **words)

    def add(self, template: str, **words: object) -> None:
        self.pieces.append(self.fill(template, **words))

    def table(self, kind: str, name: str, items: Sequence[object], *, public: bool = False) -> None:
        opening = f"\n{'' if public else 'static '}const {kind} ${{name}}_{name}[] = "
        self.pieces += [self.fill(opening), spell.braces(items), ";\n"]

    def indices(self, name: str, values: Array) -> None:
        self.table("${rom}${name}_index", name, values.tolist())

    def reals(self, name: str, values: Floats) -> None:
        self.table("${rom}$real", name, spell.reals(values, self.single))

    def real(self, value: float) -> str:
        return spell.real(float(value), self.single)

    def amounts(self, name: str, values: Floats) -> None:
        self.table("${rom}$sum", name, self.spell_amounts(values))

    def spell_amounts(self, values: Floats) -> list[str]:
        return spell.integers(values) if self.integer_sums else spell.reals(values, self.single)
