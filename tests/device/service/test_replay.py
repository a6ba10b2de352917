import numpy as np
from PIL import Image

from device.simulation.hands import render_hand
from tests.device.service.people import ADA, STRANGER
from tests.device.storage.readers import palmlatch


def test_the_demo_tells_the_whole_story_and_touches_no_state(tmp_path):
    output = palmlatch(tmp_path / "state", "demo").output
    story = ["palm enrolled", "admitted", "door unlocked", "relocked", "refused"]
    assert sorted(story, key=output.index) == story
    assert not (tmp_path / "state").exists()


def test_each_file_is_one_presentation(state, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (frames := tmp_path / "frames").mkdir()
    Image.fromarray(render_hand(ADA.identity, 7)).save(frames / "a.png")
    Image.fromarray(np.zeros((1, 3), np.uint8)).save(frames / "b.bmp")
    (frames / "c.png").touch()
    for copy in range(5):
        Image.fromarray(render_hand(STRANGER.identity, 7)[::2, ::2]).save(frames / f"d{copy}.png")
    Image.fromarray(render_hand(ADA.identity, 8)).save(frames / "e.jpg", quality=95)

    lines = palmlatch(state, "run", "--replay", "frames", status=1).stdout.splitlines()

    entry = ["  relay on: door unlocked", "  relay off: relocked after 5 s"]
    assert [line.partition(" (score")[0].partition(" for")[0] for line in lines] == [
        "frames/a.png: admitted: Ada",
        *entry,
        "frames/b.bmp: unusable: no hand in view",
        "frames/c.png: the file is empty",
        *(f"frames/d{copy}.png: refused: not an enrolled palm" for copy in range(5)),
        "  reader paused",
        "frames/e.jpg: admitted: Ada",
        *entry,
    ]


def test_a_folder_without_images_is_named(state, tmp_path):
    for folder, cause in {tmp_path / "absent": "No such file", state: "holds no PNG"}.items():
        assert cause in palmlatch(state, "run", "--replay", folder, status=1).output
