"""Kill commands at random moments of their writes, and check what each kill leaves.

Every command first runs to its end on a copy of the reader. After the kill, the reader must be
whole, and as it was before or as that copy is; if the command had finished, as the copy is.

    python benchmarks/kills.py --kills 200
"""

import os
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
from PIL import Image

import device.importing
import device.merging  # noqa: F401 (loaded once here, not in every child)
from device.commands import main as palmlatch
from device.simulation.hands import synthetic_roi
from device.storage.backup import opened_backup
from device.storage.folder import holds_data
from device.storage.store import Store

PASSPHRASE = "killed at random"
PEOPLE = 12
PERSON_BY_PERSON = ("people import", "restore --people")  # the others are all or nothing

Contents = dict[str, object]


def start(state: Path, arguments: list[str]) -> int:
    if pid := os.fork():
        return pid
    try:
        quiet = os.open(os.devnull, os.O_WRONLY)
        os.dup2(quiet, 1)
        os.dup2(quiet, 2)
        os.environ["PALMLATCH_PASSPHRASE"] = PASSPHRASE
        palmlatch(["--state", str(state), *arguments], standalone_mode=False)
        os._exit(0)
    finally:
        os._exit(1)


def contents(state: Path) -> Contents:
    if not holds_data(state):
        return {}
    with Store(state) as store:
        store.vault.check()
        store.log.check()
        found: Contents = {f"hours {each.name}": each.hours for each in store.schedules.all()}
        for person in store.people.all():
            palms = [
                [frame.crop for frame in store.palms.frames(p)] for p in store.palms.of(person)
            ]
            assert palms and all(palms), f"{person.name} is half enrolled"
            found |= {f"rules {person.name}": person.terms, f"palms {person.name}": palms}
        return found


def mid_write(state: Path) -> bool:
    """Whether a journal or a draft exists, in the state or among the backups beside it."""
    with suppress(FileNotFoundError):
        names = [path.name for folder in (state, state.parent) for path in folder.iterdir()]
        return any(name.startswith((".", "incoming")) or "journal" in name for name in names)
    return False


def choose(rng: random.Random, root: Path, before: Contents) -> tuple[str, list[str]]:
    names = [key.removeprefix("rules ") for key in before if key.startswith("rules ")]
    anyone, backup = str(rng.randrange(PEOPLE)), str(root / "backup")
    images = rng.sample(sorted(map(str, (root / "images" / anyone).iterdir())), 3)
    commands = {
        "enrol": [anyone, "--cropped", *images],
        "people import": ["--cropped", str(root / "images" / anyone).replace("images", "batches")],
        "schedule set": ["office", f"mon 08:00-{rng.randrange(9, 24)}:00"],
    }
    if names:
        commands["people remove"] = [rng.choice(names), "--yes"]
        commands["people set"] = [rng.choice(names), f"--until={rng.randrange(2030, 2090)}-01-01"]
        commands["backup"] = [backup]
    if Path(backup).exists():
        commands |= {"restore": [backup, "--yes"], "restore --people": [backup]}
    name = rng.choice(sorted(commands))
    return name, [*name.split(), *commands[name]]


def draw_palms(root: Path) -> None:
    for person in range(PEOPLE):
        (folder := root / "images" / str(person)).mkdir(parents=True)
        for frame in range(5):
            Image.fromarray(synthetic_roi(person, frame)).save(folder / f"{frame}.png")
        (batch := root / "batches" / str(person)).mkdir(parents=True)
        for member in (person, (person + 1) % PEOPLE, (person + 2) % PEOPLE):
            (batch / str(member)).symlink_to(root / "images" / str(member))


def running(pid: int) -> bool:
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None


def writing_time_s(state: Path, pid: int, kill_after_s: float = 60) -> float:
    """Watch a command, counting only the time that it spends in the middle of a write."""
    spent, last = 0.0, time.monotonic()
    while spent < kill_after_s and running(pid):
        time.sleep(0.0001)
        now = time.monotonic()
        spent += (now - last) * mid_write(state)
        last = now
    os.kill(pid, signal.SIGKILL)
    return spent


def trial(rng: random.Random, root: Path) -> tuple[str, str]:
    state, copy = root / "state", root / "copy"
    shutil.rmtree(copy, ignore_errors=True)
    if rng.random() < 0.1:  # a new card
        shutil.rmtree(state, ignore_errors=True)
    before = contents(state)
    if state.exists():
        shutil.copytree(state, copy)
    name, arguments = choose(rng, root, before)
    writes_s = writing_time_s(copy, pid := start(copy, arguments))
    os.waitpid(pid, 0)
    after = contents(copy)

    writing_time_s(state, pid := start(state, arguments), rng.uniform(0, writes_s))
    killed = os.WIFSIGNALED(os.waitpid(pid, 0)[1])
    moment = (
        "finished first" if not killed else "mid-write" if mid_write(state) else "between writes"
    )
    found = contents(state)
    if not killed:
        assert found == after, f"{name} lost what it acknowledged"
    elif name in PERSON_BY_PERSON:
        for key in before | after | found:
            assert found.get(key) in (before.get(key), after.get(key)), f"{name} spoilt {key}"
    else:
        assert found in (before, after), f"{name} was half done"
    if name == "backup":
        with opened_backup(root / "backup", PASSPHRASE) as backup:
            assert contents(backup.state) == before
    for leftover in [*root.glob(".backup.*"), *state.glob(".*"), *state.glob("*-journal")]:
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()  # to see the next write
    return name, moment


@click.command()
@click.option("--kills", default=200)
@click.option("--seed", default=0)
def main(kills: int, seed: int) -> None:
    rng = random.Random(seed)
    commands: Counter[str] = Counter()
    moments: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        draw_palms(Path(folder))
        while commands.total() < kills:
            name, moment = trial(rng, Path(folder))
            moments[moment] += 1
            commands[name] += moment != "finished first"
    print(f"{kills} kills lost nothing.\nCommands: {dict(commands)}\nMoments: {dict(moments)}")


if __name__ == "__main__":
    main()
