"""Check the default model against the float network, and in tflite-runtime 2.14.

The float network is trained again from the model's card, which also shows whether its seed
reproduces it. tflite-runtime goes into a temporary environment, and needs Python 3.11 or older.

    python benchmarks/int8.py --python python3.11 [DATA [--cropped]]
"""

import subprocess
import tempfile
from pathlib import Path

import click
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from device.commands.options import cropped_option
from device.model_files import DEFAULT_MODEL, load_model
from device.recognition.locator import locate_palm
from device.recognition.veins import normalise_contrast
from trainer.datasets import load_dataset
from trainer.qin import recipe
from trainer.qin.cutting import Palms
from trainer.qin.export import INPUT_SCALE, to_tflite
from trainer.qin.fitting import int8_agreement, split_by_palm, train_networks
from trainer.qin.iterative import best_of
from trainer.qin.settings import Settings

LEAST_AGREEMENT = 0.99
IN_TFLITE_RUNTIME = """
import sys, numpy as np
from tflite_runtime.interpreter import Interpreter
model, inputs, outputs = sys.argv[1:]
run = Interpreter(model)
run.allocate_tensors()
results = []
for levels in np.load(inputs):
    run.set_tensor(run.get_input_details()[0]["index"], levels)
    run.invoke()
    results.append(run.get_tensor(run.get_output_details()[0]["index"]))
np.save(outputs, results)
"""


def in_tflite_runtime(python: str, inputs: np.ndarray) -> np.ndarray:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "in.npy", inputs)
        subprocess.run([python, "-m", "venv", folder], check=True)
        packages = ["tflite-runtime==2.14.0", "numpy<2"]
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
        files = [DEFAULT_MODEL, folder / "in.npy", folder / "out.npy"]
        subprocess.run([folder / "bin/python", "-c", IN_TFLITE_RUNTIME, *files], check=True)
        return np.load(folder / "out.npy")


def in_litert(inputs: np.ndarray) -> np.ndarray:
    run = Interpreter(str(DEFAULT_MODEL))
    run.allocate_tensors()
    results = []
    for levels in inputs:
        run.set_tensor(run.get_input_details()[0]["index"], levels)
        run.invoke()
        results.append(run.get_tensor(run.get_output_details()[0]["index"]))
    return np.array(results)


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
@cropped_option
@click.option("--python", default="python3.11", show_default=True, help="For tflite-runtime.")
def main(data: Path | None, cropped: bool, python: str) -> None:
    model = load_model()
    recorded = dict(model.card["settings"])
    as_paper = recorded.pop("recipe") == "paper"
    settings = Settings(**recorded)
    palms = Palms(recipe.synthetic_dataset(settings.seed))
    training, validation, test = split_by_palm(palms.usable, settings.seed)
    network = best_of(
        train_networks(palms.rois_of(training), validation, settings, as_paper)
    ).network
    click.echo(f"The seed gives the same bytes here: {to_tflite(network) == model.weights}")

    rois = palms.rois_of(test)
    if data:
        rois = list(Palms(load_dataset(data), None if cropped else locate_palm).rois.values())
    agreement = int8_agreement(network, model.weights, rois)
    click.echo(f"int8 and float agree on {agreement:.2%} of the pixels of {len(rois)} ROIs")

    border = network.patch_px // 2
    mirrored = np.array([np.pad(normalise_contrast(roi), border, "reflect") for roi in rois])
    inputs = np.rint(mirrored / INPUT_SCALE).astype(np.int8)[:, None, :, :, None]
    apart = np.abs(in_litert(inputs).astype(int) - in_tflite_runtime(python, inputs))
    click.echo(
        f"tflite-runtime 2.14 and LiteRT differ in {np.count_nonzero(apart)} of {apart.size} "
        f"outputs, by at most {apart.max()} of 256 levels"
    )
    raise SystemExit(bool(agreement < LEAST_AGREEMENT or apart.any()))


if __name__ == "__main__":
    main()
