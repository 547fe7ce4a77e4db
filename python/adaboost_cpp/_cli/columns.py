"""From the text in a column to numbers, times or categories."""

import bisect
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.notation import Ambiguous, Notation, cast, has_any, matches
from adaboost_cpp._cli.output import tell
from adaboost_cpp._cli.sheet import Cells
from adaboost_cpp._input.disguised import MOST_LEVELS


class Reader:
    """Reads one column. Cells that came with a type, as in Parquet, keep it."""

    def __init__(self, notation: Notation, k: int) -> None:
        self.notation, self._sheet, self._k = notation, notation.sheet, k
        cells = self._sheet[k]
        self.holds_text = cells.type in (pa.string(), pa.large_string())
        self.is_from_text = self._sheet.is_text and self.holds_text
        if self.is_from_text:
            cells = pc.utf8_trim_whitespace(cells)
            cells = _without(cells, pc.equal(cells, ""))
        self.cells = self._unmarked(cells)

    def fault(self, where: Cells, problem: str) -> ValueError:
        return self._sheet.fault(self._k, pc.index(where, True).as_py(), problem)

    def _naming_the_line(self, read: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Call `read`, and report a cell that reads two ways with its place in the file."""
        try:
            return read(*arguments, **options)
        except Ambiguous as doubt:
            raise self.fault(*doubt.args) from None

    def _unmarked(self, cells: Cells) -> Cells:
        """Without what --missing names. Among numbers, -9.0 is the mark -9 too."""
        if not self.notation.missing:
            return cells
        values, marks = decoded(cells), pa.array(self.notation.missing)
        if is_measure(values.type):
            marks = pc.replace_substring(marks, ",", ".")
            marks = marks.filter(matches(marks, spellings.NUMBER))
            values = values if values.type == pa.float32() else values.cast("f8", safe=False)
        elif values.type not in (pa.string(), pa.large_string()):
            return cells
        return _without(cells, pc.is_in(values, marks.cast(values.type)))

    @cached_property
    def values(self) -> Cells:
        """The text without the usual marks for a missing value."""
        return _without(
            self.cells, pc.is_in(self.cells, pa.array(spellings.MISSING, self.cells.type))
        )

    @cached_property
    def _numerals(self) -> tuple[Cells, Cells]:
        return self._naming_the_line(self.notation.numerals, self.values)  # type: ignore[no-any-return]

    @cached_property
    def if_numbers(self) -> Cells | None:
        numerals = self.values
        is_plain = self.notation.plain_mark == "." or not has_any(pc.match_substring(numerals, "."))
        numbers = cast(numerals, pa.float64()) if is_plain else None
        if numbers is None and self.notation.may_be_numerals(numerals[:64]):
            numerals, bad = self._numerals
            numbers = None if has_any(bad) else cast(numerals, pa.float64())
        if numbers is None:
            return None
        # The estimator refuses integers that a double would merge, if it gets to see them.
        whole = cast(numerals, pa.int64()) if is_long(numbers) else None
        return self._unmarked(whole or numbers)

    def _if_truth_values(self) -> Cells | None:
        truth = cast(self.values, pa.bool_())
        # pyarrow also takes 0 and 1.
        return None if truth is None or has_any(matches(self.values, "^[01]")) else truth

    def _if_times(self, rows: int | None = None, *, expected: bool = False) -> Cells | None:
        return self._naming_the_line(self.notation.times, self.values[:rows], expected=expected)

    def share(self, pattern: str) -> float:
        """Of the cells that are not missing."""
        values, counts = pc.value_counts(self.values.drop_null()).flatten()
        found = pc.sum(counts.filter(matches(values, pattern)), min_count=0)
        return float(found.as_py() / (pc.sum(counts).as_py() or 1))

    def numbers(self, advice: str = "") -> Cells:
        if not self.holds_text:
            return self.cells
        if self.if_numbers is not None:
            return self.if_numbers
        return self._if_truth_values() or self.refuse_as_numbers(advice)

    def times(self, advice: str = "") -> Cells:
        times = self._if_times(expected=True) if self.holds_text else self.cells
        if times is not None:
            return times

        def fails(rows: int) -> bool:
            try:
                return self.notation.times(self.values[:rows], expected=True) is None
            except Ambiguous:
                return False

        form = self.notation.options.date_format
        raise self._sheet.fault(
            self._k,
            bisect.bisect(range(1, len(self.cells)), False, key=fails),
            f"which is no date in {f'the form {form}' if form else 'a known form'}, or not like "
            f"those above it. Give the form with --date-format, such as %d/%m/%Y.{advice}",
        )

    def guess(self) -> Cells:
        """For training. Numbers and times never become categories through one odd cell."""
        if not self.is_from_text:
            return self.words()
        has_values = self.values.null_count < len(self.values)
        found = self._if_times() if self.notation.digits_may_be_dates and has_values else None
        found = found or self.if_numbers or self._if_truth_values() or self._if_times()
        if found is not None:
            return found
        advice = " Or name the column in --categorical-features or --ignore."
        if self.share(spellings.TIME) > 0.5:
            return self.times(advice)
        # Beside a level such as 2-10, a few whole numbers are levels too.
        is_scale = self.share(r"^\d+ ?(-|to) ?\d+$") and len(pc.unique(self.values)) <= MOST_LEVELS
        if self.share(spellings.NUMERAL) > 0.5 and not is_scale:
            self.refuse_as_numbers(advice)
        return self.words()

    def new_categories(self) -> Cells:
        may_be_numbers = self.is_from_text and not self.share(spellings.CODE)
        return (may_be_numbers and self.if_numbers) or self.words()

    def words(self, known: Collection[str] = ()) -> Cells:
        """With one spelling for cells that mean the same: a known one, or the commonest."""
        cells, case_sensitive = decoded(self.cells), self.notation.case_sensitive
        if cells.type not in (pa.string(), pa.large_string()):
            return self.cells
        distinct, counts = pc.value_counts(cells.drop_null()).flatten()
        keys = pc.unique(pc.ascii_lower(pc.ascii_trim_whitespace(distinct)))
        if not known and len(keys) == len(distinct) and pc.all(pc.string_is_ascii(keys)).as_py():
            return self.cells
        found = distinct.take(pc.array_sort_indices(counts, order="descending")).to_pylist()
        if known:
            chosen = list(map(spellings.matcher(known, case_sensitive=case_sensitive), found))
        else:
            key, usual = spellings.plainly if case_sensitive else spellings.folded, dict[str, str]()
            chosen = [usual.setdefault(key(word), word) for word in found]
        if chosen == found:
            return self.cells
        return pc.take(pa.array(chosen), pc.index_in(cells, pa.array(found, cells.type)))

    def known_categories(self, keys: Collection[Any], mixed: bool) -> Cells:
        """As the type that they had in training, whatever they look like in this file."""
        words = {key for key in keys if isinstance(key, str)} - {"inf", "-inf"}
        if keys and len(words) == len(keys):
            cells = self.words(words)
            if self.holds_text:
                self.warn_of_twin(cells, words, "which counts as unseen, although the model knows")
            return cells
        if not (self.holds_text and keys):
            return self.cells
        if words or mixed:
            raise ValueError(
                f"The model's categories for {self._sheet.title(self._k)} mix text and numbers, "
                "which a file cannot tell apart. Predict in Python."
            )
        return self.if_numbers or self._if_times() or self.numbers()

    def warn_of_twin(self, cells: Cells, known: Collection[str], problem: str) -> None:
        """Cells such as 7 and 007 may well be distinct, so they are left so."""
        twins = {spellings.loosely(word): word for word in known}
        for cell in pc.unique(cells).drop_null().to_pylist():
            twin = None if cell in known else twins.get(spellings.loosely(cell))
            if twin is not None and spellings.folded(twin) != spellings.folded(cell):
                tell(f"warning: {self.fault(pc.equal(cells, cell), f'{problem} {twin!a:.80}.')}")
                return

    def refuse_as_numbers(self, advice: str) -> NoReturn:
        raise self.fault(
            self._numerals[1],
            "which is no number, or not written like the others. Correct it, or check --decimal "
            f"and --thousands; if it means that there is no value, name it with --missing.{advice}",
        )


def is_measure(kind: Any) -> bool:
    return any(test(kind) for test in (types.is_integer, types.is_floating, types.is_decimal))


def is_long(numbers: Cells) -> bool:
    return any(abs(end or 0) >= 2**53 for end in pc.min_max(numbers).as_py().values())


def decoded(cells: Cells) -> Cells:
    return cells.cast(cells.type.value_type) if types.is_dictionary(cells.type) else cells


def _without(cells: Cells, mask: Cells) -> Cells:
    return pc.if_else(mask, None, cells) if has_any(mask) else cells
