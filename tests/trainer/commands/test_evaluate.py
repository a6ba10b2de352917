import csv
import json
from dataclasses import replace
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_curve

from device.model_files import load_model, save_model
from device.recognition.calibration import Calibration
from device.simulation.hands import render_hand
from tests.trainer.palms import palmlatch_train, save_palms

HOSTILE = ["=1+1", "<img src=x onerror=alert(1)>", "bell\x1b[2J", 'Zoë, "李"']


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Eight cropped palms with awkward names, a damaged file and a misfiled frame."""
    folder = tmp_path_factory.mktemp("evaluate")
    data = save_palms(folder / "palms", ["001", "002", "003", "004", *HOSTILE])
    (data / "001/2/broken.png").write_text("not a picture")
    (data / "002/2/1-20.png").rename(data / "003/2/1-20.png")
    result = palmlatch_train("evaluate", data, "--cropped", "--json", "--scores", folder / "s.csv")
    with (folder / "s.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    record = json.loads(result.stdout)
    return SimpleNamespace(data=data, page=folder / "s.html", rows=rows, record=record, told=result)


def test_the_scores_file_has_every_probe_against_every_palm(run):
    assert list(run.rows[0]) == ["probe", "palm", "score"]
    assert (run.rows[0]["probe"], run.rows[0]["palm"]) == ("001/2/0-20.png", "001")
    assert len({(row["probe"], row["palm"]) for row in run.rows}) == len(run.rows) == 24 * 8


def test_scikit_learn_finds_the_same_eer_in_the_scores_file(run):
    genuine = [row["probe"].split("/")[0] == row["palm"] for row in run.rows]
    fmr, accepted, _ = roc_curve(genuine, [float(row["score"]) for row in run.rows])
    assert 0 < run.record["eer"] == pytest.approx(np.maximum(fmr, 1 - accepted).min())


def test_faults_in_the_data_are_pointed_out(run):
    assert run.record["misfiled"] == {"003/2/1-20.png": "002"}
    assert run.record["data"]["unreadable"] == 1
    assert "broken.png" in run.told.stderr
    assert "broken.png" in run.page.read_text("utf-8")


def test_names_stay_text_in_a_spreadsheet(run):
    assert {"'=1+1", 'Zoë, "李"', "bell\\x1b[2J"} <= {row["palm"] for row in run.rows}
    assert not any(row["probe"].startswith("=") for row in run.rows)


def test_the_report_is_private_and_self_contained_and_names_stay_text(run):
    tags, text = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = text.append
    parser.feed(run.page.read_text("utf-8"))
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert {source.split(";")[0] for source in sources} == {"data:image/png", "data:image/svg+xml"}
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    assert HOSTILE[1] in "".join(text)
    assert run.page.stat().st_mode & 0o077 == 0


def test_whole_hands_with_unusable_frames_and_a_copy(tmp_path, monkeypatch):
    for identity, seed in np.ndindex(2, 2):
        (tmp_path / f"hands/{identity}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(render_hand(identity, seed)).save(tmp_path / f"hands/{identity}/{seed}.bmp")
    Image.new("L", (768, 576)).save(tmp_path / "hands/0/dark.png")
    Image.new("L", (768, 576), 1).save(tmp_path / "hands/0/darker.png")
    (tmp_path / "hands/0/1.bmp").rename(tmp_path / "hands/0/later.bmp")
    (tmp_path / "hands/1/copy.bmp").write_bytes((tmp_path / "hands/1/0.bmp").read_bytes())
    Image.new("L", (768, 576), 2).save(tmp_path / "hands/1/00.png")
    monkeypatch.chdir(tmp_path)
    result = palmlatch_train("evaluate", "hands", "--json", "--scores", "out/scores.csv")
    record = json.loads(result.stdout)
    refused, unacquired = record["default_settings"]["owners_refused"], record["failure_to_acquire"]
    assert [(rate["count"], rate["total"]) for rate in (refused, unacquired)] == [(1, 3), (3, 7)]
    assert record["eer"] == 1 / 3
    scores = (tmp_path / "out/scores.csv").read_text()
    assert "0/darker.png,1,-1000000\n" in scores
    assert "1/copy.bmp,1," in scores


def test_a_model_that_admits_strangers_is_worse(run, tmp_path):
    lax = replace(load_model(), calibration=Calibration(0, 0), card={"data": {"name": "palms"}})
    save_model(lax, tmp_path / "lax.tflite")
    options = "--model", tmp_path / "lax.tflite", "--against", "default", "--report", tmp_path / "r"
    result = palmlatch_train("evaluate", run.data, "--cropped", *options)
    assert "worse. It accepts more strangers" in result.stdout
    assert "worse. It accepts more strangers" in (tmp_path / "r").read_text("utf-8")
    assert "was trained on palms" in result.stderr


def test_frames_without_hands_point_to_the_cropped_option(tmp_path):
    for level, name in enumerate(["a/1.png", "a/2.png", "b/1.png", "b/2.png"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("L", (128, 128), 100 + level).save(tmp_path / name)
    options = "--against", "default", "--report", tmp_path / "report.html"
    told = palmlatch_train("evaluate", tmp_path, *options, status=1).stderr
    assert "give --cropped" in told
    assert "too few frames are usable" in told


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["{data}/001/1"], 1, "give each palm a folder"),
        (["missing"], 1, "missing: No such file"),
        (["{data}", "--model", "missing.tflite"], 1, "missing.tflite: No such file"),
        (["{data}", "--scores", "{data}/001/1/0-10.png/s.csv"], 1, "cannot write"),
        (["{data}", "--scores", "s.html"], 2, "named twice"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(
    run, tmp_path, monkeypatch, arguments, status, message
):
    monkeypatch.chdir(tmp_path)
    arguments = [argument.format(data=run.data) for argument in arguments]
    assert message in palmlatch_train("evaluate", *arguments, status=status).stderr
    assert not any(tmp_path.iterdir())
