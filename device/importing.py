"""Enrolling from image files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from device.enrolment import MAX_OFFERED, Enrolled, Enrolment, spread
from device.errors import PalmlatchError
from device.identification import Identifier
from device.images import find_images, is_visible, read_frame
from device.recognition.unusable import Unusable
from device.storage.database import StorageError
from device.storage.names import clean_name, name_key
from device.storage.palms import DamagedPalmError


@dataclass
class Imported:
    name: str
    enrolled: Enrolled | None = None
    refusal: str | None = None
    left_out: list[str] = field(default_factory=list)  # a line for each file, with the reason

    def saved(self, enrolled: Enrolled) -> None:
        self.enrolled = enrolled
        self.left_out += (f"{path}: {reason}" for path, reason in enrolled.left_out)


def offer_files(
    identifier: Identifier, paths: Sequence[Path], left_out: list[str], *, cropped: bool
) -> Enrolment:
    """The usable frames as an enrolment. Each other file gets a line in `left_out`."""
    enrolment = Enrolment(identifier)
    chosen = spread(paths, MAX_OFFERED)
    for path in chosen:
        try:
            frame = read_frame(path)
        except PalmlatchError as error:
            left_out.append(str(error))
            continue
        sample = identifier.read(frame, cropped=cropped)
        if isinstance(sample, Unusable):
            left_out.append(f"{path}: {sample}")
        else:
            enrolment.add(sample, str(path))
    if unread := len(paths) - len(chosen):
        left_out.append(f"{unread} more: at most {MAX_OFFERED} images of a person are read")
    return enrolment


def person_folders(root: Path) -> list[Path]:
    folders = sorted(path for path in root.iterdir() if path.is_dir() and is_visible(path.name))
    if not folders:
        raise PalmlatchError(f"{root} holds no folders; give each person a folder of images")
    return folders


def import_folders(
    identifier: Identifier, folders: Iterable[Path], *, cropped: bool
) -> Iterator[Imported]:
    """Each person is stored before the next is read, so an import can be stopped and repeated."""
    first_with_name: dict[str, Path] = {}
    for folder in folders:
        imported = Imported(folder.name)
        try:
            name = clean_name(folder.name)
            if (first := first_with_name.setdefault(name_key(name), folder)) != folder:
                raise PalmlatchError(f"the folder {first.name} has the same name; rename one")
            if not (paths := find_images(folder)):
                raise PalmlatchError("the folder holds no PNG, JPEG, BMP or TIFF image")
            enrolment = offer_files(identifier, paths, imported.left_out, cropped=cropped)
            imported.saved(enrolment.save(name, replace_old=False))
        except (PalmlatchError, OSError) as error:
            if isinstance(error, StorageError) and not isinstance(error, DamagedPalmError):
                raise
            imported.refusal = str(error)
        yield imported
