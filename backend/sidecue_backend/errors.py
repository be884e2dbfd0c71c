"""Faults that a user can mend."""


class UsageError(Exception):
    """A command cannot do as it was asked. The message names the cause."""
