"""Which palm and visit each image of a data folder belongs to, judged from its path alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

Place = tuple[str, int]  # palm, visit


@dataclass(frozen=True)
class Naming:
    """How a public database names its files."""

    stem: str
    bands: tuple[str, ...]  # the best for veins first
    first_visit_frames: int


NAMINGS = (
    Naming(  # CASIA Multi-Spectral: 001_l_850_01
        r"(?P<palm>\d+_[lr])_(?P<band>\d{3}|wht)_(?P<frame>\d+)",
        bands=("850", "940", "700", "630", "wht", "460"),
        first_visit_frames=3,
    ),
    Naming(  # PolyU Multispectral: I_001_01
        r"(?P<band>[irgb])_(?P<palm>\d+)_(?P<frame>\d+)",
        bands=("i", "r", "g", "b"),
        first_visit_frames=6,
    ),
    Naming(  # PolyU Palmprint: PolyU_001_F_01, for the first or second visit
        r"(?P<band>polyu)_(?P<palm>\d+)_(?P<visit>[fs])_(?P<frame>\d+)",
        bands=("polyu",),
        first_visit_frames=0,
    ),
)


@dataclass
class Layout:
    places: dict[str, Place] = field(default_factory=dict)  # by path; visits count from 1
    unplaced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", text))]


def lay_out(paths: Iterable[str]) -> Layout:
    """Place images, given their paths under the data folder with / between parts."""
    layout = Layout()
    loose: list[str] = []
    palms: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(paths, key=natural_order):
        *folders, _ = path.split("/")
        if len(folders) > 1 and folders[1].lower() in ("left", "right"):  # hands, not visits
            folders[:2] = ["/".join(folders[:2])]
        if folders:
            palms[folders[0]][folders[1] if len(folders) > 1 else ""].append(path)
        else:
            loose.append(path)
    _place_folders(palms, layout)
    for naming in NAMINGS:
        loose = _place_named(loose, naming, layout)
    layout.unplaced = loose
    return layout


def _place_folders(palms: dict[str, dict[str, list[str]]], layout: Layout) -> None:
    names = {name for visits in palms.values() for name in visits} - {""}
    numbered = "1" in names and all(name.isdecimal() and int(name) > 0 for name in names)
    anyone_returned = any(len(visits) > 1 for visits in palms.values())
    halved = 0
    for palm, visits in palms.items():
        if not anyone_returned or set(visits) == {""}:
            [paths] = visits.values()
            layout.places |= _halve(palm, paths)
            halved += 1
            continue
        for rank, name in enumerate(sorted(visits, key=natural_order), start=1):
            visit = int(name) if numbered and "" not in visits else rank
            layout.places |= dict.fromkeys(visits[name], (palm, visit))
    if halved:
        layout.notes.append(
            f"{halved} of {len(palms)} palms have no second visit folder, so the later half of "
            "their frames stands in for one. Frames from one sitting flatter the error rates."
        )


def _halve(palm: str, paths: Sequence[str]) -> dict[str, Place]:
    return {path: (palm, 1 if 2 * i < len(paths) else 2) for i, path in enumerate(paths)}


def _place_named(paths: list[str], naming: Naming, layout: Layout) -> list[str]:
    """Place the paths that follow `naming`, and return the others."""
    found = {path: re.fullmatch(naming.stem, PurePosixPath(path).stem.lower()) for path in paths}
    named = {path: f.groupdict() for path, f in found.items() if f and f["band"] in naming.bands}
    if not named:
        return paths
    # A palm's bands were taken in one instant: mixed, they would pass for separate frames.
    band = min((parts["band"] for parts in named.values()), key=naming.bands.index)
    kept = {path: parts for path, parts in named.items() if parts["band"] == band}
    for path, parts in kept.items():
        first = parts.get("visit") == "f" or int(parts["frame"]) <= naming.first_visit_frames
        layout.places[path] = parts["palm"], 1 if first else 2
    if others := len(named) - len(kept):
        layout.notes.append(f"Using band {band.upper()}; {others} images of other bands are not.")
    return [path for path in paths if path not in named]
