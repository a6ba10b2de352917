"""Image files through the real service, one presentation each, with the waits skipped."""

from collections.abc import Callable, Iterable
from pathlib import Path

from device.door.notices import Kind, Notice
from device.errors import PalmlatchError
from device.images import read_frame
from device.recognition.unusable import Unusable
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene

BETWEEN_PEOPLE_S = 2
BLINDING_FAULTS = ("camera", "vision", "recognition")


class Narrator:
    """Presents things to a reader, and says what it answered and what its relay's pin did."""

    def __init__(self, reader: SimulatedReader, say: Callable[[str], None]) -> None:
        self._reader, self._say = reader, say
        self._relay_changes = 0
        self._check()

    def present(self, label: str, scene: Scene) -> Notice:
        reader = self._reader
        answer = reader.present(scene) or Notice(Kind.UNUSABLE, Unusable.NO_HAND)
        self._check()
        self._say(f"{label}: {answer}")
        self.wait_for_relock()
        if pause_s := reader.status().pause_left_s:
            self._say(f"  reader paused for {pause_s:.0f} s")
        reader.skip(pause_s or BETWEEN_PEOPLE_S)
        return answer

    def wait_for_relock(self) -> None:
        self._report_relay()
        if self._reader.is_on("lock"):
            unlock_s = self._reader.settings.lock.unlock_s
            self._reader.skip(unlock_s)
            self._report_relay(f" after {unlock_s:g} s")

    def _report_relay(self, when: str = "") -> None:
        while self._relay_changes < self._reader.relay_changes:
            self._relay_changes += 1
            released = self._relay_changes % 2
            self._say("  relay on: door unlocked" if released else f"  relay off: relocked{when}")

    def _check(self) -> None:
        for part, cause in self._reader.status().faults.items():
            if part in BLINDING_FAULTS:
                raise PalmlatchError(cause if part == "recognition" else f"{part}: {cause}")


def replay(state: Path, images: Iterable[Path], say: Callable[[str], None]) -> list[Path]:
    """Returns the files that could not be read."""
    unreadable = []
    with SimulatedReader(state) as reader:
        narrator = Narrator(reader, say)
        for image in images:
            try:
                read_frame(image)
            except PalmlatchError as error:
                say(str(error))
                unreadable.append(image)
            else:
                narrator.present(str(image), Scene(image=str(image.absolute())))
    return unreadable
