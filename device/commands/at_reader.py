"""`palmlatch enrol NAME` without images: the running reader takes the frames."""

from contextlib import suppress
from pathlib import Path

from device.commands.reader import say
from device.door.enrolling import Stage
from device.door.notices import Kind, Notice, Status
from device.errors import PalmlatchError
from device.service.client import NotRunningError, Reader
from device.storage.store import Store


def enrol_at_reader(state: Path, name: str, admin: bool = False) -> None:
    with Reader(state) as reader:
        Store(state, create=True).close()
        reader.watch()
        reader.start_enrolment(name, admin)
        try:
            end = _follow(reader)
        except (KeyboardInterrupt, BrokenPipeError):  # nobody else may enrol under this name
            with suppress(NotRunningError):
                reader.cancel_enrolment()
            raise
    if end.kind == Kind.ENROLMENT_FAILED:
        raise PalmlatchError(f"nothing is stored for {name}: {end.reason}")
    say(f"Enrolled {end.person}: {end.reason}.")


def _follow(reader: Reader) -> Notice:
    say("Hold an open palm over the reader, and shift it a little after each beep.")
    advice = None
    for news in reader.news():
        match news:
            case Status() if news.advice and news.advice != advice:
                say(f"  {(advice := news.advice)}")
            case Notice(Kind.FRAME_KEPT, reason):
                say(f"  {reason}")
            case Notice(Kind.PALM_ENROLLED, Stage.FIRST_HAND):
                say("That hand is saved. Now show the other, or wait to skip it.")
            case Notice(Kind.ENROLMENT_FINISHED | Kind.ENROLMENT_FAILED):
                return news
    raise AssertionError("the news has no end")
