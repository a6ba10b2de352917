from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from device.door.schedules import Schedule, Window, parse_hours
from device.errors import PalmlatchError

MONDAY = datetime(2030, 1, 7)


def schedule(hours):
    return Schedule("id", "name", parse_hours(hours))


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Mon-Fri 8:00-18:00", "mon-fri 08:00-18:00"),
        ("weekdays: 08:00 – 18:00;", "mon-fri 08:00-18:00"),
        ("Monday, Tues, sat - sun 22:00-06:00", "mon-tue,sat-sun 22:00-06:00"),
        ("fri-mon 00:00-24:00", "mon,fri-sun 00:00-24:00"),
        ("sat 08:00-12:00, 13:00-17:00", "sat 08:00-12:00; sat 13:00-17:00"),
    ],
)
def test_hours_are_read_as_people_type_them(typed, read):
    assert schedule(typed).hours == read


@pytest.mark.parametrize(
    "typed",
    ["", "mon", "08:00-18:00", "mon 8-18", "mon 08:00-25:00", "mon 08:61-09:00", "s 08:00-09:00",
     "mon 08:00-08:00", "mon 8:00-6:00pm", "mon 108:00-09:00", "mon 08:00-09:00 tue", "mon " * 999],
)  # fmt: skip
def test_doubtful_hours_are_refused(typed):
    with pytest.raises(PalmlatchError):
        parse_hours(typed)


@given(st.frozensets(st.integers(0, 6), min_size=1), st.integers(0, 1439), st.integers(0, 1440))
def test_stored_hours_read_back_the_same(days, start, end):
    window = Window(days, start, end + (start == end))
    assert parse_hours(str(window)) == (window,)


def test_a_night_belongs_to_the_day_it_begins_even_across_the_week():
    nights = schedule("sun 22:00-02:00")
    open_hours = [hour for hour in range(168) if nights.covers(MONDAY + timedelta(hours=hour))]
    assert open_hours == [0, 1, 166, 167]


@pytest.mark.parametrize(("saturday", "hours"), [((3, 30), 7), ((10, 26), 9), ((6, 1), 8)])
def test_a_night_follows_the_wall_clock_when_daylight_saving_changes(saturday, hours):
    nights, berlin = schedule("sat 22:00-06:00"), ZoneInfo("Europe/Berlin")
    moments = (datetime(2030, *saturday, tzinfo=UTC) + timedelta(hours=at) for at in range(48))
    inside = [at for at in (each.astimezone(berlin) for each in moments) if nights.covers(at)]
    assert (inside[0].hour, inside[-1].hour, len(inside)) == (22, 5, hours)
