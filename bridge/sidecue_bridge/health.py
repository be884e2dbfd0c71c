"""What a client tells the wearer of itself. It holds even when the server is gone."""

from sidecue_accessibility.wording import State
from sidecue_bridge.clock import SET_BACK_SECONDS

NO_AUDIO_SECONDS = 2.0
NO_ANSWER_SECONDS = 2.5  # the server sends a status twice a second
BEHIND_SECONDS = 2.0
CAUGHT_UP_SECONDS = 1.5  # less, so that a lag near the limit does not make the display flicker


class Lag:
    """How far the server's hearing trails the microphone, in capture time.

    Only the client can tell: to the server, sound that is always late looks punctual.
    """

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """After a pause or a cut, earlier sound is not waited for."""
        self.is_behind = False
        self._sound: tuple[float, float] | None = None  # the span that has run without a break

    def sound(self, start: float, end: float) -> None:
        if self._sound and -SET_BACK_SECONDS <= start - self._sound[1] <= NO_AUDIO_SECONDS:
            start = self._sound[0]
        self._sound = start, end

    def status(self, heard_until: float) -> None:
        start, end = self._sound or (0.0, 0.0)
        limit = CAUGHT_UP_SECONDS if self.is_behind else BEHIND_SECONDS
        self.is_behind = end - max(start, heard_until) > limit


class Health:
    """Times are from any steady clock."""

    def __init__(self, now: float) -> None:
        self.is_paused = False
        self.lag = Lag()
        self._state: State = "disconnected"
        self._sound_at = now
        self._message_at: float | None = None  # None without a socket
        self._server_says: str | None = None

    def sound(self, pcm: bytes, now: float) -> None:
        if any(pcm):
            self._sound_at = now

    def message(self, now: float, state: str | None = None) -> None:
        self._message_at, self._server_says = now, state or self._server_says

    def lose_link(self) -> None:
        self._message_at = self._server_says = None

    def set_paused(self, is_paused: bool, now: float) -> None:
        if self.is_paused and not is_paused:
            self._sound_at, self._server_says = now, None
            self.lag.restart()
        self.is_paused = is_paused

    def read(self, now: float, unsent_seconds: float) -> State:
        """It is "listening" only once the server says so, and is left as it was until then."""
        if self.is_paused:
            self._state = "paused"
        elif self._message_at is None or now - self._message_at > NO_ANSWER_SECONDS:
            self._state = "disconnected"
        elif now - self._sound_at > NO_AUDIO_SECONDS:
            self._state = "no_audio"
        elif unsent_seconds > BEHIND_SECONDS or self.lag.is_behind or self._server_says == "behind":
            self._state = "behind"
        elif self._server_says == "listening":
            self._state = "listening"
        elif self._server_says not in (None, "paused"):  # also a state that a later release adds
            self._state = "no_audio"
        return self._state
