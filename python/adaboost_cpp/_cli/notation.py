"""How a file writes its numbers and dates.

A column that reads only one way is read so. Where it reads two ways, as 1.234 and 01/02/2024 do,
an option decides, or else other cells of the file, or else the training file. Failing that, the
reader asks, unless the mark is the usual one: a point, or a comma between semicolons.
"""

import argparse
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial

import pyarrow as pa
import pyarrow.compute as pc

from adaboost_cpp._cli import spellings
from adaboost_cpp._cli.layout import Layout
from adaboost_cpp._cli.sheet import Cells, Sheet

_TIMES = [pa.timestamp(unit, zone) for unit in ("us", "ns") for zone in (None, "UTC")]
_DAYS = [
    *(mark.join(order) for mark in "/.-" for order in ("Ymd", "dmY", "mdY", "dmy", "mdy", "ymd")),
    *(mark.join(["d", month, year]) for mark in ("", " ", "-") for month in "bB" for year in "Yy"),
    *(f"{month} d{comma} Y" for month in "bB" for comma in (",", "")),
]
_DAYS = [re.sub(r"\w", r"%\g<0>", form) for form in _DAYS]
_DAY_AND_CLOCK = r"(?i)^(?P<day>.*?)(?:(?:,? +|[T:])(?P<clock>\d\d?:\d\d.*))?$"
_CURRENCY = "$€£¥"


class Ambiguous(ValueError):
    """Has a mask of the cells that read two ways, and the advice."""


