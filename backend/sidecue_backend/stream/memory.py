"""Gives freed memory back to the system."""

import ctypes
import sys

# glibc keeps what each thread has freed, which adds up to 6 MB for each minute of talk.
# Other C libraries have no such call.
_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back() -> None:
    if _TRIM:
        _TRIM(0)
