from datetime import UTC, datetime

import pytest

from device.door.access import Refusal, Rules
from device.door.schedules import Schedule, parse_hours

MONDAY_NOON = datetime(2030, 1, 7, 12, tzinfo=UTC)
NOW = MONDAY_NOON.timestamp()


def during(hours):
    return Rules(schedule=Schedule("id", "name", parse_hours(hours)))


@pytest.mark.parametrize(
    ("rules", "with_a_clock", "without"),
    [
        (Rules(), None, None),
        (Rules(enabled=False), Refusal.DISABLED, Refusal.DISABLED),
        (Rules(valid_from=NOW), None, Refusal.CLOCK_UNKNOWN),
        (Rules(valid_from=NOW + 1), Refusal.NOT_YET_VALID, Refusal.CLOCK_UNKNOWN),
        (Rules(valid_until=NOW + 1), None, Refusal.CLOCK_UNKNOWN),
        (Rules(valid_until=NOW), Refusal.EXPIRED, Refusal.CLOCK_UNKNOWN),
        (Rules(valid_until=0), Refusal.EXPIRED, Refusal.CLOCK_UNKNOWN),
        (during("mon 12:00-13:00"), None, Refusal.CLOCK_UNKNOWN),
        (during("mon 08:00-12:00"), Refusal.OUTSIDE_SCHEDULE, Refusal.CLOCK_UNKNOWN),
    ],
)
def test_rules_give_their_reason(rules, with_a_clock, without):
    assert (rules.refusal(MONDAY_NOON), rules.refusal(None)) == (with_a_clock, without)
