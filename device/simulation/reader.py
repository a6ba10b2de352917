"""The real service, started on a simulated rig, and the things a person can do at its door."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from device.door.enrolling import SPACING_S
from device.door.notices import Kind, Notice, Status
from device.door.switches import BOUNCE_S, LONG_PRESS_S
from device.errors import PalmlatchError
from device.hardware.pins import ACTIVE_WHEN_GROUNDED
from device.service.client import NotRunningError, Reader
from device.service.loop import serve
from device.service.messages import Health
from device.settings_file import load_settings
from device.simulation.rig import CameraState, Rig, Scene

PATIENCE_S = 120
ANSWERS = (Kind.ADMITTED, Kind.REFUSED, Kind.UNUSABLE, Kind.ENROLMENT_AUTHORISED)
ENROLMENT_ANSWERS = (Kind.PALM_ENROLLED, Kind.ENROLMENT_FINISHED, Kind.ENROLMENT_FAILED)


class SimulatedReader:
    """Each action returns once the service has reacted. Threads may share one.

    With `real_time`, frames take as long as a camera's, so that a person can follow the lights.
    """

    def __init__(self, state: Path, *, real_time: bool = False) -> None:
        self.state = state
        self.settings = load_settings(state)
        self.notices: deque[Notice] = deque(maxlen=1000)
        self._folder = tempfile.TemporaryDirectory(prefix="palmlatch-rig-")
        self.rig = Rig(Path(self._folder.name))
        self.rig.wires.real_time = real_time
        self._reader: Reader | None = None
        self._turn = threading.RLock()
        for contact in ("door_contact", "tamper"):
            if (pin := getattr(self.settings.pins, contact)) is not None:
                self.rig.wires.grounded[pin] = True

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.rig.wires.camera = CameraState.WORKING
        self.stop()
        self._folder.cleanup()

    def start(self) -> None:
        """Returns when the service has taken its first look, or has failed to."""
        errors = self.rig.rig / "errors"
        with errors.open("wb") as file:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, self.state, self.rig.rig],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=file,
            )

        def answers() -> bool:
            if self.process.poll() is not None:
                raise PalmlatchError(errors.read_text().strip() or "the service has stopped")
            try:
                return self.health().pid == self.process.pid
            except NotRunningError:
                return False

        self.wait_until(answers)
        with suppress(PalmlatchError), Reader(self.state) as reader:  # its camera may be dead
            self._look(reader)

    def stop(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None
        self.process.terminate()
        self.process.send_signal(signal.SIGCONT)
        self.process.communicate()

    @property
    def relay_changes(self) -> int:
        return self.rig.wires.changes[self.settings.pins.lock]

    @property
    def lock_history(self) -> list[str]:
        """Every level that the lock's pin has had."""
        return [("held", "released")[change % 2] for change in range(self.relay_changes + 1)]

    def is_on(self, output: str) -> bool:
        return self.rig.wires.high[getattr(self.settings.pins, output)]

    def status(self) -> Status:
        """It also brings `notices` up to date."""
        return self._ask()[0]

    def health(self) -> Health:
        return self._ask()[1]

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if time.monotonic() > deadline:
                raise PalmlatchError("the simulated reader did not respond")
            time.sleep(0.01)

    def skip(self, seconds: float) -> None:
        """Move the service's monotonic clock forward."""
        with self._turn:
            self.rig.wires.skipped_s += seconds
            self.status()

    def switch(self, part: str, active: bool) -> None:
        """Press or release a button, open or close a contact, or come near the sensor."""
        pin = getattr(self.settings.pins, part)
        if pin is None:
            raise PalmlatchError(f"[pins] {part} is not fitted")
        self.rig.wires.grounded[pin] = active == ACTIVE_WHEN_GROUNDED[part]
        self.status()
        self.skip(2 * BOUNCE_S)

    def press(self, button: str, *, long: bool = False) -> None:
        self.switch(button, True)
        self.skip(LONG_PRESS_S if long else 0)
        self.switch(button, False)

    def show(self, scene: Scene) -> Notice | None:
        """Leave `scene` in view, and return the reader's answer to it if there is one."""
        return self._answer_to(scene, ANSWERS)

    def withdraw(self) -> None:
        self.show(Scene())

    def present(self, scene: Scene) -> Notice | None:
        with self._turn:
            answer = self.show(scene)
            self.withdraw()
            return answer

    def hold_for_enrolment(self, scene: Scene) -> Notice:
        """Keep a hand in view until the enrolment under way takes it or ends."""
        with self._turn:
            while not (answer := self._answer_to(scene, ENROLMENT_ANSWERS, SPACING_S)):
                if not self.status().enrolment:
                    raise PalmlatchError("the reader is not enrolling")
            self.withdraw()
            return answer

    def _answer_to(self, scene: Scene, kinds: tuple[Kind, ...], wait_s: float = 0) -> Notice | None:
        with self._turn:
            self.status()
            last = self.notices[-1] if self.notices else None
            self.rig.wires.skipped_s += wait_s
            self.rig.scene = scene
            assert self._reader
            self._look(self._reader)
            self.status()
            answer = None
            for notice in reversed(self.notices):
                if notice is last:
                    break
                answer = notice if notice.kind in kinds else answer
            return answer

    def _look(self, reader: Reader) -> None:
        """Drawing hands on a slow machine must not use up the door's time limits."""
        self.rig.wires.slowed = not self.rig.wires.real_time
        try:
            reader.look()
        finally:
            self.rig.wires.slowed = False

    def _ask(self) -> tuple[Status, Health]:
        with self._turn:
            try:
                answer = self._connected().status()
            except NotRunningError:  # dropped for not listening, or restarted
                self._reader = None
                answer = self._connected().status()
            news = self._connected().news(patience_s=0)
            self.notices += (each for each in news if isinstance(each, Notice))
            return answer

    def _connected(self) -> Reader:
        if not self._reader:
            reader = Reader(self.state)
            reader.watch()
            self._reader = reader
        return self._reader


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        serve(Path(sys.argv[1]), Rig(Path(sys.argv[2])))
    except PalmlatchError as error:
        sys.exit(str(error))
