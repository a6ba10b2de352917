"""The palm-vein door reader."""
