"""The choices in Wang's method. It imports no numpy, so that `--help` can show the defaults."""

from dataclasses import dataclass
from typing import Literal, get_args

View = Literal["palm", "dorsal", "cropped"]  # what the images show
VIEWS = get_args(View)


@dataclass(frozen=True)
class Settings:
    """The defaults did best in cross-validation within first visits; no test frame was used."""

    patch_px: int = 8  # the paper's w
    features: int = 1000  # its K
    patches: int = 100_000  # the paper's least
    image_px: int = 64  # the side to which ROIs are shrunk
    seed: int = 0
