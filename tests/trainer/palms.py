"""Data folders of synthetic palms, and the trainer's command line."""

from click.testing import CliRunner

from tests.device.storage.readers import save_images
from trainer.commands import main


def save_palms(folder, names, frames_per_visit=3):
    """ROIs, as NAME/VISIT/IDENTITY-SEED.png; the identity is the name's position."""
    for identity, name in enumerate(names):
        for visit in (1, 2):
            seeds = range(10 * visit, 10 * visit + frames_per_visit)
            save_images(folder / name / str(visit), identity, seeds)
    return folder


def palmlatch_train(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
