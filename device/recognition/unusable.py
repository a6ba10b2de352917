"""Why a frame cannot be read: an ordinary result, worded so that the person can act on it."""

from enum import StrEnum


class Unusable(StrEnum):
    NO_HAND = "no hand in view"
    NO_FINGERS = "no open hand: show the palm and spread the fingers"
    TOO_FAR = "too far: move the hand closer"
    TOO_CLOSE = "too close: move the hand back"
    OFF_CENTRE = "off centre: move the hand to the middle"
    TOO_DARK = "too dark"
    TOO_BRIGHT = "too bright"
    MOVING = "moving or out of focus: hold the hand still"
    NO_VEINS = "no veins visible: show a bare palm"
    PATTERNED = "a pattern hides the veins: check for flicker, shadows or a dirty window"
