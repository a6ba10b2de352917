"""The doctor's checks on a reader's folder: settings, files, people, model and backups."""

import os
import shlex
import shutil
import time
from pathlib import Path

from device.dates import short_date
from device.diagnosis.findings import Finding, Result, failure
from device.errors import PalmlatchError
from device.model_files import load_model
from device.recognition.model import Model
from device.settings import Settings
from device.settings_file import SETTINGS_FILE, load_settings
from device.storage import folder
from device.storage.audit import Kind
from device.storage.store import Store
from device.text import counted

DAY_S = 86_400
STALE_NIGHTLY_DAYS = 2  # one missed night is a reboot at the wrong moment
STALE_MANUAL_DAYS = 30
LEAST_FREE_BYTES = 50_000_000  # the full log, its journal and a model
SELF_TEST_PALMS = 3


def check_settings(state: Path) -> Finding:
    path = state / SETTINGS_FILE
    try:
        load_settings(state)
    except PalmlatchError as error:
        return Finding(Result.FAILED, str(error), "correct it, then `systemctl restart palmlatch`")
    return Finding(Result.OK, f"{path} is valid" if path.exists() else "the defaults")


def check_permissions(state: Path) -> Finding:
    quoted = shlex.quote(str(state))
    if not state.is_dir():
        return failure(f"{state} does not exist", "run the installer, or choose it with --state")
    if not os.access(state, os.R_OK | os.X_OK):
        return failure(f"this user may not read {state}", "run the doctor as the folder's owner")
    names = (folder.KEY, folder.PEOPLE, folder.LOG, SETTINGS_FILE)
    files = {path: path.stat() for name in names if (path := state / name).exists()}
    own = state.stat()
    for path, file in files.items():
        if file.st_uid != own.st_uid:
            remedy = f"sudo chown -R {own.st_uid}:{own.st_gid} {quoted}"
            return failure(f"{path} does not belong to the folder's owner", remedy)
        if file.st_mode & 0o077 and own.st_mode & 0o011:
            return failure(f"other users can open {path}", f"sudo chmod -R go= {quoted}")
    if own.st_mode & 0o022:
        return failure(f"other users can write to {state}", f"sudo chmod -R go= {quoted}")
    return Finding(Result.OK, "the data is private to its owner")


def check_disk(state: Path) -> Finding:
    nearest = next(path for path in (state, *state.parents) if path.exists())
    if os.statvfs(nearest).f_flag & os.ST_RDONLY:
        return failure("the card is read-only", "see `dmesg`; back up, and replace the card")
    free = shutil.disk_usage(nearest).free
    if free < LEAST_FREE_BYTES:
        remedy = "free some space, as with `sudo journalctl --vacuum-size=20M`"
        return failure(f"only {free / 1e6:.0f} MB is free", remedy)
    return Finding(Result.OK, f"{free / 1e9:.1f} GB free")


def check_database(store: Store, thorough: bool) -> Finding:
    if thorough:
        store.vault.check()
        if store.log.path.exists():
            store.log.check()
        if faults := store.damaged_palms():
            return failure(faults[0])
    condition = "intact" if thorough else "readable"
    people = store.people.all()
    if not any(person.admin for person in people):
        return Finding(
            Result.WARNING,
            f"{condition}, but with no administrator nobody can enrol by button",
            "run `palmlatch commission`, or `palmlatch people set NAME --admin`",
        )
    palms = counted(len(store.palms.all()), "palm")
    return Finding(Result.OK, f"{condition}: {counted(len(people), 'person', 'people')}, {palms}")


def active_model(store: Store | None) -> Model:
    """For looking on: unlike the service, this never withdraws a model that fails."""
    installed = store.models.installed() if store else []
    return installed[0].model() if installed else load_model()


def check_model(store: Store | None, settings: Settings) -> Finding:
    """Runs it on synthetic palms."""
    from device.recognition.calibration import FRAMES_PER_PRESENTATION
    from device.recognition.crop import crop_from_roi
    from device.recognition.gallery import Gallery
    from device.recognition.pipeline import Recogniser
    from device.simulation.hands import synthetic_roi

    remedy = "go back with `palmlatch model rollback`, or run the installer again"
    try:
        model = active_model(store)
        recogniser = Recogniser.for_model(model)
    except PalmlatchError as error:
        return Finding(Result.FAILED, str(error), remedy)
    gallery, probes = Gallery(), {}
    for palm in range(SELF_TEST_PALMS):
        rois = (synthetic_roi(palm, seed) for seed in (0, 1))
        enrolled, probes[str(palm)] = (recogniser.reread(crop_from_roi(roi)) for roi in rois)
        gallery.add(str(palm), [enrolled])
    rate = settings.recognition.false_accept_rate
    threshold = model.calibration.threshold(rate, len(gallery), FRAMES_PER_PRESENTATION)
    for owner, probe in probes.items():
        if [palm for palm, score in gallery.scores(probe).items() if score >= threshold] != [owner]:
            return failure(f"{model.id} does not tell test palms apart", remedy)
    return Finding(Result.OK, f"{model.id} runs, and tells test palms apart")


def check_backup(store: Store, settings: Settings) -> Finding:
    nightly = settings.backup.folder
    if nightly and not Path(nightly).is_dir():
        return failure(f"the backup folder {nightly} is missing", "mount its disk")
    remedy = (
        "run `palmlatch backup`, and see `systemctl status palmlatch-backup`"
        if nightly
        else "run `palmlatch backup FILE`, with FILE off the card"
    )
    last = next(store.log.events(kinds=[Kind.BACKUP], last=1), None)
    if not last:
        if not store.people.all():
            return Finding(Result.SKIPPED, "nobody is enrolled yet")
        return Finding(Result.WARNING, "none has been made", remedy)
    made, days = short_date(last.time), (time.time() - last.time) / DAY_S
    if days > (STALE_NIGHTLY_DAYS if nightly else STALE_MANUAL_DAYS):
        return Finding(Result.WARNING, f"stale: made {made}, {days:.0f} days ago", remedy)
    changes = (Kind.ENROLLED, Kind.CHANGED, Kind.REMOVED)
    if not nightly and any(store.log.events(kinds=changes, since=last.time, last=1)):
        return Finding(Result.WARNING, f"stale: people have changed since {made}", remedy)
    return Finding(Result.OK, f"made {made}")
