"""The door process: the only owner of the pins and their deadlines.

Nothing in its loop waits on a card, a camera or a client, and it imports no recognition code.
"""

import os
import select
import signal
import socket
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

from device.door import events
from device.door.controller import Door
from device.door.notices import Kind, Notice, Status
from device.door.switches import Switches
from device.errors import PalmlatchError
from device.hardware.board import Board
from device.hardware.pins import Pins
from device.service import messages
from device.service.control import Client, Control
from device.service.lookout import Lookout
from device.service.recorder import Recorder
from device.service.supervisor import Supervisor
from device.service.systemd import Watchdog, note_pins
from device.settings import Settings
from device.settings_file import load_settings

TICK_S = 0.02


def serve(state: Path, board: Board) -> None:
    """Run until SIGTERM, SIGINT or SIGHUP. However it ends, the outputs go low first."""
    if not state.is_dir():
        raise PalmlatchError(f"{state} does not exist; run `palmlatch commission` to make it")
    settings = load_settings(state)
    stops: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: stops.append(received))
    with ExitStack() as undo:
        control = undo.enter_context(closing(Control(state)))
        factory = undo.enter_context(closing(board.pin_factory()))
        note_pins(settings.pins)
        recorder = undo.enter_context(closing(Recorder(state)))
        rig = str(board.rig) if board.rig else None
        vision = Supervisor(state, messages.Configure(asdict(settings), rig), board.now())
        undo.callback(vision.close)
        pins = undo.enter_context(closing(Pins(settings.pins, factory)))
        service = Service(settings, board, pins, vision, control, recorder)
        service.announce([Notice(Kind.STARTED, "on a simulated rig" if rig else "")])
        undo.callback(service.announce, [Notice(Kind.STOPPED)])
        watchdog = Watchdog()
        ready: list[socket.socket] = []
        while not stops:
            service.turn(ready)
            watchdog.feed()
            links = control.links + ([vision.link] if vision.link else [])
            ready = select.select(links, [], [], TICK_S)[0]


class Service:
    def __init__(
        self,
        settings: Settings,
        board: Board,
        pins: Pins,
        vision: Supervisor,
        control: Control,
        recorder: Recorder,
    ) -> None:
        self._board, self._pins, self._vision = board, pins, vision
        self._control, self._recorder = control, recorder
        self._now = self._started_at = board.now()
        self._door = Door(settings, self._now)
        self._switches = Switches(pins.read())
        self._lookout = Lookout(vision, pins, self._now)
        self._published: Status | None = None

    def turn(self, ready: list[socket.socket]) -> None:
        door, now = self._door, self._board.now()
        self._now = now
        self.announce(door.advance(now))
        for event in self._switches.poll(self._pins.read(), now):
            self.announce(door.handle(event))
        for event in self._lookout.poll(now):
            self.announce(door.handle(event))
        for client, request in self._control.requests(ready, now):
            self._answer(client, request)
        for part, cause in {"log": self._recorder.fault, "commands": self._control.fault}.items():
            self.announce(door.handle(events.FaultChanged(part, cause)))
        if (status := door.status()) != self._published:
            self._published = status
            self._control.publish(status)
        self._lookout.order(door, self._switches.levels.get("proximity", True), now)

    def announce(self, notices: Iterable[Notice]) -> None:
        """The pins move first, so that what is announced is already so."""
        self._pins.write(self._door.outputs())
        for notice in notices:
            self._recorder.record(notice, self._now)
            self._control.publish(notice)

    def _answer(self, client: Client, request: object) -> None:
        match request:
            case messages.ViewAsked():
                return self._lookout.add_viewer(client)
            case messages.LookAsked():
                return self._lookout.add_waiter(client)
            case messages.StatusAsked():
                client.send(self._door.status())
                client.send(self._health())
            case messages.WatchAsked():
                client.watching = True
                client.send(self._door.status())
            case events.Command():
                try:
                    self.announce(self._door.handle(request))
                except (PalmlatchError, TypeError) as error:
                    return client.send(messages.Declined(str(error)))
            case _:
                return client.send(messages.Declined("that is not a request"))
        return client.send(messages.Done())

    def _health(self) -> messages.Health:
        loaded = self._lookout.loaded
        return messages.Health(
            pid=os.getpid(),
            vision_pid=self._vision.pid,
            uptime_s=self._now - self._started_at,
            simulated=self._board.rig is not None,
            model=loaded.model if loaded else None,
            palms=loaded.palms if loaded else None,
        )
