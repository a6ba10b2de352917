"""The hands that come to the simulated door, and ways to follow what it does."""

from device.simulation.rig import Scene
from device.storage.audit import AuditLog

ADA, BO, STRANGER = Scene(1), Scene(2), Scene(3)
ONE_ENTRY = ["held", "released", "held"]


def admitted(reader, scene):
    """Who the reader took this for, if it let them in. The door is locked again afterwards."""
    before = reader.relay_changes
    answer = reader.present(scene)
    reader.skip(reader.settings.lock.unlock_s)
    person = answer.person if answer and answer.kind == "admitted" else None
    assert reader.relay_changes - before == (2 if person else 0)
    return person


def wait_for_faults(reader, *parts):
    """Time runs fast meanwhile, but only while the vision process is not at work."""

    def reached():
        if reader.health().vision_pid is None:
            reader.skip(15)
        return set(reader.status().faults) == set(parts)

    reader.wait_until(reached)


def logged(reader):
    reader.stop()
    log = AuditLog(reader.state)
    lines = [": ".join(filter(None, (it.kind, it.person, it.detail))) for it in log.events()]
    log.close()
    return lines[lines.index("service: started: on a simulated rig") + 1 : -1]
