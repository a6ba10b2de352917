"""Training, evaluating and shipping models, on a workstation."""
