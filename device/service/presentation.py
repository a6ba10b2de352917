"""One hand's stay in front of the camera, from first sight to one answer.

After its answer a hand must leave before anything more is matched. Something that never becomes
a readable palm is given up on, but each look still reads it, so it can hide nobody.
"""

import math
from collections import Counter
from collections.abc import Callable

from device.door import events
from device.door.watch import Sight
from device.recognition.calibration import FRAMES_PER_PRESENTATION
from device.recognition.landmarks import Landmarks
from device.recognition.unusable import Unusable

MOST_LOOKS = 24  # about five seconds
GLIMPSE_LOOKS = 3  # fewer is someone passing by
# A hand has left after an empty view, two looks without it, or eight without a readable palm,
# which is all that shows behind a cobweb.
GONE = 8
NO_HAND_WEIGHT = 4
# Clutter that passes for a palm now and then must not pause the reader, so it is not refused.
# Matching rests after each such frame instead, which leaves a stranger as few tries as pauses do.
RESTING_LOOKS = 4


class Presentation:
    def __init__(self, tell: Callable[[events.Event], None]) -> None:
        self._tell = tell
        self._answered = True  # so that a hand left in view does not unlock after a restart
        self._in_view = True
        self._absence = 0
        self._palm: Landmarks | None = None
        self._given_up: set[str] = set()
        self._unreadable_looks = 0  # since the view was last clear
        self._resting = 0
        self._reasons: Counter[str] = Counter()
        self._refusals: list[events.PalmRefused] = []

    @property
    def answered(self) -> bool:
        return self._answered

    def saw_nothing(self) -> Sight:
        self._clear()
        return Sight.NOTHING

    def saw_unusable(self, reason: str) -> Sight:
        self._resting = max(self._resting - 1, 0)
        if self._refusals and self._unreadable_looks >= MOST_LOOKS:
            self._resting = RESTING_LOOKS * len(self._refusals)
            self._refusals.clear()
            self._tell(events.HandAnswered())
        if reason == Unusable.NO_HAND:
            self._absence += NO_HAND_WEIGHT
            if self._absence >= GONE:
                self._clear()
        else:
            self._unreadable_looks += 1
            self._absence = self._absence + 1 if self._answered else 0
            if self._absence >= GONE:
                self._leave()
        if self._answered or self._resting or (reason in self._given_up and not self._reasons):
            return Sight.SOMETHING
        if reason == Unusable.NO_HAND:
            return Sight.HAND if self._reasons or self._refusals else Sight.SOMETHING
        self._reasons[reason] += 1
        self._seen(reason)
        if self._reasons.total() < MOST_LOOKS:
            return Sight.HAND
        self._given_up |= set(self._reasons)
        self._conclude()
        return Sight.SOMETHING

    def saw_palm(self, palm: Landmarks) -> bool:
        """Whether to match or enrol it."""
        if self._resting:
            self._resting -= 1
            return False
        # Clutter can pass for a palm, and its staying must not count as the last hand's.
        if self._answered and self._palm and not _same_place(self._palm, palm):
            self._absence += NO_HAND_WEIGHT
            if self._absence < GONE:
                return False
            self._leave()
        self._palm, self._absence = palm, 0
        if not self._answered:
            self._seen(None)
        return not self._answered

    def unmatched(self, refusal: events.PalmRefused) -> Sight:
        self._refusals.append(refusal)
        if len(self._refusals) < FRAMES_PER_PRESENTATION:
            return Sight.PALM
        self._conclude()
        return Sight.SOMETHING

    def answer(self, event: events.Event) -> Sight:
        self._tell(event)
        self._answered = True
        self._forget()
        return Sight.SOMETHING

    def progressed(self) -> None:
        """An enrolment has taken a frame, so the advice before it has served."""
        self._forget()

    def dismiss(self) -> None:
        """A hand in view came for something that is over."""
        if self._in_view:
            self.answer(events.HandAnswered())

    def _seen(self, advice: str | None) -> None:
        self._in_view = True
        self._tell(events.HandSeen(advice))

    def _conclude(self) -> None:
        """A palm withdrawn after one failed match is still refused, and counts towards a pause."""
        if self._refusals:
            self.answer(max(self._refusals, key=lambda refusal: refusal.score or 0))
        elif self._reasons.total() >= GLIMPSE_LOOKS:
            self._tell(events.HandUnreadable(self._reasons.most_common(1)[0][0]))
        self._forget()

    def _leave(self) -> None:
        self._conclude()
        if self._in_view:
            self._tell(events.HandGone())
        self._answered = self._in_view = False
        self._absence = 0

    def _clear(self) -> None:
        self._leave()
        self._unreadable_looks = self._resting = 0
        self._given_up.clear()

    def _forget(self) -> None:
        self._reasons.clear()
        self._refusals.clear()


def _same_place(before: Landmarks, now: Landmarks) -> bool:
    """As near as a hand that is being held, or waved, comes from one look to the next."""
    smaller_px, larger_px = sorted((before.size_px, now.size_px))
    return math.dist(before.centre, now.centre) < larger_px < 1.5 * smaller_px
