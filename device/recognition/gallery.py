"""The enrolled palms, and the search among them.

A search narrows in three rounds: every key against the likeliest views of the probe, the best of
those against every view, and the best of those through the full matcher. A template that reaches
the last round gets exactly the score that an exhaustive search gives it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from device.recognition.alignment import VIEWS, in_pixels
from device.recognition.arrays import Floats, Indices, Levels, Records
from device.recognition.matcher import BATCH, Matcher
from device.recognition.template import RECORD, Template

PAGE = 512  # templates to an allocation, so that growing never copies the gallery

# The first round's work, in keys × views. On real palms of one sensor, 32 views lost no match.
FIRST_ROUND, LEAST_VIEWS, MOST_VIEWS = 1_000_000, 40, 128
SECOND_ROUND, SECOND_ROUND_SHARE = 32, 0.005  # templates, and a further share of them all
LAST_ROUND, LAST_ROUND_SHARE = 8, 0.0003


def _likely_views() -> Indices:
    """Alternate shifts of the small turns, weighed by how far the locator usually errs."""
    turn_deg, scale, right, down = VIEWS.T
    rarity = (turn_deg / 5) ** 2 + (np.log(scale) / 0.06) ** 2 + (right**2 + down**2) / 2**2
    alternate = (right + down + (turn_deg != 0) + (scale != 1)) % 2 == 0
    return np.argsort(np.where(alternate, rarity, np.inf), kind="stable")[:MOST_VIEWS]


LIKELY_VIEWS = _likely_views()


@dataclass(frozen=True)
class Match:
    palm_id: str
    score: float  # higher is closer
    frame: int  # which of the palm's templates
    alignment: Floats  # 2×3, from the enrolled ROI's pixels to the probe's


class Gallery:
    def __init__(self) -> None:
        self._pages: list[NDArray[np.uint8]] = []
        self._keys: list[Levels] = []  # each page's again, side by side, to be read in one sweep
        self._owners: list[str] = []  # of each row; rows are kept without gaps
        self._rows: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, palm_id: str) -> bool:
        return palm_id in self._rows

    def add(self, palm_id: str, templates: Sequence[Template]) -> None:
        """Takes the place of any templates that the palm had."""
        if palm_id in self:
            self.remove(palm_id)
        first = len(self._owners)
        self._rows[palm_id] = list(range(first, first + len(templates)))
        for row, template in enumerate(templates, first):
            if row == PAGE * len(self._pages):
                self._pages.append(np.zeros((PAGE, RECORD.itemsize), np.uint8))
                self._keys.append(np.zeros((PAGE, *RECORD["key"].shape), np.int8))
            self._put(row, np.frombuffer(template.to_bytes(), np.uint8))
            self._owners.append(palm_id)

    def remove(self, palm_id: str) -> None:
        """Overwrites the palm's templates with the last ones, and those with zeros."""
        for row in sorted(self._rows.pop(palm_id), reverse=True):
            owner = self._owners.pop()
            last = len(self._owners)
            if row != last:
                self._put(row, self._bytes(last))
                self._owners[row] = owner
                self._rows[owner][self._rows[owner].index(last)] = row
            self._put(last, np.zeros(RECORD.itemsize, np.uint8))

    def search(self, probe: Template) -> list[Match]:
        """The few closest palms, best first."""
        count = len(self._owners)
        if not count:
            return []
        matcher = Matcher(probe)
        rows = _best(self._first_round(matcher), SECOND_ROUND + SECOND_ROUND_SHARE * count)
        records = self._records(rows)
        by_view = matcher.aligner.view_scores(records["key"])
        kept = _best(by_view.max(axis=1), LAST_ROUND + LAST_ROUND_SHARE * count)
        scores, warps = matcher.compare(records[kept], by_view[kept].argmax(axis=1))
        matches: dict[str, Match] = {}
        for place in np.argsort(-scores):
            row = int(rows[kept[place]])
            if (palm_id := self._owners[row]) not in matches:
                frame = self._rows[palm_id].index(row)
                matches[palm_id] = Match(
                    palm_id, float(scores[place]), frame, in_pixels(warps[place])
                )
        return list(matches.values())

    def frame_scores(self, probe: Template) -> dict[str, Floats]:
        """Exhaustive: the score of each of each palm's templates."""
        matcher = Matcher(probe)
        scores = np.empty(len(self._owners), np.float32)
        for start in range(0, len(scores), BATCH):
            rows = np.arange(start, min(start + BATCH, len(scores)))
            scores[rows] = matcher.scores(self._records(rows))
        return {palm_id: scores[rows] for palm_id, rows in self._rows.items()}

    def scores(self, probe: Template) -> dict[str, float]:
        """Exhaustive: each palm's best score."""
        return {palm: float(each.max()) for palm, each in self.frame_scores(probe).items()}

    def _first_round(self, matcher: Matcher) -> Floats:
        count = len(self._owners)
        views = matcher.aligner.views[LIKELY_VIEWS[: max(FIRST_ROUND // count, LEAST_VIEWS)]]
        pages = (self._keys[start // PAGE][: count - start] for start in range(0, count, PAGE))
        return np.concatenate([(views @ keys.astype(np.float32).T).max(axis=0) for keys in pages])

    def _put(self, row: int, record: NDArray[np.uint8]) -> None:
        self._bytes(row)[:] = record
        self._keys[row // PAGE][row % PAGE] = record.view(RECORD)["key"][0]

    def _bytes(self, row: int) -> NDArray[np.uint8]:
        return self._pages[row // PAGE][row % PAGE]

    def _records(self, rows: Indices) -> Records:
        return np.array([self._bytes(row) for row in rows.tolist()]).view(RECORD)[:, 0]


def _best(scores: Floats, wanted: float) -> Indices:
    """Indices of the highest scores, in no order."""
    kept = min(int(wanted), len(scores))
    return np.argpartition(scores, -kept)[-kept:]
