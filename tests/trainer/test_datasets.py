import itertools
import shutil

import numpy as np
import pytest
from PIL import Image

from device.errors import PalmlatchError
from device.recognition.crop import crop_from_roi
from device.storage.backup import back_up
from device.storage.palms import Frame
from device.storage.store import Store
from tests.device.storage.readers import PASSPHRASE, roi
from trainer.datasets import load_dataset


@pytest.fixture
def folder_of(tmp_path):
    def write(names):
        for seed, name in enumerate(names):
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(np.random.default_rng(seed).integers(0, 255, (8, 8), "u1")).save(path)
        return tmp_path

    return write


def places(dataset):
    return {frame.name: (frame.palm, frame.visit) for frame in dataset.frames}


@pytest.mark.parametrize(
    "expected",
    [
        pytest.param(
            {"a/1/x.png": ("a", 1), "a/2/x.png": ("a", 2), "b/2/x.png": ("b", 2)},
            id="numbered visits keep their numbers",
        ),
        pytest.param(
            {"a/day 9/x.png": ("a", 1), "a/day 10/deep/x.png": ("a", 2), "b/may/x.png": ("b", 1)},
            id="named visits in natural order",
        ),
        pytest.param(
            {"李/2.png": ("李", 1), "李/9.png": ("李", 1), "李/10.png": ("李", 2)},
            id="no visit folders",
        ),
        pytest.param(
            {
                "a/left/1/x.png": ("a/left", 1),
                "a/left/2/x.png": ("a/left", 2),
                "a/Right/x.png": ("a/Right", 1),
            },
            id="a person's two hands",
        ),
        pytest.param({"a/1/1.png": ("a", 1), "a/1/2.png": ("a", 2)}, id="nobody came twice"),
        pytest.param(
            {
                "001_l_850_03.jpg": ("001_l", 1),
                "001_l_850_04.jpg": ("001_l", 2),
                "001_R_850_01.JPG": ("001_r", 1),
            },
            id="CASIA",
        ),
        pytest.param({"I_251_06.jpg": ("251", 1), "I_251_7.jpg": ("251", 2)}, id="PolyU NIR"),
        pytest.param(
            {"PolyU_001_F_10.bmp": ("001", 1), "PolyU_001_S_01.bmp": ("001", 2)}, id="PolyU visits"
        ),
    ],
)
def test_layouts(folder_of, expected):
    assert places(load_dataset(folder_of(expected))) == expected


def test_guessed_visits_are_owned_up_to(folder_of, capsys):
    load_dataset(folder_of(["a/1.png", "a/2.png"]))
    assert "one sitting" in capsys.readouterr().err


def test_one_band_of_a_multispectral_database_is_used(folder_of, capsys):
    dataset = load_dataset(folder_of(f"001_l_{band}_01.jpg" for band in (460, 850, 940, "WHT")))
    assert list(places(dataset)) == ["001_l_850_01.jpg"]
    assert "3 images of other bands" in capsys.readouterr().err


def test_whatever_is_left_out_is_listed_and_counted(folder_of, capsys):
    folder = folder_of(["a/1/x.png", "a/2/x.png", "b/1/x.png", "stray.png"])
    shutil.copy(folder / "b/1/x.png", folder / "a/2/copy.png")
    (folder / "a/1/empty.png").touch()
    (folder / "a/1/cut.png").write_bytes((folder / "a/1/x.png").read_bytes()[:60])
    (folder / "a/notes.txt").write_text("not an image")
    dataset = load_dataset(folder)
    assert list(places(dataset)) == ["a/1/x.png", "a/2/x.png", "b/1/x.png"]
    assert [frame.name for frame in dataset.identical[0]] == ["a/2/copy.png", "b/1/x.png"]
    assert [dataset.summary()[key] for key in ("unreadable", "identical", "unplaced")] == [2, 1, 1]
    told = capsys.readouterr().err
    assert all(name in told for name in ("empty.png", "cut.png", "copy.png", "stray.png"))


def test_a_folder_without_palms_is_refused(folder_of):
    with pytest.raises(PalmlatchError, match="give each palm a folder"):
        load_dataset(folder_of(["holiday.png"]))


def test_splits_share_no_palm_and_follow_the_seed(folder_of):
    dataset = load_dataset(folder_of(f"{p}/{v}/x.png" for p in range(20) for v in (1, 2)))
    parts = dataset.split([2, 1, 1], seed=1)
    assert [len(part.palms) for part in parts] == [10, 5, 5]
    assert sorted(itertools.chain(*(part.palms for part in parts))) == sorted(dataset.palms)
    assert parts == dataset.split([2, 1, 1], seed=1) != dataset.split([2, 1, 1], seed=2)
    assert [len(part.palms) for part in dataset.split([99, 1], seed=1)] == [18, 2]
    with pytest.raises(PalmlatchError, match="has 3 palms"):
        dataset.only(["0", "1", "2"]).split([1, 1], seed=1)


def test_a_backup_gives_its_crops_with_visits_from_their_times(tmp_path, monkeypatch):
    with Store(tmp_path / "state", create=True) as store:
        for identity, (name, times) in enumerate({"Ada": [1, 2, 3, 9000], "B/o": [1, 2]}.items()):
            crops = [crop_from_roi(roi(identity, time)).to_bytes() for time in times]
            frames = [Frame(crop, added_at=time) for crop, time in zip(crops, times, strict=True)]
            store.palms.add(store.people.add(name), "left", frames)
        back_up(store, tmp_path / "door.backup", PASSPHRASE)
    monkeypatch.setenv("PALMLATCH_PASSPHRASE", PASSPHRASE)
    dataset = load_dataset(tmp_path / "door.backup")
    ada, other = "Ada (left 1)", "B∕o (left 1)"
    assert list(places(dataset).values()) == [*[(ada, 1)] * 3, (ada, 2), (other, 1), (other, 2)]
    assert np.array_equal(dataset.probes[0].read().pixels, roi(0, 9000))

    monkeypatch.setenv("PALMLATCH_PASSPHRASE", "not the right one")
    with pytest.raises(PalmlatchError, match="passphrase"):
        load_dataset(tmp_path / "door.backup")


def test_another_kind_of_file_is_refused_before_a_passphrase_is_asked(folder_of):
    with pytest.raises(PalmlatchError, match="neither a folder nor a reader's backup"):
        load_dataset(folder_of(["palm.png"]) / "palm.png")
