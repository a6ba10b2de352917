import json
from collections.abc import Iterator
from datetime import timedelta

import click

from device.commands.options import json_option, state_dir, state_option
from device.commands.reader import say
from device.door.notices import Status
from device.hardware.clock import time_is_known
from device.service.client import Reader
from device.service.messages import Health


@click.command()
@json_option
@state_option
def status(as_json: bool) -> None:
    """Show the running reader at a glance. The exit status is 1 if none is running.

    \b
    Example:
      palmlatch status
    """
    with Reader(state_dir()) as reader:
        door, health = reader.status()
    time_known = health.simulated or time_is_known()
    if as_json:
        click.echo(json.dumps(vars(door) | vars(health) | {"time_known": time_known}))
        return
    for heading, text in _lines(door, health, time_known):
        say(f"{heading:<10} {text}")


def _lines(door: Status, health: Health, time_known: bool) -> Iterator[tuple[str, str]]:
    rig = " on a simulated rig" if health.simulated else ""
    yield "Reader", f"{door.signal}; up {_span(health.uptime_s)}{rig}"
    yield "Lock", door.lock + (f" for {_span(door.relock_in_s)}" if door.relock_in_s else "")
    if door.door_open is not None:
        yield "Door", "open" if door.door_open else "closed"
    if health.model:
        yield "Palms", f"{health.palms}, with model {health.model}"
    yield "Clock", "set" if time_known else "not set: time-limited people are refused"
    if door.pause_left_s:
        yield "Paused", f"for {_span(door.pause_left_s)}"
    if door.window_left_s:
        yield "Window", f"open for a first administrator for {_span(door.window_left_s)}"
    if door.enrolment:
        yield "Enrolment", door.enrolment
    yield from (("Alarm", alarm) for alarm in door.alarms)
    yield from (("Fault", f"{part}: {cause}") for part, cause in door.faults.items())


def _span(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
