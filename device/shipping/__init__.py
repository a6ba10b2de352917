"""Models on their way into a reader: keys, bundles, the trial, the switch and the way back."""
