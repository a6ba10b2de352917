"""Progress bars: on standard error, only at a terminal, and gone when done."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    return tqdm(items, doing, total, leave=False, disable=None)
