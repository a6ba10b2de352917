"""Writes notices to the journal and the audit log, in threads, so that no card stalls the door.

While the log fails, the latest entries wait in memory and are written once it works.
"""

import math
import queue
import sys
import threading
import time
from collections import deque
from contextlib import closing, suppress
from pathlib import Path

from device.door.notices import Kind, Notice
from device.storage import audit

MOST_WAITING = 10_000
RETRY_S = 1
LAST_WRITE_S = 2
UNUSABLE_EVERY_S = 600  # per reason, between decisions: a cobweb must not wear out the card
# The store logs enrolled palms itself.
UNLOGGED = (Kind.FRAME_KEPT, Kind.PALM_ENROLLED, Kind.ENROLMENT_FINISHED)
LOGGED_AS: dict[str, tuple[audit.Kind, str]] = {
    Kind.ADMITTED: (audit.Kind.ADMITTED, "{reason}"),
    Kind.REFUSED: (audit.Kind.REFUSED, "{reason}"),
    Kind.UNUSABLE: (audit.Kind.REFUSED, "unreadable: {reason}"),
    Kind.UNLOCKED: (audit.Kind.DOOR, "unlocked: {reason}"),
    Kind.LOCKED: (audit.Kind.DOOR, "locked: {reason}"),
    Kind.PAUSED: (audit.Kind.ALARM, "paused for {reason}"),
    Kind.ALARM: (audit.Kind.ALARM, "{reason}"),
    Kind.ALARM_CLEARED: (audit.Kind.ALARM, "cleared: {reason}"),
    Kind.FAULT: (audit.Kind.FAULT, "{reason}"),
    Kind.FAULT_CLEARED: (audit.Kind.FAULT, "cleared: {reason}"),
}
OTHERWISE = (audit.Kind.SERVICE, "{kind}: {reason}")


class Recorder:
    def __init__(self, state: Path) -> None:
        self.fault: str | None = None
        self._state = state
        self._lines: queue.Queue[str] = queue.Queue(MOST_WAITING)
        self._entries: deque[tuple[audit.Event, str]] = deque(maxlen=MOST_WAITING)
        self._unusable_at: dict[str, float] = {}
        self._wake = threading.Event()
        self._closing = False
        self._logger = threading.Thread(target=self._log, daemon=True)
        self._logger.start()
        threading.Thread(target=self._print, daemon=True).start()

    def record(self, notice: Notice, now: float) -> None:
        if notice.kind == Kind.UNUSABLE:
            if now - self._unusable_at.get(notice.reason, -math.inf) < UNUSABLE_EVERY_S:
                return
            self._unusable_at[notice.reason] = now
        elif notice.kind in (Kind.ADMITTED, Kind.REFUSED):
            self._unusable_at.clear()
        with suppress(queue.Full):
            self._lines.put_nowait(f"{notice}\n")
        if notice.kind not in UNLOGGED:
            self._entries.append((_entry(notice), notice.recogniser_id))
            self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._logger.join(LAST_WRITE_S)

    def _print(self) -> None:
        # Unbuffered, since a thread stuck inside sys.stdout would hang the interpreter's exit.
        with suppress(OSError), open(sys.stdout.fileno(), "wb", 0, closefd=False) as journal:
            while True:
                journal.write(self._lines.get().encode())

    def _log(self) -> None:
        batch: list[tuple[audit.Event, str]] = []
        with closing(audit.AuditLog(self._state)) as log:
            while batch or self._entries or not self._closing:
                self._wake.wait(RETRY_S if batch else None)
                self._wake.clear()
                batch += (self._entries.popleft() for _ in range(len(self._entries)))
                del batch[:-MOST_WAITING]
                try:
                    _write(log, batch)
                except Exception as error:  # whatever it is, it must show as a fault
                    self.fault = str(error)
                    if self._closing:
                        return
                else:
                    self.fault = None
                    batch.clear()


def _entry(notice: Notice) -> audit.Event:
    kind, wording = LOGGED_AS.get(notice.kind, OTHERWISE)
    detail = wording.format(kind=notice.kind, reason=notice.reason).removesuffix(": ")
    return audit.Event(
        kind, detail, notice.person, notice.person_id, notice.score, notice.threshold, time.time()
    )


def _write(log: audit.AuditLog, batch: list[tuple[audit.Event, str]]) -> None:
    with log.writing():
        for event, recogniser_id in batch:
            if event.kind is audit.Kind.ADMITTED:
                log.record_admission(event, recogniser_id)
            else:
                log.append([event])
