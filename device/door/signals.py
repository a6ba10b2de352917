"""What the two lights and the buzzer say."""

from enum import StrEnum
from typing import NamedTuple

BEAT_S = 0.1
CUE_S = 1.5  # how long an answer shows
SIREN_S = 60  # a cut wire must not sound all night


class Signal(StrEnum):
    STARTING = "starting"
    READY = "ready"
    READING = "reading"
    ADJUST = "adjust your hand"
    ADMITTED = "admitted"
    REFUSED = "refused"
    PAUSED = "paused"
    AUTHORISE = "show an administrator's palm"
    ENROLLING = "enrolling"
    FRAME_KEPT = "frame kept"
    SECOND_HAND = "show the other hand"
    ENROLLED = "enrolled"
    ALARM = "alarm"
    FAULT = "fault"


class Pattern(NamedTuple):
    """One character a beat. The lights repeat: g green, r red, b both. The buzzer plays once."""

    lights: str
    buzzer: str = ""


PATTERNS = {
    Signal.STARTING: Pattern("b........."),
    Signal.READY: Pattern("g" + "." * 29),
    Signal.READING: Pattern("b"),
    Signal.ADJUST: Pattern("bb.."),
    Signal.ADMITTED: Pattern("g", "##"),
    Signal.REFUSED: Pattern("r", "#.#.#"),
    Signal.PAUSED: Pattern("r" * 10 + "." * 10),
    Signal.AUTHORISE: Pattern("r.r.ggg..."),
    Signal.ENROLLING: Pattern("gggrrr"),
    Signal.FRAME_KEPT: Pattern("ggg...", "#"),
    Signal.SECOND_HAND: Pattern("g.g.rrr..."),
    Signal.ENROLLED: Pattern("g.", "#.#####"),
    Signal.ALARM: Pattern("r.", "#####....." * SIREN_S),
    Signal.FAULT: Pattern("r.r......."),
}


def levels(signal: Signal, elapsed_s: float) -> dict[str, bool]:
    """Which outputs are on, that long after the signal began."""
    lights, buzzer = PATTERNS[signal]
    beat = int(elapsed_s / BEAT_S)
    light = lights[beat % len(lights)]
    return {"green": light in "gb", "red": light in "rb", "buzzer": buzzer[beat : beat + 1] == "#"}
