"""Reads settings.toml, naming every mistake in it with its remedy."""

import difflib
import json
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import Field, asdict, fields
from pathlib import Path
from typing import Any, get_args

from device.errors import PalmlatchError
from device.settings import SERIAL_PINS, PinSettings, Settings

SETTINGS_FILE = "settings.toml"
LARGEST_BYTES = 64_000
SECTIONS: dict[str, Any] = {section.name: section.type for section in fields(Settings)}
KEYS = {name: {key.name: key for key in fields(section)} for name, section in SECTIONS.items()}
HOW_TO_WRITE = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
    str: "text in quotes",
}


def load_settings(state: Path) -> Settings:
    """The settings of the reader in `state`; the defaults if it has no file."""
    path = state / SETTINGS_FILE
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
    except FileNotFoundError:
        return Settings()
    try:
        if len(content) > LARGEST_BYTES:
            raise PalmlatchError(f"larger than {LARGEST_BYTES} bytes; is it the right file?")
        return parse_settings(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise PalmlatchError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise PalmlatchError(f"{path}: not valid TOML: {error}") from error
    except PalmlatchError as error:
        raise PalmlatchError(f"{path}: {error}") from error


def parse_settings(document: dict[str, Any]) -> Settings:
    _refuse(_mistakes(document))
    sections = {
        name: SECTIONS[name](
            **{key: None if _absent(KEYS[name][key], it) else it for key, it in table.items()}
        )
        for name, table in document.items()
    }
    settings = Settings(**sections)
    _refuse(_pin_mistakes(settings.pins))
    return settings


def _refuse(mistakes: Iterator[str]) -> None:
    if message := ". ".join(mistakes):
        raise PalmlatchError(message)


def _mistakes(document: dict[str, Any]) -> Iterator[str]:
    for name, table in document.items():
        if not isinstance(table, dict):
            yield f"{_shown(name)} stands outside any section; {_key_remedy(name, SECTIONS)}"
        elif name not in SECTIONS:
            yield f"there is no section {_shown(name)}; {_nearest(name, SECTIONS)}"
        else:
            for key, value in table.items():
                if key not in KEYS[name]:
                    yield f"[{name}] has no key {_shown(key)}; {_key_remedy(key, KEYS[name])}"
                elif remedy := _value_remedy(KEYS[name][key], value):
                    shown = _shown(value) if KEYS[name][key].repr else "not text"
                    yield f"[{name}] {key} is {shown}; {remedy}"


def _absent(key: Field[Any], value: object) -> bool:
    return (value is False or value is None) and type(None) in get_args(key.type)


def _value_remedy(key: Field[Any], value: Any) -> str | None:
    if _absent(key, value):
        return None
    kind: Any = next(iter(get_args(key.type)), key.type)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        return f"write {HOW_TO_WRITE[kind]}"
    if value not in key.metadata.get("choices", [value]):
        return _nearest(value, key.metadata["choices"])
    if "range" in key.metadata:
        low, high = key.metadata["range"]
        if not low <= value <= high:
            return f"choose {low:g} to {high:g}"
    return None


def _pin_mistakes(pins: PinSettings) -> Iterator[str]:
    users: dict[int, str] = {}
    for part, pin in asdict(pins).items():
        if pin in users:
            yield f"[pins] {users[pin]} and {part} are both GPIO {pin}; give each its own pin"
        elif pin in SERIAL_PINS and part in ("lock", "infrared"):
            yield f"[pins] {part} is {pin}, which the serial port drives high; choose another pin"
        elif pin is not None:
            users[pin] = part


def _key_remedy(key: str, known: Collection[str]) -> str:
    home = next((name for name, keys in KEYS.items() if key in keys), None)
    return f"move it under [{home}]" if home else _nearest(key, known)


def _nearest(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"


def _shown(value: object) -> str:
    """As the file spells it, with control characters escaped."""
    return json.dumps(value, default=str)[:60]
