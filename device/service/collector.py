"""Gathers one enrolment's frames at the reader, a hand at a time."""

import math

from device.door import events
from device.door.enrolling import FRAMES_PER_HAND, SPACING_S
from device.enrolment import Enrolment
from device.errors import PalmlatchError
from device.identification import Identifier
from device.recognition.agreement import agreeing
from device.recognition.pipeline import Sample
from device.service.messages import Look

SAME_HAND = "that hand is enrolled: show the other one"


class Collector:
    def __init__(self, identifier: Identifier) -> None:
        self._identifier = identifier
        self._recogniser_id = identifier.recogniser.id
        self._samples: list[Sample] = []
        self._first_hand: list[Sample] = []
        self._kept_at = -math.inf

    def is_first_hand(self, sample: Sample) -> bool:
        self._follow_model()
        samples = [*self._first_hand, sample]
        return bool(self._first_hand) and any(each is sample for each in self._agreeing(samples))

    def offer(self, sample: Sample, taken_at: float, look: Look) -> events.Event | None:
        """None if it is too soon after the last."""
        if taken_at - self._kept_at < SPACING_S:
            return None
        self._follow_model()
        self._kept_at = taken_at
        self._samples.append(sample)
        # Only these are saved: frames of another hand that came between must gain no rights.
        hand = self._agreeing(self._samples)
        if len(hand) < FRAMES_PER_HAND:
            return events.FrameKept(look.enrolment)
        self._samples, self._first_hand = [], hand
        try:
            return events.PalmEnrolled(look.enrolment, self._save(hand, look))
        except PalmlatchError as error:
            return events.EnrolmentFailed(look.enrolment, str(error))

    def _save(self, hand: list[Sample], look: Look) -> str:
        enrolment = Enrolment(self._identifier, at_reader=True)
        for sample in hand:
            enrolment.add(sample)
        if look.second_hand and look.name:
            self._identifier.store.people.named(look.name)  # they may have been removed since
        return enrolment.save(look.name, admin=look.administrator).person.name

    def _agreeing(self, samples: list[Sample]) -> list[Sample]:
        templates = [sample.template for sample in samples]
        return [samples[index] for index in agreeing(templates, self._identifier.model.calibration)]

    def _follow_model(self) -> None:
        """Two models' templates are never compared."""
        if self._recogniser_id != self._identifier.recogniser.id:
            self._recogniser_id = self._identifier.recogniser.id
            self._samples, self._first_hand = [], []
