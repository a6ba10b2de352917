"""Measuring a model on labelled palms, through the reader's own recognition code."""
