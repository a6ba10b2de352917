"""Algorithm 2: learn a labeller's labels, then the network's own, while validation improves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from device.recognition.arrays import Grey
from trainer.qin.finetuning import fine_tune, with_softmax
from trainer.qin.labellers import Segment
from trainer.qin.network import Network
from trainer.qin.rbm import pretrain
from trainer.qin.settings import Settings
from trainer.qin.training_set import Degrade, draw_training_set


@dataclass(frozen=True)
class Iteration:
    number: int  # 1 learned from the labeller, each later one from the one before
    network: Network
    validation_eer: float


def best_of(iterations: Sequence[Iteration]) -> Iteration:
    """The earliest with the lowest validation EER."""
    return min(iterations, key=lambda iteration: iteration.validation_eer)


def train_iteratively(
    rois: Sequence[Grey],
    labeller: Segment,
    validation_eer: Callable[[Segment], float],
    settings: Settings,
    degrade: Degrade | None = None,
) -> list[Iteration]:
    """Every iteration that ran; `best_of` picks the result."""
    rng = np.random.default_rng(settings.seed)
    history: list[Iteration] = []
    with tqdm(total=settings.iterations, unit="iteration", disable=None, leave=False) as bar:
        for number in range(1, settings.iterations + 1):
            teacher = history[-1].network if history else None
            bar.set_description("Relabelling" if teacher else "Labelling")
            patches, targets = draw_training_set(rois, teacher or labeller, settings, rng, degrade)
            if teacher is None:
                bar.set_description("Pre-training")
                stack = pretrain(patches, settings.widths, settings.pretraining_epochs, rng)
                pretrained = with_softmax([machine.hidden for machine in stack])
            bar.set_description("Fine-tuning")
            network = fine_tune(teacher or pretrained, patches, targets, settings.epochs, rng)
            del patches
            bar.set_description("Validating")
            history.append(Iteration(number, network, validation_eer(network.segment)))
            bar.set_postfix_str(f"EER {history[-1].validation_eer:.2%}")
            bar.update()
            if number - best_of(history).number >= settings.patience:
                break
    return history
