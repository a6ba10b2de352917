"""The enrolled palms, and the search among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from device.recognition.arrays import Floats
from device.recognition.template import Template


@dataclass(frozen=True)
class Match:
    palm_id: str
    score: float
    frame: int
    alignment: Floats  # 2×3, from the enrolled ROI's pixels to the probe's


class Gallery:
    def __init__(self) -> None:
        self._palms: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self._palms)

    def __contains__(self, palm_id: str) -> bool:
        return palm_id in self._palms

    def add(self, palm_id: str, templates: Sequence[Template]) -> None:
        fields = np.array([template.field.ravel() for template in templates], np.float32)
        self._palms[palm_id] = fields / (np.linalg.norm(fields, axis=1, keepdims=True) + 1e-6)

    def remove(self, palm_id: str) -> None:
        self._palms.pop(palm_id).fill(0)

    def frame_scores(self, template: Template) -> dict[str, Floats]:
        if not self._palms:
            return {}
        field = template.field.astype(np.float32)
        field /= np.linalg.norm(field) + 1e-6
        turned = [
            cv2.warpAffine(
                field,
                cv2.getRotationMatrix2D((19.5, 19.5), turn, 1) @ [[1, 0, 4], [0, 1, 4], [0, 0, 1]],
                (40, 40),
            )
            for turn in (-5, 0, 5)
        ]
        views = sliding_window_view(np.array(turned), (1, 32, 32, 3)).reshape(-1, 3072)
        scores = (np.concatenate(list(self._palms.values())) @ views.T).max(axis=1)
        ends = np.cumsum([len(fields) for fields in self._palms.values()])
        return dict(zip(self._palms, np.split(scores, ends[:-1]), strict=True))

    def scores(self, template: Template) -> dict[str, float]:
        return {palm: float(each.max()) for palm, each in self.frame_scores(template).items()}

    def search(self, template: Template) -> list[Match]:
        matches = [
            Match(palm, float(each.max()), int(each.argmax()), np.eye(2, 3, dtype=np.float32))
            for palm, each in self.frame_scores(template).items()
        ]
        return sorted(matches, key=lambda match: -match.score)[:10]
