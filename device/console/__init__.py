"""The web console: a process of its own, and one more client of the door and the store."""
