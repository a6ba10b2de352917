"""The door's latest notices, numbered, so that a page that polls misses none."""

import threading
from collections import deque
from itertools import count
from pathlib import Path
from typing import Any

from device.door.notices import Notice
from device.service.following import follow

KEPT = 20


class Feed:
    def __init__(self, state: Path) -> None:
        self._recent: deque[dict[str, Any]] = deque(maxlen=KEPT)
        self._stop = threading.Event()
        threading.Thread(target=self._listen, args=[state], daemon=True).start()

    def recent(self) -> list[dict[str, Any]]:
        return list(self._recent)

    def close(self) -> None:
        self._stop.set()

    def _listen(self, state: Path) -> None:
        numbers = count(1)
        for news in follow(state, self._stop):
            if isinstance(news, Notice):
                self._recent.append(vars(news) | {"number": next(numbers)})
