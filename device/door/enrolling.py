"""Who may enrol at the reader, and for how long.

Frames are collected only after an administrator's palm, a command, or a long press within the
first administrator's window. Each of those is good for one person.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from device.door.notices import Kind, Notice

WINDOW_S = 600
FRAMES_PER_HAND = 4
SPACING_S = 1  # time to shift the hand, so that the frames differ as later visits will
HAND_S = 15  # from a hand's first good frame
# To begin each stage. The second hand's is short because nobody has to stay and watch it.
AUTHORISING_S, FIRST_HAND_S, SECOND_HAND_S = 15, 30, 10


class Stage(StrEnum):
    AUTHORISING = "authorising"
    FIRST_HAND = "first hand"
    SECOND_HAND = "second hand"


@dataclass
class Session:
    number: int
    stage: Stage
    deadline: float
    name: str | None = None  # None leaves the naming to the store
    administrator: bool = False
    by_window: bool = False
    frames: int = 0


class Enrolling:
    def __init__(self) -> None:
        self.session: Session | None = None
        self.window_ends = math.inf
        self._sessions = 0

    @property
    def stage(self) -> Stage | None:
        return self.session.stage if self.session else None

    def advance(self, now: float) -> Iterator[Notice]:
        if self.session and now >= self.session.deadline:
            yield from self.end("timed out")
        if now >= self.window_ends:
            yield from self.close_window("timed out")

    def open_window(self, now: float) -> Iterator[Notice]:
        self.window_ends = now + WINDOW_S
        yield Notice(Kind.WINDOW_OPENED, "the next long press enrols the first administrator")

    def close_window(self, reason: str) -> Iterator[Notice]:
        if self.window_ends < math.inf:
            self.window_ends = math.inf
            yield Notice(Kind.WINDOW_CLOSED, reason)

    def start_by_button(self, now: float) -> Iterator[Notice]:
        if self.window_ends < math.inf:
            session = self._start(Stage.FIRST_HAND, now + FIRST_HAND_S)
            session.administrator = session.by_window = True
            yield Notice(Kind.ENROLMENT_STARTED, "by button, for the first administrator")
        else:
            self._start(Stage.AUTHORISING, now + AUTHORISING_S)
            yield Notice(Kind.ENROLMENT_STARTED, "by button, awaiting an administrator's palm")

    def start_by_command(self, name: str, administrator: bool, now: float) -> Iterator[Notice]:
        session = self._start(Stage.FIRST_HAND, now + FIRST_HAND_S)
        session.name, session.administrator = name, administrator
        yield Notice(Kind.ENROLMENT_STARTED, "by command", person=name)

    def administrator_found(self, now: float) -> Iterator[Notice]:
        yield from self.close_window("there is an administrator")
        if self.session and self.session.by_window and self.stage is Stage.FIRST_HAND:
            yield from self.start_by_button(now)

    def authorise(self, now: float) -> None:
        self._start(Stage.FIRST_HAND, now + FIRST_HAND_S)

    def frame_kept(self, session: Session, now: float) -> Iterator[Notice]:
        if not session.frames:
            session.deadline = now + HAND_S
        session.frames += 1
        yield Notice(Kind.FRAME_KEPT, f"{session.stage}, frame {session.frames}")

    def palm_enrolled(self, session: Session, person: str, now: float) -> Iterator[Notice]:
        yield Notice(Kind.PALM_ENROLLED, session.stage, person=person)
        if session.administrator:
            yield from self.close_window("there is an administrator")
        if session.stage is Stage.SECOND_HAND:
            self.session = None
            yield Notice(Kind.ENROLMENT_FINISHED, "both hands", person=person)
        else:
            session.stage, session.deadline = Stage.SECOND_HAND, now + SECOND_HAND_S
            session.name, session.frames = person, 0

    def end(self, reason: str) -> Iterator[Notice]:
        session, self.session = self.session, None
        if session and session.stage is Stage.SECOND_HAND:
            reason = f"one hand (the second: {reason})"
            yield Notice(Kind.ENROLMENT_FINISHED, reason, person=session.name)
        elif session:
            yield Notice(Kind.ENROLMENT_FAILED, reason, person=session.name)

    def _start(self, stage: Stage, deadline: float) -> Session:
        self._sessions += 1
        self.session = Session(self._sessions, stage, deadline)
        return self.session
