"""The demonstration: a new reader's first day, checked step by step."""

from collections.abc import Callable

from device.door.notices import Kind, Notice
from device.errors import PalmlatchError
from device.service.client import Reader
from device.simulation.reader import SimulatedReader
from device.simulation.replay import Narrator
from device.simulation.rig import Scene

OWNER, GUEST, STRANGER = 1, 2, 3  # identities of synthetic hands


def demonstrate(reader: SimulatedReader, say: Callable[[str], None]) -> None:
    """`reader` has nobody enrolled, and is left with the owner and the guest."""
    narrator = Narrator(reader, say)

    def present(label: str, scene: Scene, expected: Kind) -> None:
        _expect(narrator.present(f"  {label}", scene), expected)

    def enrol(label: str, scene: Scene) -> None:
        answer = reader.hold_for_enrolment(scene)
        say(f"  {label}: {answer}")
        _expect(answer, Kind.PALM_ENROLLED)

    say("1. The owner enrols by button, in the window that the installer opens.")
    with Reader(reader.state) as installer:
        installer.open_window()
    reader.press("enrol_button", long=True)
    say(f"  long press: {reader.notices[-1]}")
    enrol("right hand", Scene(OWNER))
    enrol("left hand", Scene(OWNER, "left"))

    say("2. The owner is admitted, and the door relocks.")
    present("owner's palm", Scene(OWNER, seed=1), Kind.ADMITTED)

    say("3. A stranger is refused, and the owner's palm on a screen is not even read.")
    present("stranger's palm", Scene(STRANGER, seed=2), Kind.REFUSED)
    present("screen", Scene(OWNER, seed=3, on_screen=True), Kind.UNUSABLE)

    say("4. The owner's palm authorises one more enrolment.")
    reader.press("enrol_button", long=True)
    say(f"  long press: {reader.notices[-1]}")
    present("owner's palm", Scene(OWNER, seed=4), Kind.ENROLMENT_AUTHORISED)
    enrol("guest's right hand", Scene(GUEST))
    reader.press("enrol_button")
    say(f"  short press: {reader.notices[-1]}")
    present("guest's palm", Scene(GUEST, seed=5), Kind.ADMITTED)

    say("5. The exit button needs no palm.")
    reader.press("exit_button")
    narrator.wait_for_relock()

    if reader.lock_history != ["held", "released"] * 3 + ["held"]:
        raise PalmlatchError(f"the demo went wrong: the lock was {reader.lock_history}")


def _expect(answer: Notice, kind: Kind) -> None:
    if answer.kind != kind:
        raise PalmlatchError(f"the demo went wrong: expected '{kind}', but got '{answer}'")
