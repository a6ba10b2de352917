"""The vision process: takes one look at a time on the door's order, and reports what it saw.

It has no pins. It ends when the camera fails or the door goes, and the door starts another.
"""

import os
import socket
import sys
import time
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from pathlib import Path

from device.door import events
from device.door.notices import Finding
from device.door.watch import Sight
from device.errors import PalmlatchError
from device.hardware.board import Board, RaspberryPi
from device.hardware.camera import Camera
from device.identification import Identifier
from device.recognition.pipeline import Sample
from device.recognition.unusable import Unusable
from device.service import messages
from device.service.collector import SAME_HAND, Collector
from device.service.frames import Pair, Photographer
from device.service.messages import Look, Task
from device.service.presentation import Presentation
from device.settings import Settings
from device.settings_file import parse_settings
from device.simulation.rig import Rig
from device.storage.store import Store


class Vision:
    def __init__(
        self, link: socket.socket, state: Path, settings: Settings, board: Board, camera: Camera
    ) -> None:
        self._link, self._state, self._settings, self._board = link, state, settings, board
        self._photographer = Photographer(camera, self._switch)
        self._presentation = Presentation(self._tell)
        self._identifier: Identifier | None = None
        self._collector: Collector | None = None
        self._enrolment = 0
        self._told: dict[str, object] = {}

    def serve(self) -> None:
        while True:
            look = messages.receive(self._link).message
            self._tell(messages.Looked(self._look(look)))

    def _look(self, look: Look) -> Sight:
        identifier = self._catch_up()
        if look.enrolment != self._enrolment:
            if self._enrolment:
                self._presentation.dismiss()
            self._enrolment, self._collector = look.enrolment, None
        pair = self._photographer.take()
        if pair is None:
            return Sight.HAND
        if look.view:
            self._share(pair)
        reading: Sample | Unusable = Unusable.NO_HAND
        if not pair.reflecting.size:
            sight = self._presentation.saw_nothing()
        elif identifier is None:
            sight = Sight.SOMETHING
        else:
            try:
                reading = identifier.read(pair.own_light, exposure_us=pair.exposure_us)
                sight = self._consider(identifier, reading, pair, look)
            except (PalmlatchError, OSError) as error:
                self._fault("recognition", str(error))
                sight = Sight.SOMETHING
        palm = reading.crop.landmarks if isinstance(reading, Sample) else None
        self._photographer.meter(pair, palm, hand=reading is not Unusable.NO_HAND)
        return sight

    def _consider(
        self, identifier: Identifier, reading: Sample | Unusable, pair: Pair, look: Look
    ) -> Sight:
        presentation = self._presentation
        if look.task == Task.WAIT and not presentation.answered:
            return Sight.SOMETHING
        if isinstance(reading, Unusable):
            hidden = reading is Unusable.NO_HAND and pair.dazzled
            return presentation.saw_unusable(Unusable.TOO_BRIGHT if hidden else reading)
        if pair.swamped(reading.crop.landmarks):
            return presentation.saw_unusable(Unusable.TOO_BRIGHT)
        if not presentation.answered and self._collector and self._collector.is_first_hand(reading):
            return presentation.saw_unusable(SAME_HAND)
        if not presentation.saw_palm(reading.crop.landmarks):
            return Sight.SOMETHING
        if look.task == Task.ENROL:
            return self._enrol(identifier, reading, pair, look)
        return self._identify(identifier, reading, pair)

    def _identify(self, identifier: Identifier, sample: Sample, pair: Pair) -> Sight:
        time.tzset()  # the time zone may have been changed since
        now = datetime.now().astimezone() if self._board.time_is_known() else None
        decision = identifier.decide(sample, now)
        person = decision.person
        finding = vars(
            Finding(
                person=person.name if person else None,
                person_id=person.id if person else None,
                score=decision.score,
                threshold=decision.threshold,
                recogniser_id=decision.recogniser_id,
            )
        )
        if person and decision.admitted:
            match = events.PalmMatched(pair.taken_at, person.admin, **finding)
            return self._presentation.answer(match)
        refusal = events.PalmRefused(str(decision.reason), **finding)
        return (self._presentation.answer if person else self._presentation.unmatched)(refusal)

    def _enrol(self, identifier: Identifier, sample: Sample, pair: Pair, look: Look) -> Sight:
        if look.by_window and not look.second_hand and identifier.store.people.administrators():
            self._tell(events.AdministratorFound())
            return Sight.SOMETHING
        self._collector = self._collector or Collector(identifier)
        event = self._collector.offer(sample, pair.taken_at, look)
        if isinstance(event, events.FrameKept):
            self._tell(event)
            self._presentation.progressed()
        elif event:
            self._presentation.answer(event)
        return Sight.SOMETHING

    def _catch_up(self) -> Identifier | None:
        """None while the store or the model is broken; the live view works even so."""
        try:
            self._identifier = self._identifier or self._load()
            self._identifier.refresh()
        except (PalmlatchError, OSError) as error:
            self._fault("recognition", str(error))
            return None
        identifier = self._identifier
        self._fault("recognition", None)
        self._fault("palms", next(iter(identifier.damaged.values()), None))
        self._tell_change("loaded", messages.Loaded(identifier.model.id, len(identifier.gallery)))
        return identifier

    def _load(self) -> Identifier:
        store = Store(self._state)
        try:
            rate = self._settings.recognition.false_accept_rate
            return Identifier(store, rate, progress=lambda *_: self._tell(messages.Busy()))
        except BaseException:
            store.close()
            raise

    def _share(self, pair: Pair) -> None:
        with os.fdopen(os.memfd_create("frames"), "wb") as file:
            file.write(pair.lit.tobytes() + pair.unlit.tobytes())
            file.flush()
            height, width = pair.lit.shape
            frames = messages.Frames(height, width, pair.exposure_us)
            messages.send(self._link, frames, files=[file.fileno()])

    def _switch(self, on: bool) -> messages.Switched:
        self._tell(messages.SwitchAsked(on))
        return messages.receive(self._link).message

    def _fault(self, part: str, cause: str | None) -> None:
        self._tell_change(part, events.FaultChanged(part, cause))

    def _tell_change(self, topic: str, message: object) -> None:
        if self._told.get(topic) != message:
            self._told[topic] = message
            self._tell(message)

    def _tell(self, message: object) -> None:
        messages.send(self._link, message)


def main(link: socket.socket, state: Path) -> None:
    order = messages.receive(link).message
    settings = parse_settings(order.settings)
    board: Board = Rig(Path(order.rig)) if order.rig else RaspberryPi()
    with ExitStack() as undo:
        try:
            camera = undo.enter_context(closing(board.camera(settings)))
            Vision(link, state, settings, board, camera).serve()
        except PalmlatchError as error:  # said before closing, which may hang
            messages.send(link, events.FaultChanged("camera", str(error)))
    # Ending with an order unread would reset the link before the door had read the cause.
    while link.recv(messages.LARGEST_BYTES):
        pass


if __name__ == "__main__":
    with suppress(ConnectionError):
        main(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
