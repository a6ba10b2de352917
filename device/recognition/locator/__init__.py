"""Finds the palm in a frame."""

from device.recognition.locator.locate import LOCATOR_VERSION, locate_palm

__all__ = ["LOCATOR_VERSION", "locate_palm"]
