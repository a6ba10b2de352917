"""Which offered frames may be stored under a name. Buttons, commands and imports all ask here.

The largest group of agreeing frames is the person's palm. Any other frame gains rights only as
part of a group of two or more that shows their other hand.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from device.errors import PalmlatchError
from device.identification import Identifier
from device.recognition.agreement import agreeing, held_still, same_picture
from device.recognition.calibration import FRAMES_PER_PRESENTATION
from device.recognition.gallery import Gallery
from device.recognition.pipeline import Sample
from device.recognition.template import Template
from device.storage.names import clean_name
from device.storage.palms import MAX_FRAMES, Frame, Palm
from device.storage.people import Person
from device.text import counted

MAX_OFFERED = 40  # frames weighed at once; comparing them all costs the square

_BOTH_HANDS = ("left", "right")
_T = TypeVar("_T")


class EnrolmentRefusedError(PalmlatchError):
    """Nothing was stored."""


@dataclass(frozen=True, eq=False)
class _Offer:
    sample: Sample
    label: str
    recogniser_id: str


@dataclass
class _Hand:
    """One of the person's palms, stored or about to be."""

    palm: Palm | None
    side: str | None
    templates: list[Template]
    fresh: list[_Offer] = field(default_factory=list)

    def unstored(self, offers: Sequence[_Offer]) -> list[_Offer]:
        stored = {template.to_bytes() for template in self.templates}
        return [offer for offer in offers if offer.sample.template.to_bytes() not in stored]


@dataclass
class Enrolled:
    person: Person
    new_person: bool
    palms_added: int = 0
    frames_added: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # label and reason

    @property
    def summary(self) -> str:
        name, frames = self.person.name, counted(self.frames_added, "frame")
        if self.new_person:
            return f"Enrolled {name}: {counted(self.palms_added, 'palm')}, {frames}."
        if self.palms_added:
            return f"Added {name}'s other hand; {frames} stored."
        if self.frames_added:
            return f"Added {frames} to {name}'s palms."
        return f"{name} is already enrolled with these frames."


