import time

import pytest

from device.hardware import clock

NOW = 1_900_000_000


@pytest.fixture
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr(clock, "SYNCHRONISED", tmp_path / "synchronized")
    monkeypatch.setattr(clock, "CLOCKS", tmp_path)
    monkeypatch.setattr(clock, "_kernel_is_synchronised", lambda: False)
    (tmp_path / "rtc0").mkdir()
    return tmp_path


def test_the_time_is_unknown_until_the_network_gives_it(offline):
    assert not clock.time_is_known()
    (offline / "synchronized").touch()
    assert clock.time_is_known()


@pytest.mark.parametrize(
    ("system", "battery", "known"),
    [(NOW, NOW + 3, True), (NOW, 45, False), (45, 45, False), (NOW - 86_400, NOW, False)],
)
def test_a_battery_clock_counts_if_it_kept_time_and_set_the_system(
    offline, monkeypatch, system, battery, known
):
    (offline / "rtc0/since_epoch").write_text(f"{battery}\n")
    monkeypatch.setattr(time, "time", lambda: system)
    assert clock.time_is_known() == known


def test_a_clock_that_cannot_be_read_does_not_count(offline):
    (offline / "rtc0/since_epoch").mkdir()
    assert not clock.time_is_known()
