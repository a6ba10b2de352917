import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from device.commands import MODULES

UNITS = Path(__file__).parents[2] / "systemd"
PROGRAM = "/opt/palmlatch/current/bin/palmlatch"
SERVICES = sorted(unit.name for unit in UNITS.glob("*.service"))


def value(file, key):
    return re.search(rf"^{key}=(.*)", (UNITS / file).read_text(), re.M)[1]


@pytest.fixture
def analyse(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    shutil.copytree(UNITS, tmp_path, dirs_exist_ok=True)
    for name in SERVICES:  # the program has to exist
        (tmp_path / name).write_text((UNITS / name).read_text().replace(PROGRAM, sys.executable))

    def analyse(*arguments):
        command = ["systemd-analyze", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return analyse


def test_the_units_verify_cleanly(analyse):
    result = analyse("verify", "--recursive-errors=no", *SERVICES, "palmlatch-backup.timer")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("name", SERVICES)
def test_exposure_is_at_most_three(analyse, name):
    result = analyse("security", "--offline=true", "--threshold=30", f"./{name}")
    assert result.returncode == 0, result.stdout


def test_the_units_run_commands_that_exist():
    text = "".join((UNITS / name).read_text() for name in SERVICES)
    assert set(re.findall(rf"{PROGRAM} (\w+)", text)) <= set(MODULES)


def test_systemd_secures_the_pins_within_ten_seconds():
    watchdog_s, stop_s = (
        int(value("palmlatch.service", key)) for key in ("WatchdogSec", "TimeoutStopSec")
    )
    assert value("palmlatch.service", "ExecStopPost") == f"{PROGRAM} secure"
    assert watchdog_s + 2 * stop_s <= 10  # an unkillable child, and then securing itself


def test_the_hardware_watchdog_is_within_what_a_pi_can_count():
    """https://github.com/systemd/systemd/issues/27427"""
    assert 0 < int(value("watchdog.conf", "RuntimeWatchdogSec")) <= 15


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--help"], 0, "--deploy-key FILE"),
        (["--backup"], 2, "Usage"),
        (["--backup", "/home/pi"], 1, "under /mnt"),
        (["--trust", "absent.pub"], 1, "absent.pub: no such file"),
        (["--deploy-key", "optioned.pub"], 1, "not an SSH public key"),
    ],
)
def test_the_installer_checks_its_options_first(tmp_path, arguments, status, message):
    (tmp_path / "optioned.pub").write_text('command="sh" ssh-ed25519 AAAA')
    # Without dpkg on the PATH it can get no further than its checks, even as root on a Pi.
    for tool in ("cat", "dirname", "grep", "realpath"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    result = subprocess.run(
        [shutil.which("bash"), UNITS / "install.sh", *arguments],
        cwd=tmp_path,
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == status and message in result.stdout + result.stderr
