"""The bridge to Home Assistant: a process of its own, and one more client of the door."""
