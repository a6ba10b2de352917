"""What one of the doctor's checks comes to."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from device.errors import PalmlatchError


class Result(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    result: Result
    detail: str
    remedy: str | None = None


def failure(message: str, remedy: str = "") -> Finding:
    """From a fault's message, which gives any remedy of its own after the first semicolon."""
    cause, _, own_remedy = message.partition("; ")
    return Finding(Result.FAILED, cause, own_remedy or remedy or "see `journalctl -u palmlatch`")


def attempt(check: Callable[[], Finding]) -> Finding:
    try:
        return check()
    except PalmlatchError as error:
        return failure(str(error))
    except OSError as error:
        return failure(str(error), "check the file's owner and the card")
    except Exception as error:  # drivers raise all kinds, and the later checks are still wanted
        return failure(repr(error), "run the installer again, and reboot")
