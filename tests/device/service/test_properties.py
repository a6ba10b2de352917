"""Random events, faults and clock jumps through the door process's loop, judged at its pins.

The vision process is replaced by one that may say anything at any time, or nothing.
"""

import math
import random
import time
from collections import Counter
from contextlib import closing
from unittest.mock import Mock

import pytest

from device.door import events
from device.door.watch import Sight
from device.hardware.pins import Pins
from device.service import messages
from device.service.loop import Service
from device.settings import LockSettings, PinSettings, Settings
from device.simulation.rig import Rig

STEPS = 4000
PINS = PinSettings(door_contact=16, tamper=26, proximity=25)
UNLOCK_S, LONGEST_HOLD_S, MATCH_LIFE_S, PULSE_S = 5, 360, 3, 0.3
SETTINGS = Settings(lock=LockSettings(UNLOCK_S, LONGEST_HOLD_S / 3600), pins=PINS)


class World:
    def __init__(self, folder):
        self.now = 0.0
        self.rig = Rig(folder)
        self.rig.now = lambda: self.now
        self.inbox, self.asked = [], []
        self.vision = Mock(spec=["idle", "link", "send"], send=lambda _: None)
        self.vision.poll = lambda _: map(messages.Packet, self.inbox)
        self.recorder = Mock(fault=None, record=lambda *_: None)
        self.control = Mock(fault=None, publish=lambda _: None)
        self.control.requests = lambda *_: [(Mock(), request) for request in self.asked]

    def start(self, pins):
        self.service = Service(SETTINGS, self.rig, pins, self.vision, self.control, self.recorder)

    def turn(self):
        self.service.turn([])
        self.inbox, self.asked = [], []


def harmless(world, rng):
    """Anything but a reason to unlock."""
    number = rng.randrange(40)
    match rng.randrange(6):
        case 0:
            pin = rng.choice([PINS.enrol_button, PINS.door_contact, PINS.tamper, PINS.proximity])
            world.rig.wires.grounded[pin] ^= True
        case 1:
            world.vision.idle = rng.random() < 0.7
            world.vision.link = rng.random() < 0.9
            world.recorder.fault, world.control.fault = rng.choices([None, "full"], k=2)
        case 2:
            world.inbox += rng.choices(
                [
                    events.PalmRefused("unknown"),
                    events.PalmMatched(world.now - MATCH_LIFE_S - rng.expovariate(1), True),
                    events.HandSeen("too far"),
                    events.HandUnreadable("too far"),
                    events.HandGone(),
                    events.FrameKept(number),
                    events.PalmEnrolled(number, "Bo"),
                    events.EnrolmentFailed(number, "taken"),
                    events.AdministratorFound(),
                    events.FaultChanged("camera", rng.choice([None, "dead"])),
                ],
                k=2,
            )
        case 3:
            world.asked += rng.choices(
                [
                    events.WindowAsked(),
                    events.EnrolmentAsked("Bo"),
                    events.CancelAsked(),
                    events.UnlockAsked("too long", rng.choice([LONGEST_HOLD_S + 1, math.nan, -1])),
                    events.PalmMatched(world.now),  # not a client's to say
                    messages.ViewAsked(),
                ]
            )
        case _:
            switch = messages.SwitchAsked(rng.random() < 0.8)
            world.inbox += [switch, messages.Looked(rng.choice(list(Sight)))]


@pytest.mark.parametrize("seed", range(8))
def test_no_unlock_lacks_a_cause_or_outlasts_its_limit(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(time, "time", lambda: rng.uniform(0, 4e9))
    world, seen = World(tmp_path), Counter()
    wires = world.rig.wires
    allowed_until = pressed_at = lit_at = -math.inf
    lit_s = elapsed_s = 0
    with closing(Pins(PINS, world.rig.pin_factory())) as pins:
        world.start(pins)
        for step in range(STEPS):
            wait_s = rng.choices([0.02, 0.1, 1, 7, 400], [70, 20, 7, 2.8, 0.2])[0]
            world.now += wait_s
            elapsed_s += wait_s
            lit_s += wires.high[PINS.infrared] * min(wait_s, PULSE_S)
            was_released, changes = wires.high[PINS.lock], wires.changes[PINS.lock]
            pulses = wires.changes[PINS.infrared]
            harmless(world, rng)
            cause_s, certain = None, False
            match rng.randrange(300):
                case 0 | 1:
                    world.inbox.append(events.PalmMatched(world.now, rng.random() < 0.5))
                    cause_s = UNLOCK_S
                case 2:
                    hold_s = rng.choice([None, rng.uniform(1, LONGEST_HOLD_S)])
                    world.asked.append(events.UnlockAsked("by command", hold_s))
                    cause_s, certain = hold_s or UNLOCK_S, True
                case 3:
                    world.asked.append(events.RelockAsked("by command"))
                    allowed_until = -math.inf
                case 4 | 5 if not wires.grounded[PINS.exit_button]:
                    wires.grounded[PINS.exit_button], pressed_at = True, world.now
            if wires.grounded[PINS.exit_button] and world.now - pressed_at >= 0.035:
                cause_s = max(cause_s or 0, UNLOCK_S)
            if cause_s:
                allowed_until = max(allowed_until, world.now + cause_s)

            world.turn()

            if wires.changes[PINS.lock] - changes > was_released:
                assert cause_s, f"step {step}: released without a cause"
                seen["unlocks"] += 1
            assert not wires.high[PINS.lock] or world.now < allowed_until, f"step {step}: overdue"
            assert wires.high[PINS.lock] or not certain, f"step {step}: a command was ignored"
            if wires.changes[PINS.infrared] != pulses:
                lit_at = world.now
                seen["pulses"] += 1
            assert not wires.high[PINS.infrared] or world.now - lit_at < PULSE_S + 1e-6
            if cause_s and wires.grounded[PINS.exit_button] and world.now - pressed_at >= 0.035:
                wires.grounded[PINS.exit_button] = False
    assert lit_s <= elapsed_s / 2 + 8
    assert seen["unlocks"] > 10 and seen["pulses"] > 100
