"""The fault that commands report in one line, with exit status 1."""


class PalmlatchError(Exception):
    """Its message names the cause and, where there is one, the remedy."""
