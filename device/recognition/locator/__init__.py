"""Finds the palm in a frame."""

from device.recognition.locator.locate import (
    LOCATOR_VERSION,
    ROI_DEPTH_SPANS,
    ROI_SPANS,
    locate_palm,
)

__all__ = ["LOCATOR_VERSION", "ROI_DEPTH_SPANS", "ROI_SPANS", "locate_palm"]
