"""For `demo --console` alone: the things that a person would do at the door."""

from itertools import count
from typing import Any

from flask import Blueprint, abort

from device.recognition.landmarks import Side
from device.simulation.demo import GUEST, OWNER, STRANGER
from device.simulation.reader import SimulatedReader
from device.simulation.rig import Scene

HANDS = {"owner": OWNER, "guest": GUEST, "stranger": STRANGER, "newcomer": STRANGER + 1}
MANNERS: dict[str, dict[str, Any]] = {
    "well": {},
    "far": {"scale": 0.55},
    "close": {"scale": 2.2},
    "sunlit": {"sunlight": 8},
    "screen": {"on_screen": True},
}


def simulation_api(reader: SimulatedReader) -> Blueprint:
    api = Blueprint("simulation", __name__)
    poses = count(1)

    @api.get("/simulation")
    def offered() -> dict[str, Any]:
        return {"hands": list(HANDS)}

    @api.put("/simulation/hand/<hand>/<any(left, right):side>/<manner>")
    def show(hand: str, side: Side, manner: str) -> dict[str, Any]:
        if hand not in HANDS or manner not in MANNERS:
            abort(404)
        reader.withdraw()  # a hand that has had its answer must leave first
        reader.rig.scene = Scene(HANDS[hand], side, next(poses), **MANNERS[manner])
        return {}

    @api.delete("/simulation/hand")
    def withdraw() -> dict[str, Any]:
        reader.rig.scene = Scene()
        return {}

    @api.post("/simulation/<any(exit_button, enrol_button):button>")
    def press(button: str) -> dict[str, Any]:
        reader.press(button, long=button == "enrol_button")
        return {}

    @api.post("/simulation/door")
    def move_door() -> dict[str, Any]:
        reader.switch("door_contact", not reader.status().door_open)
        return {}

    return api
