import re
from dataclasses import asdict
from pathlib import Path

import pytest

from device.errors import PalmlatchError
from device.settings import Settings
from device.settings_file import KEYS, load_settings, parse_settings

MANUAL = Path(__file__).parents[2] / "docs/settings.md"


def load(folder, content):
    (folder / "settings.toml").write_bytes(content.encode() if type(content) is str else content)
    return load_settings(folder)


def test_no_file_and_an_empty_one_mean_the_defaults(tmp_path):
    assert load_settings(tmp_path) == load(tmp_path, "") == Settings()


def test_a_bom_and_crlf_change_nothing(tmp_path):
    text = '[lock]\nunlock_s = 2.5\n[pins]\nbuzzer = false\n[mqtt]\nname = "Tür"\n'
    plain = load(tmp_path, text)
    assert (plain.lock.unlock_s, plain.pins.buzzer, plain.mqtt.name) == (2.5, None, "Tür")
    assert load(tmp_path, "\ufeff" + text.replace("\n", "\r\n")) == plain


def test_settings_survive_the_trip_to_the_vision_process(tmp_path):
    settings = load(tmp_path, "[pins]\nred = false\ntamper = 13")
    assert parse_settings(asdict(settings)) == settings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[lock]\nunlock_s = 90", "[lock] unlock_s is 90; choose 1 to 30"),
        ("[lock]\nunlock_s = nan", "choose 1 to 30"),
        ("[lock]\nunlock_s = true", "write a number"),
        ('[lock]\nunlock_s = "5"', "without quotes"),
        ("[lock]\nunlok_s = 5", "did you mean unlock_s?"),
        ("[lock]\nactive_low = true", "choose from unlock_s"),
        ("[door]\nunlock_s = 5", "move it under [lock]"),
        ("unlock_s = 5", "move it under [lock]"),
        ("[Lock]\nunlock_s = 5", "did you mean lock?"),
        ("[pins]\ntamper = 17", "lock and tamper are both GPIO 17"),
        ("[pins]\nlock = 4", "choose 9 to 27"),
        ("[pins]\ninfrared = 14", "serial port"),
        ("[pins]\nlock = false", "write a whole number"),
        ("[pins]\nred = 0", "choose 4 to 27"),
        ('[camera]\nsensor = "imx219_noir"', "did you mean imx219?"),
        ("[recognition]\nfalse_accept_rate = 0.5", "choose 1e-09 to 0.001"),
        ("[mqtt]\npassword = 1234", "password is not text"),
        ("[lock]\nunlock_s = 0\n[door]\nheld_open_s = 0", "1 to 30. [door] held_open_s"),
        ("[lock]\nunlock_s = 2,5", "line 2"),
        ("[lock]\nunlock_s = " + "9" * 5000, "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('"\\u001b[2J" = 1', "\\u001b"),
        ("[lock]".encode("utf-16"), "save it as UTF-8"),
        ("#" * 70_000, "larger than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, content, message):
    with pytest.raises(PalmlatchError, match=rf"settings\.toml: .*{re.escape(message)}"):
        load(tmp_path, content)


def test_the_manual_shows_every_setting_with_its_default(tmp_path):
    example = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(), re.S)[-1]
    assert load(tmp_path, example) == Settings()
    assert re.findall(r"^(\w+) =", example, re.M) == [key for keys in KEYS.values() for key in keys]
