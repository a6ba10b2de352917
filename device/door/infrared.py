"""The infrared array's limits: short pulses, from three allowances that cannot borrow.

A cobweb can spend only WATCH and a live view only VIEW, so ENTRY is always there for a palm.
"""

from enum import Enum
from typing import NamedTuple

# One frame needs two frame times and the camera's latency, an estimated 60 ms.
LONGEST_PULSE_S = 0.3


class Allowance(NamedTuple):
    duty: float
    reserve_s: float


class Purpose(Enum):
    """Half the time in all. A guess at what a small array on a heat sink can bear."""

    WATCH = Allowance(duty=0.15, reserve_s=2)  # looking for a readable palm
    ENTRY = Allowance(duty=0.25, reserve_s=5)  # further frames of one
    VIEW = Allowance(duty=0.10, reserve_s=1)


class Infrared:
    def __init__(self, now: float) -> None:
        self._credit_s = {purpose: purpose.value.reserve_s for purpose in Purpose}
        self._counted_to = now
        self._pulse: Purpose | None = None
        self._pulse_ends = now

    @property
    def lit(self) -> bool:
        return self._pulse is not None

    def advance(self, now: float) -> None:
        elapsed_s, self._counted_to = now - self._counted_to, now
        for purpose, credit_s in self._credit_s.items():
            duty, reserve_s = purpose.value
            spent_s = min(elapsed_s, LONGEST_PULSE_S) if purpose is self._pulse else 0
            self._credit_s[purpose] = min(reserve_s, credit_s + duty * elapsed_s - spent_s)
        if now >= self._pulse_ends:
            self._pulse = None

    def affords(self, purpose: Purpose) -> bool:
        return self._credit_s[purpose] >= LONGEST_PULSE_S

    def light(self, purpose: Purpose, now: float) -> None:
        """Start a pulse if the allowance has one. One under way is never lengthened."""
        self.advance(now)
        if not self.lit and self.affords(purpose):
            self._pulse, self._pulse_ends = purpose, now + LONGEST_PULSE_S

    def darken(self, now: float) -> bool:
        """End the pulse, and say whether it had lasted until now."""
        self.advance(now)
        lasted, self._pulse = self.lit, None
        return lasted
