"""How values are spelled in text files, in patterns that both Python and Arrow read."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection

# Missing among numbers or times. In a column of text they are words like any other. A dash is not
# among them, since accounts use it for zero.
MISSING = [
    *("", "?", ".", "\\N", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaT"),
    *("NaN", "nan", "NAN", "NULL", "null", "None", "none"),
]
NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
# A number that has been dressed up for a reader.
NUMERAL = (
    "^[-+\u2212(]*[$€£¥]?[ \u00a0]*-?[.,]?\\d[\\d.,'\uff0e\u2019_ \u00a0\u202f]*([eE][-+]?\\d+)?"
    "[ \u00a0]*[-%$€£¥)]*$"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = (
    r"(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d|\d{4}-W\d\d-\d|"
    rf"\d{{1,2}}[-. ]*{_MONTH}[-, ]*\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})(,?[ T:].*)?$"
)
# Digits that a number would not give back: 007, 1E3, or more than a double holds.
CODE = r"^[-+]?(0\d+|\d+[eE]\d+|\d{16,})$"
_VALUES = [re.compile(each) for each in (NUMBER, NUMERAL, TIME, "(?i)(true|false)$")]


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a time or a truth value."""
    return any(form.match(cell) for form in _VALUES)


def plainly(word: str) -> str:
    """Equal for text that looks the same, however its accents and spaces are stored."""
    return unicodedata.normalize("NFC", word).replace("\u00a0", " ").strip()


def folded(word: str) -> str:
    return plainly(word).lower()


def loosely(word: str) -> str:
    """Equal for text that a typist, a spreadsheet or a wrong encoding changed, as 007 to 7."""
    bare = folded(word).encode("ascii", "ignore").decode()
    return (
        bare.lstrip("0").removesuffix(".0").removesuffix(".") if len(bare) > len(word) / 3 else word
    )


def matcher(known: Collection[str], *, case_sensitive: bool = False) -> Callable[[str], str]:
    """Gives the known spelling of a word, if just one matches it, and otherwise the word."""
    exact, key = set(known), plainly if case_sensitive else folded
    keys = list(map(key, exact))
    counts, spelling = Counter(keys), dict(zip(keys, exact, strict=True))
    if len(counts) < len(keys) and not case_sensitive:
        # Whoever has both "a" and "A" means something by the case.
        return matcher(known, case_sensitive=True)
    return lambda word: word if word in exact or counts[key(word)] != 1 else spelling[key(word)]
