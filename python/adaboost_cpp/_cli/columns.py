"""From the text in a column to numbers, times or categories."""

import argparse
import bisect
import contextlib
import re
import unicodedata
from collections.abc import Collection
from functools import cached_property
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.output import tell
from adaboost_cpp._cli.sheet import Cells, Sheet

_HEAD = 64
_SAMPLE = 10_000


class Reader:
    """Reads one column. Cells that came with a type, as in Parquet, keep it."""

    def __init__(self, sheet: Sheet, k: int, options: argparse.Namespace) -> None:
        self._sheet, self._k, self._options = sheet, k, options
        self.cells = sheet.columns[k]
        self.holds_text = self.cells.type in (pa.string(), pa.large_string())

    def fault(self, where: Cells, problem: str) -> ValueError:
        return self._sheet.fault(self._k, pc.index(where, True).as_py(), problem)

    @cached_property
    def text(self) -> Cells:
        cells = pc.utf8_trim_whitespace(self.cells) if self._sheet.is_text else self.cells
        return _without(cells, [""] * self._sheet.is_text + self._options.missing)

    @cached_property
    def _values(self) -> Cells:
        return _without(self.text, spellings.MISSING)

    @cached_property
    def _plain_numerals(self) -> Cells:
        cells, decimal, group = self._values, self._options.decimal, self._options.thousands
        if group:
            mark = "[ \u00a0\u202f]" if group == " " else re.escape(group)
            grouped = rf"^[-+]?\d{{1,3}}({mark}\d{{3}})+({re.escape(decimal)}\d*)?$"
            bare = pc.replace_substring_regex(cells, mark, "")
            cells = pc.if_else(pc.match_substring_regex(cells, grouped), bare, cells)
        if decimal == ",":
            # With a decimal comma, 1.234 is not a little over 1.
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        return pc.replace_substring(cells, "\u2212", "-")

    @cached_property
    def if_numbers(self) -> Cells | None:
        options = self._options
        plain = options.decimal == "." and not options.thousands and not options.missing
        numbers = _cast(self.cells, pa.float64()) if plain else None
        if numbers is None:
            numbers = _cast(self._plain_numerals, pa.float64())
        if numbers is None:
            return None
        # The estimator refuses integers that a double would merge, if it gets to see them.
        if any(abs(end or 0) >= 2**53 for end in pc.min_max(numbers).as_py().values()):
            return _cast(self._plain_numerals, pa.int64()) or numbers
        return numbers

    def _if_truth_values(self) -> Cells | None:
        known = pc.is_in(self._values, pa.array([None, *spellings.TRUE, *spellings.FALSE]))
        return _cast(self._values, pa.bool_()) if pc.all(known).as_py() else None

    def _if_times(self, rows: int | None = None) -> Cells | None:
        cells = self._values[:rows]
        if self._options.date_format:
            with contextlib.suppress(pa.ArrowInvalid):
                return pc.strptime(cells, self._options.date_format, "us")
        plain = _cast(cells, pa.timestamp("us"))
        return _cast(cells, pa.timestamp("us", "UTC")) if plain is None else plain

    def matches(self, pattern: str) -> Cells:
        return pc.match_substring_regex(self._values, pattern)

    def mostly(self, pattern: str) -> bool:
        return bool((pc.mean(self.matches(pattern)).as_py() or 0) > 0.5)

    def has_codes(self) -> bool:
        return bool(pc.any(self.matches(spellings.CODE)).as_py())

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
        if not self._sheet.is_text:
            return self.cells
        found = self.if_numbers or self._if_truth_values() or self._if_times()
        if found is not None:
            return found
        advice = " Or name the column in --categorical-features or --ignore."
        if self.mostly(spellings.TIME):
            return self.times(advice)
        return self.refuse_as_numbers(advice) if self.mostly(spellings.NUMERAL) else self.text

    def new_categories(self) -> Cells:
        if not self._sheet.is_text:
            return self.cells
        return self.text if self.if_numbers is None or self.has_codes() else self.if_numbers

    def known_categories(self, keys: Collection[Any]) -> Cells:
        """As the type that they had in training, whatever they look like in this file."""
        if not self.holds_text:
            return self.cells
        words = {key for key in keys if isinstance(key, str)} - {"inf", "-inf"}
        if len(words) == len(keys):
            self._warn_of_respelling(words)
            return self.text
        if words:
            raise ValueError(
                f"The model's categories for {self._sheet.title(self._k)} mix text and numbers, "
                "which a file cannot tell apart. Predict in Python."
            )
        return self.if_numbers or self._if_times() or self.numbers()

    def _warn_of_respelling(self, words: set[str]) -> None:
        """A spreadsheet turns 007 into 7, and some systems split an accent from its letter."""
        known = {_loosely(word): word for word in words}
        for cell in pc.unique(self.text[:_SAMPLE]).drop_null().to_pylist():
            if cell not in words and (twin := known.get(_loosely(cell))) is not None:
                problem = f"which counts as unseen, although the model knows {twin!a:.80}."
                tell(f"warning: {self.fault(pc.equal(self.text, cell), problem)}")
                return

    def refuse_as_numbers(self, advice: str) -> NoReturn:
        bad = pc.invert(pc.match_substring_regex(self._plain_numerals, spellings.NUMBER))
        cell = self._values[pc.index(bad, True).as_py()].as_py() or ""
        if not re.fullmatch(r"[-+]?\d[\d.,'\s]*([eE][-+]?\d+)?", cell):
            cure = "Correct it; if it means that there is no value, name it with --missing."
        elif "," in cell and self._options.decimal == ".":
            cure = "For a decimal comma pass --decimal ',' and for grouped digits --thousands."
        else:
            cure = "Check --decimal, and for grouped digits pass --thousands."
        raise self.fault(bad, f"which is no number. {cure}{advice}")


def _loosely(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().strip().lstrip("0").removesuffix(".0")


def _without(cells: Cells, marks: list[str]) -> Cells:
    found = pc.is_in(cells, pa.array(marks, cells.type))
    return pc.if_else(found, None, cells) if pc.any(found).as_py() else cells


def _cast(cells: Cells, kind: Any) -> Cells | None:
    try:
        # A cast that fails takes long over it, so the first cells go ahead.
        cells[:_HEAD].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None
