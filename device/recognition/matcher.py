"""One probe against a batch of templates.

Palms are aligned on their broad veins and scored on their detail, so the freedom spent on aligning
buys a stranger almost nothing. Whatever the two frames share at the same place *on the sensor*,
such as dirt, scratches, shadows or pattern noise, is taken out before it can count.
"""

import numpy as np
from numpy.typing import NDArray

from device.recognition.alignment import VIEW_WARPS, Aligner, affine_warps, enlarged, warped
from device.recognition.arrays import ROI_PX, Floats, Indices, Records
from device.recognition.template import DETAIL, LEVELS, SHADING_CELLS, Template

BATCH = 48  # keeps the work in the processor's cache
# Coarse and fine steps of alignment. Only the few pairs that promise a match get the further ones,
# and the sensor's share taken out; the rest keep a score far below any threshold.
FIRST_STEPS, FURTHER_STEPS = (2, 2), (3, 3)
PROMISING = 0.05
# Heavy dirt is never taken out exactly. So its share is overstated, and floors under the energy
# that is left keep its remains from being scaled up. With these, strangers behind 2 to 30 % of
# grime score no higher than behind none.
OVERSTATED = 1.1
LEAST_OF_ENROLLED, LEAST_OF_PROBE = 0.7, 0.4

# Two copies of one picture, or a hand that has not moved at all, cannot be told from dirt by their
# place. But dirt cancels in the ratio of two such pictures, and two people's palms do not.
UNMOVED_PX = 4.0  # the locator's own wobble
UNMOVED_SHADING = 0.01  # in log brightness; copies measure under 0.007, strangers over 0.018


class Matcher:
    def __init__(self, probe: Template) -> None:
        record = probe.record
        self.aligner = Aligner(record["guide"].astype(np.float32) / LEVELS)
        self._detail = enlarged(record["detail"].astype(np.float32) / LEVELS)
        self._shading = enlarged(record["shading"].astype(np.float32))
        self._from_sensor = np.linalg.inv(np.vstack([record["to_sensor"], (0, 0, 1)]))[:2]

    def compare(self, records: Records, views: Indices) -> tuple[Floats, Floats]:
        """Scores and warps for template records, each starting from its rigid view.

        A score is a correlation, at most about 0.8; higher is closer.
        """
        warps = self.aligner.refine(records["guide"], VIEW_WARPS[views], *FIRST_STEPS)
        scores = _mean_product(_details(records), warped(self._detail, warps, DETAIL.cells))
        if (again := scores > PROMISING).any():
            records = records[again]
            warps[again] = self.aligner.refine(records["guide"], warps[again], *FURTHER_STEPS)
            scores[again] = self._own_evidence(records, warps[again])
        return scores, warps

    def scores(self, records: Records) -> Floats:
        """Each record's score, from whichever view suits it best."""
        return self.compare(records, self.aligner.view_scores(records["key"]).argmax(axis=1))[0]

    def steadiness(self, records: Records) -> Floats:
        """The plain correlation, sensor's share and all, with each hand that lay in the same place.

        It is 0 for the others. Dirt raises it too, so it must never admit anyone.
        """
        in_place = self._in_place(records)
        fixed = warped(self._detail, in_place, DETAIL.cells)
        return _mean_product(_details(records), fixed) * _same_place(in_place)

    def _own_evidence(self, records: Records, warps: Floats) -> Floats:
        enrolled, in_place = _details(records), self._in_place(records)
        aligned, fixed = (warped(self._detail, each, DETAIL.cells) for each in (warps, in_place))
        return np.where(
            self._unmoved(records, in_place),
            _mean_product(enrolled, aligned),
            _partial_correlation(enrolled, aligned, fixed),
        )

    def _in_place(self, records: Records) -> Floats:
        """The warps that lay each sensor pixel on itself."""
        affines = self._from_sensor[:, :2] @ records["to_sensor"]
        affines[:, :, 2] += self._from_sensor[:, 2]
        return affine_warps(affines)

    def _unmoved(self, records: Records, in_place: Floats) -> NDArray[np.bool_]:
        return _same_place(in_place) & (self._shading_change(records, in_place) < UNMOVED_SHADING)

    def _shading_change(self, records: Records, in_place: Floats) -> Floats:
        """What differs at the same sensor pixels, beyond exposure and gamma."""
        probe = warped(self._shading, in_place, SHADING_CELLS).reshape(records["shading"].shape)
        probe, enrolled = (_inner(each) for each in (probe, records["shading"]))
        energies = _mean_product(probe, probe), _mean_product(enrolled, enrolled)
        shared = _mean_product(probe, enrolled) ** 2 / (np.minimum(*energies) + 1e-12)
        return np.sqrt(np.abs(np.maximum(*energies) - shared))


def _same_place(in_place: Floats) -> NDArray[np.bool_]:
    moved_px = np.abs(in_place[:, :, :3] - np.eye(2, 3, 1)).max(axis=(1, 2)) * ROI_PX / 2
    return moved_px < UNMOVED_PX


def _details(records: Records) -> Floats:
    return records["detail"].reshape(len(records), -1).astype(np.float32) / LEVELS


def _inner(shadings: Floats) -> Floats:
    """Flat and of zero mean, without the rim, which a shifted ROI does not cover."""
    inner = shadings[:, 2:-2, 2:-2].reshape(len(shadings), -1).astype(np.float32)
    return inner - inner.mean(axis=1, keepdims=True)


def _mean_product(left: Floats, right: Floats) -> Floats:
    return np.einsum("np,np->n", left, right) / np.float32(left.shape[1])


def _partial_correlation(enrolled: Floats, aligned: Floats, fixed: Floats) -> Floats:
    """Between the parts of `enrolled` and `aligned` that `fixed` does not explain."""
    unit = fixed / np.sqrt(_mean_product(fixed, fixed) + 1e-6)[:, None]
    in_enrolled, in_aligned = _mean_product(enrolled, unit), _mean_product(aligned, unit)
    enrolled_left = 1 - in_enrolled**2 / (_mean_product(enrolled, enrolled) + 1e-6)
    aligned_left = 1 - in_aligned**2 / (_mean_product(aligned, aligned) + 1e-6)
    left = np.maximum(enrolled_left, LEAST_OF_ENROLLED) * np.maximum(aligned_left, LEAST_OF_PROBE)
    explained = in_enrolled * in_aligned
    shared = _mean_product(enrolled, aligned) - np.maximum(explained, OVERSTATED * explained)
    return shared / np.sqrt(left)
