"""Names and Markdown that the report's parts share."""

from collections.abc import Iterable, Sequence

from trainer.qin.matcher import Matcher
from trainer.qin.settings import LABELLER_NAMES

DATABASE_NAMES = {"A": "A (CASIA)", "B": "B (PolyU)"}


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def points(share: float) -> str:
    """Per cent without the sign, to as many places as the papers give."""
    return f"{100 * share:.{3 if 0 < share < 0.001 else 2}f}"


def method_name(labeller: str, trained: bool) -> str:
    return LABELLER_NAMES[labeller] + (" + DBN" if trained else "")


def shift_name(matcher: Matcher) -> str:
    return f"±{matcher.shift_px} px"
