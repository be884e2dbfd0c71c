"""Faults that a user can mend."""


class UsageError(Exception):
    """A command or a request cannot be done as it was asked. The message names the cause."""


class Missing(UsageError):
    """What was asked for does not exist, or the asker may not know that it does."""


class Forbidden(UsageError):
    """The asker may see the thing, and may not do this to it."""


class SignedOut(UsageError):
    """The request needs an account, and came with none."""


class TooManyGuesses(UsageError):
    """Signing in is closed for a while."""
