"""Refuses text that stands for numbers, times or quantities.

As categories, such values would lose their order, and most would be too rare to count. They are
not parsed, because 03/04/2024, 1,200 and 12 m each have more than one meaning.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from adaboost_cpp._input import cells
from adaboost_cpp._input.column import Column

# Up to this many levels that recur, such as "36 months" and "60 months", are true categories.
MOST_LEVELS = 24
_SAMPLE = 200
_LONGEST = 80
_DIGIT = re.compile(r"\d")

# Digits, perhaps in groups and with either decimal mark, amid a sign, a currency or a percent sign.
_NUMERAL = re.compile(
    r"[-+\u2212(]?[$€£]?\s?-?(?=[.,]?\d)"
    r"(\d*|\d{1,3}(?P<group>[.,'\s])(\d{2,3}(?P=group))*\d{3})((?!(?P=group))[.,]\d*)?"
    r"([eE][-+]?\d+)?\s?[%$€£)]?"
)

_DAY, _MONTH, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(0?[1-9]|1[0-2])", r"(1[6-9]|2[01])\d\d"
_MONTH_NAME = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_CLOCK = r"\d{1,3}:[0-5]\d(:[0-5]\d([.,]\d+)?)?( ?[ap]m)?( ?(z|[a-z]{3,4}))?( ?[-+]\d\d(:?\d\d)?)?"
_DATES = (
    rf"{_YEAR}[-/.年] ?{_MONTH}[-/.月] ?{_DAY}日?",
    rf"({_DAY}[-/.]{_MONTH}|{_MONTH}[-/.]{_DAY})[-/.]{_YEAR}",
    rf"({_DAY}[-/]{_MONTH}|{_MONTH}[-/]{_DAY})[-/]\d\d",
    # With points and a short year, only padding tells a date from a version such as 1.2.10.
    rf"(?=\d\d\.\d\d\.){_DAY}\.{_MONTH}\.\d\d",
    rf"({_DAY}(st|nd|rd|th|\.)?[-/ ]?)?{_MONTH_NAME}[-/, ]*({_YEAR}|\d\d)",
    rf"{_DAY}\.? [^\W\d]{{3,10}}\.? {_YEAR}",
    rf"{_MONTH_NAME}[- ]+{_DAY}(st|nd|rd|th)?,?( {_CLOCK})?[- ]{_YEAR}",
    rf"{_YEAR}[-/ ]({_MONTH}|{_MONTH_NAME}([-/ ]{_DAY})?)|{_MONTH}[-/]{_YEAR}",
    rf"{_YEAR}[- ]?(q[1-4]|w[0-5]\d)|q[1-4][- ]{_YEAR}|{_YEAR}[01]\d[0-3]\dt\d{{4,6}}z?",
    r"-?\d+ days?",
)
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_TIME = rf"(?i)({_WEEKDAY})?({'|'.join(_DATES)})((t|,? |:| at ){_CLOCK})?|{_CLOCK}"

# A leading zero marks a code.
_AMOUNT = r"[-+\u2212]?(?!0\d)(\d+([.,'\s]\d+)*|\.\d+)\+?"
_CURRENCY = r"([A-Z]{0,2}[$€£¥₹₩₽₺]|USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|Rs\.?|kr\.?)"
# Single letters are units only in their usual case, because 12A and 14C are seat codes.
_UNIT = (
    rf"({_CURRENCY}|[%‰'\"gmshdlLkKMBWV]|[°º] ?[CF]?|(?i:[kmµ]g|lbs?|oz|tons?|[kcm]m|mi|miles?|ft"
    r"|in|ml|cc|sq\.? ?(ft|m)\.?|mph|[kmgt]i?b|[kmg]?hz|[km]wh?|b?hp|k?cal|bn|ms|secs?|mins?|hrs?"
    r"|yrs?|(second|minute|hour|day|week|month|year)s?( old| ago)?))[²³23]?"
)
_ROUGHLY, _PER = r"([<>~≈≤≥]=?\s?)?", r"(\s?(/|per )\s?[^\W\d]+)?"
_QUANTITY = (
    rf"{_ROUGHLY}(-?{_CURRENCY}\s?{_AMOUNT}(\s?{_UNIT})?"
    rf"|{_AMOUNT}\s?{_UNIT}(\s?\d+\s?{_UNIT}){{0,2}}){_PER}"
)
_AMOUNT_AND_WORD = rf"{_ROUGHLY}{_AMOUNT}\s(?P<word>[^\W\d][^\s\d]*)"
# Among a few whole numbers, a level such as "2-10" or "3+" shows that all are bands.
_BAND = r"(?i)\d+ ?(-|to) ?\d+|\d+ ?(\+|or more)|(over|more than) \d+"


def refuse_disguised(column: Column) -> None:
    """Raise if text that is about to become categories stands for numbers, times or quantities."""
    ends = np.cumsum(column.counts)
    # Evenly spaced rows, and evenly spaced values: a mark such as "?" may fill most rows.
    rows = np.arange(0, ends[-1], ends[-1] // _SAMPLE + 1)
    by_row = np.searchsorted(ends, rows, side="right").tolist()
    by_value = range(0, len(ends), len(ends) // _SAMPLE + 1)
    sampled = sorted({*by_row, *by_value})
    sample = dict(zip(sampled, column.values[sampled], strict=True))
    if not any(type(cell) is not str or _DIGIT.search(cell) for cell in sample.values()):
        return

    in_rows, in_values = Counter(by_row).most_common(), [(k, 1) for k in by_value]

    def example_if_most(test: Callable[[Any], bool]) -> int | None:
        most = _more_than(len(by_row) / 2, test, sample, in_rows) or _more_than(
            max(10, 0.75 * len(by_value)), test, sample, in_values
        )
        return next(k for k, cell in sample.items() if test(cell)) if most else None

    alone = np.count_nonzero(column.counts == 1)
    few_levels = len(ends) <= MOST_LEVELS and alone <= max(4, len(ends) / 2)
    if example_if_most(_is_numeral) is not None:
        if few_levels and any(re.fullmatch(_BAND, _text_of(cell)) for cell in sample.values()):
            return
        raise ValueError(
            f"{column.title} is mostly numbers but is stored as text: {column.show_text()}. "
            "Convert it to numbers (check the decimal mark and the marks for missing values), "
            "or name it in categorical_features."
        )
    if few_levels:
        return
    unit = _shared_unit([_text_of(sample[k]) for k in by_value])
    for test, what, cure in (
        (_is_time, "dates or times", "dates or durations, as pandas.to_datetime does"),
        (lambda cell: _is_quantity(_text_of(cell), unit), "quantities", "numbers in one unit"),
    ):
        if (k := example_if_most(test)) is not None:
            raise ValueError(
                f"{column.title} is mostly {what} but is stored as text or mixed with other "
                f"values: {column.show(k)}. As categories they would lose their order. Convert "
                f"the column to {cure}, drop it, or name it in categorical_features."
            )


def _more_than(
    least: float, test: Callable[[Any], bool], sample: dict[int, Any], counts: list[tuple[int, int]]
) -> bool:
    """Whether the cells that pass count for more than `least`. Stops once too many fail."""
    possible = sum(count for _, count in counts)
    for k, count in counts:
        if possible <= least:
            break
        if not test(sample[k]):
            possible -= count
    return possible > least


def _text_of(cell: Any) -> str:
    """Empty for text that is too long to be one value."""
    text = str(cells.key_of(cell)).strip()
    return text if len(text) <= _LONGEST else ""


def _is_numeral(cell: Any) -> bool:
    kind = cells.kind_of(cell)
    if kind != "text":
        return kind == "number"
    return bool(_NUMERAL.fullmatch(str(cells.key_of(cell)).strip()))


def _is_time(cell: Any) -> bool:
    return cells.kind_of(cell) in cells.TIMES or bool(re.fullmatch(_TIME, _text_of(cell)))


def _word_after_amount(text: str) -> str | None:
    found = re.fullmatch(_AMOUNT_AND_WORD, text)
    return found["word"] if found else None


def _shared_unit(texts: list[str]) -> str | None:
    """Any word is a unit if most values end in it. A postcode's letters, as in 1234 AB, vary."""
    ((word, count),) = Counter(map(_word_after_amount, texts)).most_common(1)
    return word if count > len(texts) / 2 else None


def _is_quantity(text: str, unit: str | None) -> bool:
    return bool(re.fullmatch(_QUANTITY, text) or (unit and _word_after_amount(text) == unit))
