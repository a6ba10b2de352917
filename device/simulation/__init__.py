"""Synthetic hands and a simulated rig, for the demo, tests and training."""
