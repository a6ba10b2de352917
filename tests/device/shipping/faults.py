"""An install that meets a fault at a chosen step. As a program, it is killed there."""

import io
import os
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from device.shipping import installing
from device.storage.store import Store
from tests.device.shipping.networks import good
from tests.device.shipping.shipments import packed, quick_trial

TRIAL_STEPS = {
    "network": "Checking its speed",
    "built-in palms": "Matching the built-in",
    "deriving": "Deriving templates: 0",
    "judging": "Checking that owners",
}
_REPORTED = {"verified": "Trying", **TRIAL_STEPS, "passed": "Switching"}
_AFTER_TRIAL = ("passed", "committing", "pruning")
STEPS = ("receiving", "verified", *TRIAL_STEPS, *_AFTER_TRIAL)


class FaultyInstall:
    """`fault` is called with this object and the name of each step, as it is reached."""

    def __init__(self, store, fault):
        self.store, self.fault = store, fault
        self.connected = True
        self.trial = None
        self.steps = []

    def run(self, until="receiving"):
        """For a fault `until` after the trial, a quick stand-in saves repeating it."""
        activate, prune = self.store.models.activate, self.store.palms.prune_templates
        popen = subprocess.Popen

        def spawn(*arguments, **options):
            self.trial = popen(*arguments, **options)
            return self.trial

        def committing(*arguments):
            activate(*arguments)
            self._reach("committing")

        def pruning(keep):
            self._reach("pruning")
            prune(keep)

        with ExitStack() as stack:
            stack.enter_context(patch.object(subprocess, "Popen", spawn))
            stack.enter_context(patch.object(self.store.models, "activate", committing))
            stack.enter_context(patch.object(self.store.palms, "prune_templates", pruning))
            if until in _AFTER_TRIAL:
                stack.enter_context(patch.object(installing, "run_trial", quick_trial(self.store)))
            installing.install_bundle(self.store, self, self._report)

    def read(self, size):
        data = io.BytesIO(packed(good(2), 2))
        start = data.read(1000)
        self._reach("receiving")
        return start + data.read(size) if self.connected else start

    def _report(self, line):
        for step, start in _REPORTED.items():
            if line.startswith(start):
                self._reach(step)
        if not self.connected:
            raise BrokenPipeError

    def _reach(self, step):
        self.steps.append(step)
        self.fault(self, step)


@contextmanager
def full_disk():
    """No file takes another byte from this process, or from those that it starts."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def _kill(install, step):
    if step == sys.argv[2]:
        print(install.trial.pid if install.trial else "", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    FaultyInstall(Store(Path(sys.argv[1])), _kill).run(until=sys.argv[2])
