"""Every probe's score against every palm, as CSV."""

import csv
import io
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

import numpy as np

from device.files import replacing
from device.text import without_formulas
from trainer.evaluation.scoring import Scored

# Where no comparison could be made. Left out, such misses would vanish from a script's error
# rates; an empty cell or -inf would stop scikit-learn, and a spreadsheet takes -inf for a formula.
UNSCORED = -1_000_000


def write_scores(parts: Sequence[Scored], path: Path) -> None:
    """The parts were scored against one enrolment."""
    palms = [without_formulas(palm) for palm in parts[0].by_palm.reference_palms]
    rows = (row for part in parts for row in zip(part.probes, part.by_palm.scores, strict=True))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["probe", "palm", "score"])
        for probe, scores in rows:
            cells = map("{:.9g}".format, np.maximum(scores, UNSCORED).tolist())  # all of a float32
            writer.writerows(zip(repeat(without_formulas(probe.name)), palms, cells))
        text.detach()
