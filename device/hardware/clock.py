"""Whether the time of day can be trusted. Without a source, a Pi resumes from its last shutdown."""

import ctypes
import time
from pathlib import Path

# timesyncd makes this at its first answer after boot; it outlasts a later network outage.
SYNCHRONISED = Path("/run/systemd/timesync/synchronized")
CLOCKS = Path("/sys/class/rtc")
TIME_ERROR = 5  # adjtimex(2)
TIMEX_BYTES = 512  # room for any architecture's struct timex; all zero, it only reads
EARLIEST_S = 1_735_689_600  # 2025: a clock that lost its battery restarts in 1970 or 2000
LARGEST_DISAGREEMENT_S = 120


def time_is_known() -> bool:
    return SYNCHRONISED.exists() or _kernel_is_synchronised() or _battery_clock_agrees()


def _kernel_is_synchronised() -> bool:
    """How chrony and ntpd show it."""
    return 0 <= ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(TIMEX_BYTES)) < TIME_ERROR


def _battery_clock_agrees() -> bool:
    for clock in CLOCKS.glob("rtc*/since_epoch"):
        try:
            seconds = int(clock.read_text())
        except OSError:  # how a driver says that its oscillator has stopped
            continue
        if seconds >= EARLIEST_S and abs(seconds - time.time()) <= LARGEST_DISAGREEMENT_S:
            return True
    return False
