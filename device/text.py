"""Other people's text, made safe for a terminal or a spreadsheet."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Control characters, line breaks, changes of writing direction, and undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def without_formulas(text: str) -> str:
    """An apostrophe keeps a cell from running. Some locales also split cells at a semicolon."""
    return re.sub(r"""(^|;)(?=[\s"]*[-=+@])""", r"\1'", printable(text))


@lru_cache(4096)  # a log repeats its names and reasons
def spreadsheet_text(text: str) -> str:
    """Nor is it taken for a number or a date."""
    return re.sub(r"^(?=\d)", "'", without_formulas(text))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    padded = (
        (cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        for line in lines
    )
    return "\n".join("  ".join(cells).rstrip() for cells in padded)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (each for each in text if unicodedata.category(each) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in shown)
