import pytest

from device.errors import PalmlatchError
from device.mqtt.entities import Topics
from device.mqtt.freshness import Gate


@pytest.mark.parametrize(
    ("payload", "retained", "cause"),
    [
        (b"UNLOCK 1100", True, "retained"),
        (b"UNLOCK 1094.9", False, "5 s old"),
        (b"UNLOCK 1160", False, "60 s ahead"),
        (b"UNLOCK", False, "Unix time"),
        (b"UNLOCK nan", False, "Unix time"),
        (b"OPEN 1100", False, "Unix time"),
        (b"\xff", False, "Unix time"),
    ],
)
def test_a_refused_command_does_not_spoil_the_next(payload, retained, cause):
    gate = Gate(now=1000)
    with pytest.raises(PalmlatchError, match=cause):
        gate.admit(payload, retained, now=1100)
    assert gate.admit(b"UNLOCK 1100.5\n", False, now=1101) == "UNLOCK"


def test_a_command_is_good_once_and_never_overtakes_a_later_one():
    gate = Gate(now=1000)
    assert gate.admit(b"LOCK 1100", False, now=1100) == "LOCK"
    for payload in (b"LOCK 1100", b"UNLOCK 1099"):
        with pytest.raises(PalmlatchError, match="repeat"):
            gate.admit(payload, False, now=1100)


def test_a_restart_does_not_make_a_repeat_new():
    assert Gate(now=1000).admit(b"UNLOCK 1102", False, now=1100) == "UNLOCK"
    with pytest.raises(PalmlatchError, match="repeat"):
        Gate(now=1100).admit(b"UNLOCK 1102", False, now=1103)


def test_any_name_gives_plain_topics_of_its_own():
    nodes = [Topics(name).node for name in ("Front door", "a/#+", "前门", "后门", "Tür", "Tör", "")]
    assert nodes[:2] == ["front_door", "a"]
    assert len(set(nodes)) == 7 and all(node.isidentifier() or node.isalnum() for node in nodes)
