import re
import shutil

import pytest
from click.testing import CliRunner
from PIL import Image

from trainer import metrics
from trainer.commands import main
from trainer.qin import finetuning
from trainer.reproduction import experiments, tables
from trainer.reproduction.databases import FOLDERS, write_stand_ins
from trainer.wang import recognition


def reproduce(*arguments):
    return CliRunner().invoke(main, ["reproduce", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def data(tmp_path):
    write_stand_ins(tmp_path / "data", palms=2)
    return tmp_path / "data"


def test_every_table_and_figure_is_written_with_the_published_numbers(data, tmp_path, monkeypatch):
    monkeypatch.setattr(experiments, "SAMPLE_ROIS", 2)
    monkeypatch.setattr(finetuning, "BATCH", 32)
    monkeypatch.setattr(metrics, "RESAMPLES", 100)
    monkeypatch.setattr(finetuning, "LEAST_STEPS", 150)
    for module, name in ((recognition, "PUBLISHED"), (tables, "WANG_PUBLISHED")):
        monkeypatch.setattr(module, name, {(8, 16): 0.875})
    shutil.copytree(data / "casia850-hands", data / "dorsal-hands")
    for source, name in zip((0, 1, 1), FOLDERS["B"], strict=True):
        shutil.copytree(data / FOLDERS["A"][source], data / name)
    out = tmp_path / "out"
    result = reproduce(data, "--out", out, "--patches", 1000, "--iterations", 2)
    assert result.exit_code == 0, result.output

    report = (out / "report.md").read_text()
    assert result.stdout.strip() == report.strip()
    assert re.findall(r"^### Table (\d)", report, re.M) == list("123451")
    ours = r"(?: [\d.]+ \|){2}"
    assert re.search(rf"\| 225-200-2 \| 1.78 \|{ours} 790 \|", report)
    assert re.search(rf"\| Hessian phase \+ DBN \| 0.33 \|{ours} 0.015 \|{ours}\n", report)
    assert re.search(r"\| 8 \| 16 \| 87.50 \| [\d.]+ \| \d of 6 \|", report)
    # Two palms cannot settle which network is best.
    assert "| 11×11 patches are best | too close to tell |" in report
    pictures = re.findall(r"\]\((.+\.png)\)", report)
    assert len(pictures) == 5
    assert all(Image.open(out / name).width > 500 for name in pictures)


def test_missing_sets_are_named_and_nothing_is_written(data, tmp_path):
    shutil.rmtree(data / "casia850-crops-val")
    for arguments, cause in (
        ([data], "lacks casia850-crops-val"),
        ([data, "--only", "wang"], "none of these folders: dorsal-hands"),
        ([tmp_path / "absent"], "none of these folders: casia850-crops-train"),
    ):
        result = reproduce(*arguments, "--out", tmp_path / "out")
        assert result.exit_code == 1
        assert cause in result.stderr
    assert not (tmp_path / "out").exists()
