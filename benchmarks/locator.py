"""Count what the locator makes of every image under each folder, and time it on one core.

python benchmarks/locator.py FOLDER...
"""

import time
from collections import Counter
from pathlib import Path

import click
import cv2
import numpy as np

from device.images import find_images, read_frame
from device.recognition.locator import locate_palm
from device.recognition.unusable import Unusable


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    cv2.setNumThreads(1)
    for folder in folders:
        results: Counter[str] = Counter()
        times_ms = []
        for path in find_images(folder):
            frame = read_frame(path)
            start = time.process_time()
            found = locate_palm(frame)
            times_ms.append(1000 * (time.process_time() - start))
            if isinstance(found, Unusable):
                results[found.name.lower()] += 1
            else:
                results[f"palm ({found.side or 'side unsure'})"] += 1
        if not times_ms:
            raise click.ClickException(f"{folder}: no images")
        median, slow = np.percentile(times_ms, [50, 99])
        click.echo(f"{folder.name}: median {median:.1f} ms, 99th percentile {slow:.1f} ms")
        for result, count in results.most_common():
            click.echo(f"  {count:5} {result}")


if __name__ == "__main__":
    main()
