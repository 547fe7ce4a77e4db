"""How values are spelled in text files, in patterns that both Python and Arrow read."""

import unicodedata

# Missing among numbers or times. In a column of text they are words like any other. A dash is not
# among them, since accounts use it for zero.
MISSING = [
    *("", "?", ".", "\\N", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaT"),
    *("NaN", "nan", "NAN", "NULL", "null", "None", "none"),
]
TRUE, FALSE = ["true", "True", "TRUE"], ["false", "False", "FALSE"]

NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
# A number that has been dressed up for a reader.
NUMERAL = (
    "^[-+\u2212(]*[$€£¥]?[ \u00a0]*-?[.,]?\\d[\\d.,'\u2019_ \u00a0\u202f]*([eE][-+]?\\d+)?"
    "[ \u00a0]*[-%$€£¥)]*$"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = (
    r"(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d\d|"
    rf"\d{{1,2}}[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})([ T:].*)?$"
)
# Digits that a number would not give back: 007, 1E3, or more than a double holds.
CODE = r"^[-+]?(0\d|\d+[eE]\d+$|\d{16})"


def plainly(word: str) -> str:
    """Equal for text that looks the same, however its accents and spaces are stored."""
    return unicodedata.normalize("NFC", word).replace("\u00a0", " ").strip()


def loosely(word: str) -> str:
    """Equal for text that a typist or a spreadsheet may have changed, as from 007 to 7."""
    folded = unicodedata.normalize("NFKC", word).casefold().strip()
    return folded.lstrip("0").removesuffix(".0").removesuffix(".")
