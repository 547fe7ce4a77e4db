"""From the text in a column to numbers, times or categories."""

import argparse
import bisect
import contextlib
import re
from collections.abc import Collection
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.output import tell
from adaboost_cpp._cli.sheet import Cells, Sheet
from adaboost_cpp._support.cached import cached_property

_HEAD = 64
_SAMPLE = 1000
_TIMES = [pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]


class Reader:
    """Reads one column. Cells that came with a type, as in Parquet, keep it."""

    def __init__(self, sheet: Sheet, k: int, options: argparse.Namespace) -> None:
        self._sheet, self._k, self._options = sheet, k, options
        self._decimal = options.decimal or "."
        self.is_from_text = sheet.is_text
        self.cells = sheet.columns[k] if sheet.is_text else self._unmarked(sheet.columns[k])
        self.holds_text = _is_text(self.cells.type)

    def fault(self, where: Cells, problem: str) -> ValueError:
        return self._sheet.fault(self._k, pc.index(where, True).as_py(), problem)

    def _unmarked(self, cells: Cells) -> Cells:
        """Without what --missing names. Among numbers, -9.0 is the mark -9 too."""
        if not self._options.missing:
            return cells
        values, marks = decoded(cells), pa.array(self._options.missing)
        if is_measure(values.type):
            marks = self._undressed(marks)
            marks = marks.filter(pc.match_substring_regex(marks, spellings.NUMBER))
            values = (
                values if values.type == pa.float32() else values.cast(pa.float64(), safe=False)
            )
        elif not _is_text(values.type):
            return cells
        return _without(cells, pc.is_in(values, marks.cast(values.type)))

    @cached_property
    def text(self) -> Cells:
        if not self.is_from_text:
            return self.cells
        cells = pc.utf8_trim_whitespace(self.cells)
        return self._unmarked(_without(cells, pc.equal(cells, "")))

    @cached_property
    def _values(self) -> Cells:
        return _without(self.text, pc.is_in(self.text, pa.array(spellings.MISSING, self.text.type)))

    def _undressed(self, cells: Cells) -> Cells:
        """Numerals as Arrow reads them."""
        if group := self._options.thousands:
            mark = "[ \u00a0\u202f]" if group == " " else re.escape(group)
            grouped = rf"^[-+]?\d{{1,3}}({mark}\d{{3}})+({re.escape(self._decimal)}\d*)?$"
            bare = pc.replace_substring_regex(cells, mark, "")
            cells = pc.if_else(pc.match_substring_regex(cells, grouped), bare, cells)
        if self._decimal == ",":
            # With a decimal comma, 1.234 is not a little over 1.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        return pc.replace_substring(cells, "\u2212", "-")

    @cached_property
    def _numerals(self) -> Cells:
        return self._undressed(self._values)

    @cached_property
    def if_numbers(self) -> Cells | None:
        numbers = _cast(self.cells, pa.float64()) if self._decimal == "." else None
        if numbers is None:
            numbers = _cast(self._numerals, pa.float64())
        if numbers is None:
            return None
        if self._sheet.delimiter == ";" and self._options.decimal is None:
            self._refuse_grouping_points()
        # The estimator refuses integers that a double would merge, if it gets to see them.
        if any(abs(end or 0) >= 2**53 for end in pc.min_max(numbers).as_py().values()):
            numbers = _cast(self._numerals, pa.int64()) or numbers
        return self._unmarked(numbers)

    def _refuse_grouping_points(self) -> None:
        """Where spreadsheets save semicolons, 1.787 beside 350 is likely to be the larger."""
        head = pc.utf8_trim_whitespace(self.cells[:_SAMPLE])
        pointed, grouped, hundreds, longer = (
            pc.match_substring_regex(head, form)
            for form in (r"\d\.", r"^-?[1-9]\d{0,2}\.\d{3}$", r"^-?[1-9]\d\d$", r"\d{4}")
        )
        if _any(grouped) and _any(hundreds) and pointed.equals(grouped) and not _any(longer):
            raise self.fault(
                grouped,
                "whose point could group the digits. If it does, pass --decimal ',' --thousands . "
                "and otherwise --decimal .",
            )

    def _if_truth_values(self) -> Cells | None:
        known = pc.is_in(self._values, pa.array([None, *spellings.TRUE, *spellings.FALSE]))
        return _cast(self._values, pa.bool_()) if pc.all(known).as_py() else None

    def _if_times(self, rows: int | None = None) -> Cells | None:
        cells = self._values[:rows]
        if self._options.date_format:
            with contextlib.suppress(pa.ArrowInvalid):
                times = pc.strptime(cells, self._options.date_format, "us")
                # %Y also takes the 22 of 04/02/22, for a year in antiquity.
                return None if _any(pc.less(pc.year(times), 100)) else times
        casts = (_cast(cells, kind) for kind in _TIMES)
        return next((times for times in casts if times is not None), None)

    @cached_property
    def tally(self) -> Cells:
        """The distinct "values" of the text, in order of appearance, and their "counts"."""
        return pc.value_counts(self.text.drop_null())

    def _share(self, pattern: str) -> float:
        values, counts = self.tally.flatten()
        present = pc.invert(pc.is_in(values, pa.array(spellings.MISSING, values.type)))
        matches = pc.match_substring_regex(values, pattern)
        found, total = (pc.sum(counts.filter(mask), min_count=0) for mask in (matches, present))
        return float(found.as_py() / (total.as_py() or 1))

    def mostly(self, pattern: str) -> bool:
        return self._share(pattern) > 0.5

    def has_codes(self) -> bool:
        return self._share(spellings.CODE) > 0

    def numbers(self, advice: str = "") -> Cells:
        if not self.holds_text:
            return self.cells
        if self.if_numbers is not None:
            return self.if_numbers
        return self._if_truth_values() or self.refuse_as_numbers(advice)

    def times(self, advice: str = "") -> Cells:
        if not self.holds_text:
            return self.cells
        times = self._if_times()
        if times is not None:
            return times
        rows = range(1, len(self.cells) + 1)
        row = bisect.bisect(rows, False, key=lambda count: self._if_times(count) is None)
        raise self._sheet.fault(
            self._k,
            row,
            f"which is no date in the form {self._options.date_format or 'of ISO 8601'}, or not "
            f"like those above it. Give the form with --date-format, such as %d/%m/%Y.{advice}",
        )

    def guess(self) -> Cells:
        """For training. Numbers and times never become categories through one odd cell."""
        if not self.is_from_text:
            return self.cells
        # Dates such as 31012024 would pass for numbers.
        has_days = "%d" in (self._options.date_format or "")
        found = self._if_times() if has_days and pc.count(self._values).as_py() else None
        found = found or self.if_numbers or self._if_truth_values() or self._if_times()
        if found is not None:
            return found
        advice = " Or name the column in --categorical-features or --ignore."
        if self.mostly(spellings.TIME):
            return self.times(advice)
        return self.refuse_as_numbers(advice) if self.mostly(spellings.NUMERAL) else self.words()

    def new_categories(self) -> Cells:
        if not self.is_from_text:
            return self.cells
        return self.words() if self.if_numbers is None or self.has_codes() else self.if_numbers

    def words(self, known: Collection[str] = ()) -> Cells:
        """The text, with one spelling for cells that look the same: a known one, or the first."""
        if not self.is_from_text:
            return self.cells
        distinct = self.tally.field("values")
        if not known and pc.all(pc.string_is_ascii(distinct)).as_py():
            return self.text
        spelling, found = {spellings.plainly(word): word for word in known}, distinct.to_pylist()
        chosen = [
            word if word in known else spelling.setdefault(spellings.plainly(word), word)
            for word in found
        ]
        if chosen == found:
            return self.text
        return pc.take(pa.array(chosen), pc.index_in(self.text, distinct))

    def known_categories(self, keys: Collection[Any], mixed: bool) -> Cells:
        """As the type that they had in training, whatever they look like in this file."""
        if not self.holds_text:
            return self.cells
        words = {key for key in keys if isinstance(key, str)} - {"inf", "-inf"}
        if not keys:
            return self.cells
        if len(words) == len(keys):
            cells = self.words(words)
            self.warn_of_twin(cells, words, "which counts as unseen, although the model knows")
            return cells
        if words or mixed:
            raise ValueError(
                f"The model's categories for {self._sheet.title(self._k)} mix text and numbers, "
                "which a file cannot tell apart. Predict in Python."
            )
        return self.if_numbers or self._if_times() or self.numbers()

    def warn_of_twin(self, cells: Cells, known: Collection[str], problem: str) -> None:
        """Cells such as 7 and 007, or A and a, may well be distinct, so they are left so."""
        twins = {spellings.loosely(word): word for word in known}
        for cell in pc.unique(cells).drop_null().to_pylist():
            if cell not in known and (twin := twins.get(spellings.loosely(cell))) is not None:
                tell(f"warning: {self.fault(pc.equal(cells, cell), f'{problem} {twin!a:.80}.')}")
                return

    def refuse_as_numbers(self, advice: str) -> NoReturn:
        bad = pc.invert(pc.match_substring_regex(self._numerals, spellings.NUMBER))
        cell = self._values[pc.index(bad, True).as_py()].as_py() or ""
        if not re.fullmatch(r"[-+]?\d[\d.,'\s]*([eE][-+]?\d+)?", cell):
            cure = "Correct it; if it means that there is no value, name it with --missing."
        elif "," in cell and self._decimal == ".":
            cure = "For a decimal comma pass --decimal ',' and for grouped digits --thousands."
        else:
            cure = "Check --decimal, and for grouped digits pass --thousands."
        raise self.fault(bad, f"which is no number. {cure}{advice}")


def is_measure(kind: Any) -> bool:
    return any(test(kind) for test in (types.is_integer, types.is_floating, types.is_decimal))


def decoded(cells: Cells) -> Cells:
    return cells.cast(cells.type.value_type) if types.is_dictionary(cells.type) else cells


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string())


def _any(mask: Cells) -> bool:
    return bool(pc.any(mask).as_py())


def _without(cells: Cells, mask: Cells) -> Cells:
    return pc.if_else(mask, None, cells) if _any(mask) else cells


def _cast(cells: Cells, kind: Any) -> Cells | None:
    try:
        # A cast that fails takes long over it, so the first cells go ahead.
        if len(cells) > _SAMPLE:
            cells[:_HEAD].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None
