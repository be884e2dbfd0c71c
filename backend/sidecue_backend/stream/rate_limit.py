"""Limits how fast a live client may send."""

import math

from sidecue_bridge.protocol import ProtocolError


class TokenBucket:
    """Times are from any steady clock."""

    def __init__(self, per_second: float, burst: float, what: str) -> None:
        self._per_second, self._burst, self._what = per_second, burst, what
        self._tokens = burst
        self._filled_at = self._told_at = -math.inf

    def allows(self, now: float) -> bool:
        self._tokens = min(self._burst, self._tokens + (now - self._filled_at) * self._per_second)
        self._filled_at = now
        if self._tokens < 1:
            return False
        self._tokens -= 1
        return True

    def complain(self, now: float) -> None:
        """Raises the error for a dropped message, at most once a second."""
        if now - self._told_at >= 1:
            self._told_at = now
            limit = f"{self._what} past {self._per_second:g} a second are dropped."
            raise ProtocolError("too_fast", limit)
