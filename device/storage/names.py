"""Names of people and schedules, in any script."""

import unicodedata

from device.errors import PalmlatchError
from device.text import printable

MAX_CHARACTERS = 100


def clean_name(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise PalmlatchError(f"a name has at most {MAX_CHARACTERS} characters")
    if printable(text) != text:
        raise PalmlatchError(f"the name '{printable(text)}' holds control characters or bad UTF-8")
    if not name_key(text):
        raise PalmlatchError("a name cannot be blank")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, invisible marks or accents' encoding."""
    folded = unicodedata.normalize("NFKC", printable(name)).casefold()
    if not folded.isascii():
        folded = "".join(each for each in folded if unicodedata.category(each) != "Cf")
    return " ".join(folded.split())
