"""The trial of a model, in the process that `trial_process` starts. It writes only to the log and
the cache of templates, so it may be killed at any moment."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from device.errors import PalmlatchError
from device.identification import Identifier
from device.model_files import load_model
from device.recognition.calibration import Calibration
from device.recognition.model import Model
from device.settings_file import load_settings
from device.shipping.cohorts import BuiltInPalms, EnrolledPalms, closest_strangers, score_population
from device.shipping.judgement import Judge
from device.shipping.network_checks import check_network
from device.shipping.starting import start_active_model
from device.storage.store import Store
from device.text import counted

_NICENESS = 5
_PALMS_PER_LINE = 200


def try_model(store: Store, candidate: Model, report: Callable[[str], object]) -> Calibration:
    """The calibration under which it may serve; raises `PalmlatchError` if it may not."""
    false_accept_rate = load_settings(store.state).recognition.false_accept_rate
    current, _ = start_active_model(store)
    report("Checking its speed and its vein maps")
    # The built-in model is a rival too, so that a very quick one does not bar the way back.
    check_network(candidate, list({each.id: each for each in (current, load_model())}.values()))

    built_in, enrolled = BuiltInPalms(), EnrolledPalms(store)
    judge = Judge(candidate, current, false_accept_rate, len(enrolled.palms))
    report("Matching the built-in palms")
    built_in_scores = score_population(built_in, candidate, lambda done, total: None)
    judge.calibrate(built_in, built_in_scores)
    judge.weigh_strangers(built_in, built_in_scores.strangers)
    judge.weigh_owners(built_in, built_in_scores)

    told = 0

    def progress(done: int, total: int) -> None:
        nonlocal told
        if done == 0 or done == total or done - told >= min(total / 10, _PALMS_PER_LINE):
            report(f"Deriving templates: {done} of {counted(total, 'palm')}")
            told = done

    progress(0, len(enrolled.palms))
    scores = score_population(enrolled, candidate, progress)
    report("Checking that owners match and strangers do not")
    judge.calibrate(enrolled, scores)
    if lost := judge.weigh_owners(enrolled, scores):
        report(f"Warning: {counted(lost, 'palm')} may need fresh frames; the log says whose")
    # Loading it as the door will also derives the templates of anyone enrolled meanwhile.
    door = Identifier(store, false_accept_rate, model=candidate)
    judge.weigh_strangers(enrolled, [*scores.strangers, *closest_strangers(door)])

    offered, adopted = judge.threshold(candidate.calibration), judge.threshold(judge.calibration)
    raised = f", raised from the bundle's {offered:.3f}" if adopted > offered else ""
    report(f"Passed, with a threshold of {adopted:.3f}{raised}")
    return judge.calibration


def _give_way_to_the_door() -> None:
    os.nice(_NICENESS)
    with suppress(OSError):  # when memory runs out, this is the process to kill
        Path("/proc/self/oom_score_adj").write_text("1000")


def _end_with(parent: Connection) -> None:
    parent.poll(None)  # it sends nothing more, so this returns only when it has gone
    os.kill(os.getpid(), signal.SIGKILL)


def _serve(parent: Connection) -> None:
    state, candidate = parent.recv()
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _give_way_to_the_door()
    try:
        with Store(state) as store:
            parent.send(try_model(store, candidate, parent.send))
    except Exception as error:
        parent.send(error if isinstance(error, PalmlatchError) else PalmlatchError(repr(error)))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
