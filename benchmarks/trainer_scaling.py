"""Time `dbn`, `kmeans` or `evaluate` on synthetic ROIs, at the usual size or a multiple of it.

python benchmarks/trainer_scaling.py kmeans --times 10
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from PIL import Image

from device.simulation.hands import synthetic_roi
from trainer.parallel import on_all_cores

# Palms, frames in each visit, and options. Sized as PolyU's sets and the dorsal one.
JOBS = {
    "dbn": (200, (6, 6), ["--paper", "--patience", "5", "--out", "veins.tflite"]),
    "kmeans": (126, (3, 1), ["--patch", "16", "--features", "1000"]),
    "evaluate": (125, (6, 6), ["--scores", "scores.csv"]),
}


@click.command(help=__doc__)
@click.argument("command", type=click.Choice(list(JOBS)))
@click.option("--times", type=float, default=1, help="This many times the palms.")
def main(command: str, times: float) -> None:
    usual_palms, visits, options = JOBS[command]
    palms = round(usual_palms * times)
    with tempfile.TemporaryDirectory() as scratch:

        def draw(identity: int) -> None:
            for visit, frames in enumerate(visits, start=1):
                folder = Path(scratch, "palms", str(identity), str(visit))
                folder.mkdir(parents=True)
                for seed in range(100 * visit, 100 * visit + frames):
                    Image.fromarray(synthetic_roi(identity, seed)).save(folder / f"{seed}.png")

        list(on_all_cores(draw, range(palms), "Drawing palms"))
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        arguments = [sys.executable, "-m", "trainer", command, "palms", "--cropped", *options]
        subprocess.run(arguments, cwd=scratch, check=True)
        after, wall_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic() - started
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    click.echo(
        f"{palms * sum(visits)} images: {wall_s:.1f} s, {cpu_s:.1f} s of CPU, "
        f"largest process {after.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    main()