class Enrolment:
    """The frames offered for one person."""

    def __init__(self, identifier: Identifier, *, at_reader: bool = False) -> None:
        """`at_reader`, someone presents their hands in person, so no picture can be a stray one,
        and a second palm is taken even if the locator cannot tell which hand it is."""
        self._identifier = identifier
        self._at_reader = at_reader
        self._offers: list[_Offer] = []

    def add(self, sample: Sample, label: str = "") -> None:
        """Offer what `identifier.read` has just given. Past the limit, the earliest gives way."""
        offer = _Offer(sample, label, self._identifier.recogniser.id)
        self._offers = [*self._offers, offer][-MAX_OFFERED:]

    def save(
        self,
        name: str | None = None,
        *,
        admin: bool = False,
        replace_old: bool = True,
    ) -> Enrolled:
        """Enrol a new person, or give an enrolled one fresh frames or their other hand.

        With no `name`, one is made up. Without `replace_old`, a full palm takes no more frames,
        so saving the same again changes nothing.
        """
        store = self._identifier.store
        self._identifier.refresh()
        with store.vault.writing():  # nobody else enrols between the checks and the write
            self._identifier.refresh()
            name = store.people.unused_name() if name is None else clean_name(name)
            known = store.people.find(name)
            palms = store.palms.of(known) if known else []
            hands = [_Hand(palm, palm.side, self._identifier.templates(palm)) for palm in palms]
            left_out = self._assign(self._groups(), hands, known)
            person = known or store.people.add(name, admin=admin)
            if admin and not person.admin:
                person = store.people.change(name, admin=True)
            enrolled = Enrolled(person, not known, left_out=left_out)
            for hand in hands:
                self._store(hand, enrolled, replace_old)
        return enrolled

    def _current_offers(self) -> list[_Offer]:
        """The model may have been switched since a frame was offered."""
        recogniser = self._identifier.recogniser
        for index, offer in enumerate(self._offers):
            if offer.recogniser_id != recogniser.id:
                sample = replace(offer.sample, template=recogniser.reread(offer.sample.crop))
                self._offers[index] = _Offer(sample, offer.label, recogniser.id)
        return self._offers

    def _largest_group(self, offers: Sequence[_Offer]) -> list[_Offer]:
        indices = agreeing(_templates(offers), self._identifier.model.calibration)
        return [offers[index] for index in indices]

    def _groups(self) -> list[list[_Offer]]:
        """Largest first. A copy of a picture is no second witness, and is dropped."""
        offers = self._current_offers()
        rest = list({offer.sample.template.to_bytes(): offer for offer in offers}.values())
        groups: list[list[_Offer]] = []
        while rest:
            alone = groups and len(groups[-1]) == 1
            groups.append(rest[:1] if alone else self._largest_group(rest))
            rest = [offer for offer in rest if offer not in groups[-1]]
        return groups

    def _assign(
        self, groups: list[list[_Offer]], hands: list[_Hand], person: Person | None
    ) -> list[tuple[str, str]]:
        """Add each group to one of `hands` or as a new one, and return the frames left out."""
        if not groups:
            raise EnrolmentRefusedError("no frame shows a usable palm")
        first, *tied = (group for group in groups if len(group) == len(groups[0]))
        rivals = [
            first,
            *(each for each in tied if not held_still(*_templates([first[0], each[0]]))),
        ]
        if not hands and len(rivals) > 1 and Counter(map(_side, rivals)) != Counter(_BOTH_HANDS):
            raise EnrolmentRefusedError(
                f"the frames show {len(rivals)} different palms, none more often than another;"
                " if they are one hand, wipe the window and take them again"
            )
        refused = []
        for group in groups:
            hand = self._matching_hand(group, hands)
            reason = None if hand else self._why_no_new_palm(group, hands)
            reason = reason or self._taken(hand.unstored(group) if hand else group, person)
            if reason and not hands:
                raise EnrolmentRefusedError(reason)
            if reason:
                refused += [(offer.label, reason) for offer in group]
                continue
            if not hand:
                hands.append(hand := _Hand(None, None, []))
            hand.side = hand.side or _side(group)
            hand.fresh += group
        if not any(hand.fresh for hand in hands):
            raise EnrolmentRefusedError(refused[0][1])
        return refused

    def _matching_hand(self, group: Sequence[_Offer], hands: Sequence[_Hand]) -> _Hand | None:
        own = Gallery()
        for index, hand in enumerate(hands):
            own.add(str(index), hand.templates + _templates(hand.fresh))
        scores = [
            (score, int(index))
            for template in _templates(group)
            for index, score in own.scores(template).items()
        ]
        threshold = self._identifier.threshold_among(len(hands), len(group))
        return hands[max(scores)[1]] if scores and max(scores)[0] >= threshold else None

    def _why_no_new_palm(self, group: Sequence[_Offer], hands: Sequence[_Hand]) -> str | None:
        if not hands:
            return None
        sides = {hands[0].side, _side(group)}
        if len(hands) > 1:
            return "matches neither of their two palms"
        first, *others = _templates(group)
        if all(same_picture(first, other) and not self._at_reader for other in others):
            return "does not match their palm, and a second palm needs two agreeing frames"
        if None in sides and not self._at_reader:
            return "does not match their palm, and cannot be shown to be their other hand"
        if None not in sides and len(sides) == 1:
            return f"does not match their {hands[0].side} palm, and is not their other hand"
        return None

    def _taken(self, group: Sequence[_Offer], person: Person | None) -> str | None:
        tried = spread(group, FRAMES_PER_PRESENTATION)
        return self._identifier.taken(_templates(tried), person)

    def _store(self, hand: _Hand, enrolled: Enrolled, replace_old: bool) -> None:
        room = MAX_FRAMES if replace_old else MAX_FRAMES - len(hand.templates)
        frames = [
            Frame(
                each.sample.crop.to_bytes(), {each.recogniser_id: each.sample.template.to_bytes()}
            )
            for each in spread(hand.unstored(hand.fresh), room)
        ]
        palms = self._identifier.store.palms
        if hand.palm is None:
            palms.add(enrolled.person, hand.side, frames)
            enrolled.palms_added += 1
        elif frames:
            palms.add_frames(enrolled.person, hand.palm._replace(side=hand.side), frames)
        enrolled.frames_added += len(frames)


def spread(items: Sequence[_T], most: int) -> list[_T]:
    """At most `most` of them, evenly spaced, so that every visit and hand is among them."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _templates(offers: Sequence[_Offer]) -> list[Template]:
    return [offer.sample.template for offer in offers]


def _side(group: Sequence[_Offer]) -> str | None:
    """The hand that most of the frames show."""
    votes = Counter(offer.sample.side for offer in group)
    lead = votes["left"] - votes["right"]
    return None if lead == 0 else "left" if lead > 0 else "right"