class Notation:
    def __init__(self, sheet: Sheet, options: argparse.Namespace, trained: Layout) -> None:
        self.sheet, self.options, self._trained = sheet, options, trained
        self.missing: list[str] = options.missing + trained.missing
        self.case_sensitive: bool = options.case_sensitive or trained.case_sensitive
        self.date_formats: set[str] = set()
        """Those that columns were read with."""
        self._seen: set[str] = set()

    @cached_property
    def _head(self) -> Cells:
        return pa.array([cell for row in self.sheet.head for cell in row], pa.string())

    @cached_property
    def _settled(self) -> str | None:
        """The decimal mark, as an option, the first rows or the training file tell it."""
        if self.options.decimal or self.sheet.delimiter == "":
            return str(self.options.decimal or ".")
        point, comma = (matches(self._head, self._pattern(mark)) for mark in ".,")
        only = {".": has_any(pc.and_not(point, comma)), ",": has_any(pc.and_not(comma, point))}
        if only["."] != only[","]:
            return max(only, key=only.__getitem__)
        return self._trained.decimal if self._trained.delimiter == self.sheet.delimiter else None

    def remembered_in(self, layout: Layout) -> Layout:
        return replace(
            layout,
            missing=self.missing,
            delimiter=self.sheet.delimiter,
            decimal=self._settled or (min(self._seen) if len(self._seen) == 1 else None),
            date_formats=sorted(self.date_formats),
            case_sensitive=self.case_sensitive,
        )

    @cached_property
    def plain_mark(self) -> str | None:
        """The mark with which numbers without grouped digits can be read at once."""
        is_doubtful = self.sheet.delimiter == ";" or self._trained.decimal == ","
        return self._settled or (None if is_doubtful else ".")

    def load(self, wanted: Collection[int], numbers: Collection[int]) -> None:
        self.sheet.load(wanted, numbers if self.plain_mark else (), self.plain_mark or ".")

    def plain_columns(self) -> set[int]:
        """Those that start with numbers which pyarrow can read by itself."""
        if not self.plain_mark or not self.sheet.head or self.digits_may_be_dates:
            return set()
        number = spellings.NUMBER.replace(r"\.", f"[{self.plain_mark}]")
        plain = pc.or_(
            matches(self._head, number), pc.is_in(self._head, pa.array(spellings.MISSING))
        )
        by_column = plain.to_numpy(False).reshape(len(self.sheet.head), -1).all(axis=0)
        return set(by_column.nonzero()[0].tolist())

    @property
    def digits_may_be_dates(self) -> bool:
        forms = self.options.date_format or ""
        return bool(re.fullmatch(r"(%\w|\.)+", forms) and re.search("%[dju]", forms))

    def _pattern(self, mark: str) -> str:
        groups = [self.options.thousands or {".": ",", ",": "."}[mark], " ", "'", "\u2019"]
        grouped = (
            rf"[1-9]\d{{0,2}}((\x{{{ord(g):x}}}\d\d)*\x{{{ord(g):x}}}\d{{3}})+" for g in groups
        )
        whole = "|".join([r"\d+", *grouped])
        return rf"(?i)^[-+]?((({whole})([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|inf|infinity|nan)$"

    def may_be_numerals(self, cells: Cells) -> bool:
        try:
            return not has_any(self.numerals(cells)[1])
        except Ambiguous:
            return True

    def numerals(self, cells: Cells) -> tuple[Cells, Cells]:
        """The cells as pyarrow reads numbers, and a mask of those that are none."""
        # Wide digits and narrow spaces become plain ones, but 2² must not become 22.
        if not (pc.all(pc.string_is_ascii(cells)).as_py() or has_any(matches(cells, r"\p{No}"))):
            cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "\u2212", "-")
        if has_any(matches(cells, rf"[{_CURRENCY}]|[-)]$")):
            symbols = [symbol for symbol in _CURRENCY if has_any(pc.match_substring(cells, symbol))]
            if len(symbols) == 1:
                cells = pc.replace_substring_regex(cells, f" ?[{_CURRENCY}] ?", "")
            cells = pc.replace_substring_regex(cells, r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2")
        readings = {}
        for mark in self.options.decimal or ".,":
            bad = pc.invert(matches(cells, self._pattern(mark)))
            bare = pc.replace_substring_regex(cells, rf"[^-+\w{mark}]", "")
            readings[mark] = pc.replace_substring(bare, ",", "."), bad
        faults = {mark: pc.sum(bad, min_count=0).as_py() for mark, (_, bad) in readings.items()}
        best = [mark for mark in faults if faults[mark] == min(faults.values())]
        if len(best) == 1:
            self._seen.update(mark for mark in best if not faults[mark])
        elif not faults["."] and has_any(marked := matches(cells, "[.,]")):
            own = "," if has_any(matches(cells, ",")) else "."
            is_usual = self.sheet.delimiter == ";" and pc.all(marked).as_py()
            if not (self._settled or own == self.plain_mark or (own == "," and is_usual)):
                raise Ambiguous(
                    marked,
                    f"whose {own!r} could be the decimal mark or group the digits. "
                    "Pass --decimal . or --decimal ','",
                )
            best = [self._settled or own]
        return readings[best[0]]

    def times(self, cells: Cells, *, expected: bool = False) -> Cells | None:
        """None unless one format fits all cells. Bare digits count only where `expected`."""
        given = self.options.date_format
        found = _read_times(cells, given) if given else None
        if found is not None:
            self.date_formats.add(given)
            return found
        if (found := _from_iso(cells)) is not None:
            return found
        forms = [*self._trained.date_formats, *_DAYS, *["%Y%m%d"] * expected]
        first = cells.drop_null()[:1]
        if given or not (expected or has_any(matches(first, spellings.TIME))):
            return None
        day = pc.extract_regex(first, _DAY_AND_CLOCK)[0].as_py() or {"day": ""}
        fit = [f for f in forms if _iso(f, day["day"]) or _iso(f, first[0].as_py())]
        readings = {f: times for f in fit if (times := _read_times(cells, f)) is not None}
        if not readings:
            return None
        form = next(iter(readings))
        if not all(map(readings[form].equals, readings.values())):
            form = self._choose(list(readings), cells.is_valid())
        # Python's 55 is 2055, and a spreadsheet's is 1955.
        late = pc.greater_equal(pc.year(readings[form].cast(_TIMES[0], safe=False)), 2050)
        if "%y" in form and form not in self._trained.date_formats and has_any(late):
            raise Ambiguous(late, f"whose century is open. For 20.., pass --date-format {form!r}")
        self.date_formats.add(form)
        return readings[form]

    def _choose(self, forms: list[str], where: Cells) -> str:
        dates = self._head.filter(matches(self._head, spellings.TIME)).unique()
        days = pc.extract_regex(dates, _DAY_AND_CLOCK).field("day").to_pylist()
        fits = ([form for form in forms if _iso(form, day)] for day in days)
        for told in ({fit[0] for fit in fits if len(fit) == 1}, self._trained.date_formats):
            if len(chosen := set(told) & set(forms)) == 1:
                return chosen.pop()
        choices = " or ".join(f"--date-format {form}" for form in forms)
        raise Ambiguous(where, f"and the dates there can be read in several ways. Pass {choices}")


def _read_times(cells: Cells, form: str) -> Cells | None:
    if re.fullmatch(r"(%[YmdHMS]|[-/.: T])+", form) and "%Y" in form:
        # pyarrow is quick, but takes 30 February for 1 March, and 22 for a year in antiquity.
        times = pc.strptime(cells, form, "us", error_is_null=True)
        if times.null_count == cells.null_count:
            doubtful = pc.or_(pc.less(pc.day(times), 4), pc.less(pc.year(times), 1000))
            return None if _read_strictly(cells.filter(doubtful), form) is None else times
    return _read_strictly(cells, form)


def _read_strictly(cells: Cells, form: str) -> Cells | None:
    # Python's strptime is slow, so it sees each day once, without the clock.
    day_form = re.sub(r"[ T]%H:%M(:%S)?$", "", form)
    if re.search("%[HIXcz]", day_form):
        return _from_iso(_each_distinct(cells, partial(_iso, form, whole=True)))
    parts = pc.extract_regex(cells, _DAY_AND_CLOCK)
    if parts.null_count > cells.null_count:
        return None
    days = _each_distinct(pc.struct_field(parts, "day"), partial(_iso, day_form))
    clocks = _each_distinct(pc.struct_field(parts, "clock"), _iso_clock)
    return _from_iso(pc.binary_join_element_wise(days, clocks, ""))


def _iso(form: str, text: str, *, whole: bool = False) -> str:
    """Empty if the text does not fit."""
    try:
        time = datetime.strptime(text, form)
    except ValueError, re.error:
        return ""
    return time.isoformat() if whole else time.date().isoformat()


def _iso_clock(text: str) -> str:
    found = re.fullmatch(r"(?i)(\d+)([:.\d]+)\s?(?:([ap])m)?\s?(UTC|Z|[-+][\d:]+)?", text)
    if not found:
        return text
    hour = int(found[1]) % 12 + 12 * (found[3] in "pP") if found[3] else int(found[1])
    return f"T{hour:02}{found[2]}{(found[4] or '').replace('UTC', 'Z')}"


def _each_distinct(cells: Cells, convert: Callable[[str], str]) -> Cells:
    distinct = pc.unique(cells).drop_null()
    converted = pa.array(map(convert, distinct.to_pylist()), pa.string())
    return pc.take(converted, pc.index_in(cells, distinct))


def _from_iso(cells: Cells) -> Cells | None:
    return next((times for kind in _TIMES if (times := cast(cells, kind)) is not None), None)


def matches(cells: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(cells, pattern)


def has_any(mask: Cells) -> bool:
    return bool(pc.any(mask).as_py())


def cast(cells: Cells, kind: pa.DataType) -> Cells | None:
    try:
        # A cast that fails takes long over it, so the first cells go ahead.
        cells[:64].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None
