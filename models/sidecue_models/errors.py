"""Faults that a user can mend. Each message names the cause and what to do."""


class ModelError(Exception):
    """A model cannot be fetched or loaded."""


class DataError(Exception):
    """A picture, a recording or a label file cannot be used."""
