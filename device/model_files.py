"""A model on disk: the .tflite file, with its card beside it as .json."""

import signal
from pathlib import Path

from device.errors import PalmlatchError
from device.files import replacing
from device.recognition.model import Model

DEFAULT_MODEL = Path(__file__).parent.parent / "models" / "default.tflite"


def card_path(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(".tflite") + ".json")


def load_model(path: Path = DEFAULT_MODEL) -> Model:
    try:
        return Model.from_parts(path.read_bytes(), card_path(path).read_bytes())
    except OSError as error:
        raise PalmlatchError(f"{error.filename}: {error.strerror}") from error
    except PalmlatchError as error:
        raise PalmlatchError(f"{path}: {error}") from error


def save_model(model: Model, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Ctrl-C waits until both files are in place, so that no weights are left with an old card.
    interrupts: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        with replacing(card_path(path), 0o644) as card, replacing(path, 0o644) as weights:
            card.write(model.card_json())
            weights.write(model.weights)
    finally:
        signal.signal(signal.SIGINT, handler)
    if interrupts:
        raise KeyboardInterrupt
