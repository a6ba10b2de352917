"""`palmlatch`. Command modules import numpy and OpenCV only when they run, to start quickly."""

import os

import click

from device.commands.group import LazyGroup
from device.commands.options import state_option

MODULES = {
    "demo": "demo",
    "run": "run",
    "commission": "commission",
    "enrol": "enrol",
    "people": "people",
    "schedule": "schedule",
    "identify": "identify",
    "log": "log",
    "status": "status",
    "unlock": "unlock",
    "secure": "secure",
    "doctor": "doctor",
    "console": "console",
    "mqtt": "mqtt",
    "capture": "capture",
    "model": "model",
    "backup": "backup",
    "restore": "backup",
    "bench": "bench",
}


@click.group(
    cls=LazyGroup, modules={name: f"{__name__}.{module}" for name, module in MODULES.items()}
)
@click.version_option(package_name="palmlatch")
@state_option
def main() -> None:
    """A palm-vein door reader.

    \b
    Example:
      palmlatch demo
    """
    # Recognition works on small arrays, where more threads only spin, and take the door's core.
    for library in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(library, "1")
