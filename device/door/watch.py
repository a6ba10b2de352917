"""When the camera looks next, and which allowance pays for its light."""

from enum import StrEnum

from device.door.infrared import Infrared, Purpose

WATCH_S = 0.4
# With a proximity sensor: often enough to notice a dead camera, and to let owners in if the
# sensor is what died.
CHECK_S = 4


class Sight(StrEnum):
    NOTHING = "nothing"
    SOMETHING = "something"  # that needs no more than watching
    HAND = "hand"  # being guided, not yet readable
    PALM = "palm"  # readable, and not yet decided

    @property
    def pressing(self) -> bool:
        return self in (Sight.HAND, Sight.PALM)


def due_look(
    infrared: Infrared, sight: Sight, waited_s: float, expecting: bool, viewed: bool
) -> Purpose | None:
    """`expecting` is False only while a proximity sensor says that nothing is near."""
    pause_s = WATCH_S if expecting or sight is not Sight.NOTHING else CHECK_S
    wanted = {
        Purpose.ENTRY: sight is Sight.PALM,
        Purpose.WATCH: sight.pressing or waited_s >= pause_s,
        Purpose.VIEW: viewed,
    }
    return next((it for it in wanted if wanted[it] and infrared.affords(it)), None)
