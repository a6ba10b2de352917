"""A model: the network's weights, and the card that says how far to trust its scores."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass
from typing import Any

from device.errors import PalmlatchError
from device.recognition.calibration import Calibration

INPUT_VERSION = 1  # of `normalise_contrast`, on whose output the weights were trained


@dataclass(frozen=True)
class Model:
    weights: bytes  # an int8 .tflite
    calibration: Calibration
    card: dict[str, Any]  # data, settings and measured rates, for people to read

    @property
    def id(self) -> str:
        return hashlib.sha256(self.weights).hexdigest()[:12]

    def card_json(self) -> bytes:
        checked = {
            "sha256": hashlib.sha256(self.weights).hexdigest(),
            "input_version": INPUT_VERSION,
            "calibration": asdict(self.calibration),
        }
        return (json.dumps(self.card | checked, indent=2, ensure_ascii=False) + "\n").encode()

    @classmethod
    def from_parts(cls, weights: bytes, card_json: bytes) -> "Model":
        try:
            card = dict(json.loads(card_json))
            digest, input_version = card.pop("sha256"), card.pop("input_version")
            tail = {name: float(value) for name, value in dict(card.pop("calibration")).items()}
            calibration = Calibration(**tail)
        except (ValueError, TypeError, KeyError, RecursionError, OverflowError) as error:
            raise PalmlatchError(f"the model's card is damaged ({error!r})") from error
        if digest != hashlib.sha256(weights).hexdigest():
            raise PalmlatchError("the model's weights are damaged or belong to another card")
        if input_version != INPUT_VERSION:
            raise PalmlatchError(
                f"the model is incompatible: it takes input version {input_version!r}, "
                f"and this palmlatch gives version {INPUT_VERSION}"
            )
        if not all(map(math.isfinite, tail.values())) or calibration.tail_scale < 0:
            raise PalmlatchError("the model's card has an impossible calibration")
        return cls(weights, calibration, card)
