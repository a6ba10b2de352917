"""What a run of the iterative DBN may vary. The defaults are the paper's, where it gives one."""

from dataclasses import dataclass

LABELLER_NAMES = {
    "tracking": "Repeated line tracking",
    "curvature": "Maximum principal curvature",
    "gabor": "Gabor filters",
    "hessian": "Hessian phase",
}


@dataclass(frozen=True)
class Settings:
    labeller: str = "hessian"
    patch_px: int = 11
    widths: tuple[int, ...] = (100, 100)
    patches_per_class: int = 100_000
    soft_targets: bool = False  # learn the labels' probabilities, not only their classes
    iterations: int = 5  # at most
    patience: int = 2  # stop after this many iterations without a lower validation EER
    pretraining_epochs: int = 1
    epochs: int = 3
    seed: int = 0
