"""The door process's side of seeing: orders each look, lights it, and answers those who wait."""

import math
import os
from collections.abc import Iterator

from device.door import events
from device.door.controller import Door
from device.door.enrolling import Stage
from device.door.infrared import Infrared, Purpose
from device.door.watch import Sight, due_look
from device.hardware.pins import Pins
from device.service import messages
from device.service.control import Client
from device.service.messages import Look, Task
from device.service.supervisor import Supervisor


class Lookout:
    def __init__(self, vision: Supervisor, pins: Pins, now: float) -> None:
        self._vision, self._pins = vision, pins
        self._infrared = Infrared(now)
        self._purpose = Purpose.WATCH
        self._sight = Sight.NOTHING
        self._ordered_at = -math.inf
        self._viewers: set[Client] = set()
        self._next_waiters: set[Client] = set()
        self._waiters: set[Client] = set()
        self.loaded: messages.Loaded | None = None

    def add_viewer(self, client: Client) -> None:
        self._viewers.add(client)

    def add_waiter(self, client: Client) -> None:
        self._next_waiters.add(client)

    def poll(self, now: float) -> Iterator[events.Event]:
        self._infrared.advance(now)
        if not self._vision.link:
            self._infrared.darken(now)
        self._pins.write({"infrared": self._infrared.lit})
        for packet in self._vision.poll(now):
            match packet.message:
                case events.Event() as event:
                    yield event
                case messages.SwitchAsked(on):
                    self._switch(on, now)
                case messages.Looked(sight):
                    self._sight = Sight(sight)
                case messages.Loaded() as loaded:
                    self.loaded = loaded
                case messages.Frames() as frames if packet.file is not None:
                    for viewer in self._viewers:
                        viewer.send(frames, packet.file)
                    os.close(packet.file)
                    _answer(self._viewers, messages.Done())

    def order(self, door: Door, near: bool, now: float) -> None:
        for clients in (self._viewers, self._next_waiters, self._waiters):
            clients -= {client for client in clients if client.closed}
            if not self._vision.link:
                _answer(clients, messages.Declined("the camera is not running; see the status"))
        if not self._vision.idle:
            return
        if not self._sight.pressing:
            _answer(self._waiters, messages.Done())
        waited_s = math.inf if self._next_waiters else now - self._ordered_at
        expecting = near or door.enrolling.session is not None
        purpose = due_look(self._infrared, self._sight, waited_s, expecting, bool(self._viewers))
        if purpose:
            self._purpose, self._ordered_at = purpose, now
            self._waiters |= self._next_waiters
            self._next_waiters.clear()
            self._vision.send(_look(door, view=bool(self._viewers)))

    def _switch(self, on: bool, now: float) -> None:
        if on:
            self._infrared.light(self._purpose, now)
        lit = self._infrared.lit if on else self._infrared.darken(now)
        self._pins.write({"infrared": self._infrared.lit})  # before saying so
        self._vision.send(messages.Switched(now, lit))


def _answer(clients: set[Client], answer: object) -> None:
    while clients:
        clients.pop().send(answer)


def _look(door: Door, view: bool) -> Look:
    session = door.enrolling.session
    if session is None or session.stage is Stage.AUTHORISING:
        return Look(Task.WAIT if door.paused else Task.IDENTIFY, view)
    return Look(
        Task.ENROL,
        view,
        enrolment=session.number,
        second_hand=session.stage is Stage.SECOND_HAND,
        name=session.name,
        administrator=session.administrator,
        by_window=session.by_window,
    )
