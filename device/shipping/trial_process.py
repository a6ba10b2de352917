"""Running the trial in a process of its own, where a model that crashes or hangs harms nothing."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

import device
from device.errors import PalmlatchError
from device.recognition.calibration import Calibration
from device.recognition.model import Model

# The trial reports every few hundred palms. This catches one that is stuck, not one that is slow.
LONGEST_SILENCE_S = 600.0

# The trial has a thread for each core already.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


def run_trial(state: Path, candidate: Model, report: Callable[[str], object]) -> Calibration:
    """The calibration under which the model may serve; raises `PalmlatchError` if it may not."""
    trial, theirs = Pipe()
    with trial:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-m", "device.shipping.trial", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=Path(device.__file__).parent.parent,  # -m looks for `device` here first
                env=os.environ | _ONE_THREAD,
            )
        try:
            with suppress(ConnectionError):  # its death is reported below
                trial.send((state.absolute(), candidate))
            while isinstance(message := _next_message(trial, process), str):
                report(message)
        finally:
            process.kill()
            process.wait()
    if isinstance(message, PalmlatchError):
        raise message
    return message


def _next_message(
    trial: Connection, process: "subprocess.Popen[bytes]"
) -> str | Calibration | PalmlatchError:
    if not trial.poll(LONGEST_SILENCE_S):
        raise PalmlatchError("its trial hung")
    try:
        return trial.recv()
    except (EOFError, OSError):
        status = process.wait()
    if status == -signal.SIGPROF:
        raise PalmlatchError("it is far slower than the current model, and was stopped")
    ending = signal.strsignal(-status) if status < 0 else f"status {status}"
    raise PalmlatchError(f"its trial crashed or was killed ({ending})")
