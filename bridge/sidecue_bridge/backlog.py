"""What a live client has yet to send. Actions go first, then sound, and a frame last."""

from collections import deque

from sidecue_bridge.clock import SET_BACK_SECONDS
from sidecue_bridge.protocol import (
    Action,
    AskRecap,
    AudioFormat,
    Configure,
    Continue,
    Control,
    End,
    ForgetVoice,
    Kind,
    Media,
    Pause,
)

AUDIO_SECONDS = 3.0  # older sound could only give a cue that is too late
FRAME_SECONDS = 1.0  # a frame that has waited here for this much sound is not worth its bytes
MOST_CHUNKS = 4096
MOST_ACTIONS = 256
CONFIRMED_SECONDS = 2.0  # an action has arrived if the server still speaks this long after it


class Backlog:
    def __init__(self, audio: AudioFormat) -> None:
        self._width, self._rate = 2 * audio.channels, audio.rate
        self._actions: deque[Action | Control] = deque(maxlen=MOST_ACTIONS)
        self._unconfirmed: deque[tuple[float, Action | Control]] = deque(maxlen=MOST_ACTIONS)
        self._audio: deque[Media] = deque(maxlen=MOST_CHUNKS)
        self._sent_audio: deque[Media] = deque(maxlen=MOST_CHUNKS)  # in case the link was dead
        self._part_sample = b""
        self.audio_until = 0.0
        self._frame: Media | None = None
        self._frame_expires = 0.0
        self.is_ending = False
        self._end_is_sent = False

    @property
    def unsent_seconds(self) -> float:
        """How long the oldest unsent sound has waited, by the newest."""
        return self._audio[-1].time - self._audio[0].time if self._audio else 0.0

    def add_audio(self, time: float, pcm: bytes) -> None:
        """Chunks are kept as whole samples, so that dropping one cannot turn the rest to noise."""
        if time < self.audio_until - SET_BACK_SECONDS:
            self._audio.clear()
            self._sent_audio.clear()
        data = self._part_sample + pcm
        whole = len(data) // self._width * self._width
        self._part_sample = data[whole:]
        if whole:
            self._audio.append(Media(Kind.AUDIO, time, data[:whole]))
            self.audio_until = self.end_of(self._audio[-1])
            self._drop_audio_before(self.audio_until - AUDIO_SECONDS)

    def add_frame(self, time: float, jpeg: bytes) -> None:
        """A still may be seconds old already, if it came from glasses over Bluetooth."""
        self._frame = Media(Kind.JPEG, time, jpeg)
        self._frame_expires = max(time, self.audio_until) + FRAME_SECONDS

    def add(self, action: Action | Control) -> None:
        if isinstance(action, Pause):
            self._drop_media()
        self._actions.append(action)

    def take(self, wall: float, may_send_frame: bool) -> Action | Control | Media | End | None:
        if action := self.take_action(wall):
            return action
        if self._audio:
            self._sent_audio.append(self._audio[0])
            return self._audio.popleft()
        if self.is_ending:
            was_sent, self._end_is_sent = self._end_is_sent, True
            return None if was_sent else End()
        if self._frame and may_send_frame:
            frame, self._frame = self._frame, None
            return frame if self.audio_until < self._frame_expires else None
        return None

    def take_action(self, wall: float) -> Action | Control | None:
        if not self._actions:
            return None
        self._unconfirmed.append((wall, self._actions[0]))
        return self._actions.popleft()

    def confirm(self, wall: float) -> None:
        """The server has just been heard from."""
        while self._unconfirmed and self._unconfirmed[0][0] < wall - CONFIRMED_SECONDS:
            self._unconfirmed.popleft()

    def answer(self, request: str) -> None:
        """An outcome has come, so a cut must not have its request carried out twice."""
        if answered := next((sent for sent in self._unconfirmed if sent[1].type == request), None):
            self._unconfirmed.remove(answered)

    def resume(self, heard_until: float, now: float) -> None:
        """Queue again what the lost socket may not have delivered, from where the server is."""
        self._audio = deque([*self._sent_audio, *self._audio], maxlen=MOST_CHUNKS)
        self._sent_audio.clear()
        self._drop_audio_before(max(heard_until, now - AUDIO_SECONDS))
        if self._audio and (heard := heard_until - self._audio[0].time) > 0:
            rest = self._audio[0].payload[round(heard * self._rate) * self._width :]
            self._audio[0] = Media(Kind.AUDIO, heard_until, rest)
        again = [action for _, action in self._unconfirmed if not isinstance(action, AskRecap)]
        self._actions = deque([*again, *self._actions], maxlen=MOST_ACTIONS)
        self._unconfirmed.clear()
        self._frame, self._end_is_sent = None, False

    def restart(self) -> None:
        """For a new session, in which the old one's cues, players and consent mean nothing."""
        actions = [*(action for _, action in self._unconfirmed), *self._actions]
        kept = (action for action in actions if isinstance(action, Configure | ForgetVoice))
        self._actions = deque(kept, maxlen=MOST_ACTIONS)
        self._unconfirmed.clear()
        self._drop_media()

    def agree_pause(self, is_paused: bool, server_is_paused: bool) -> None:
        on_its_way = any(isinstance(action, Pause | Continue) for action in self._actions)
        if is_paused != server_is_paused and not on_its_way:
            self._actions.append(Pause() if is_paused else Continue())

    def end_of(self, audio: Media) -> float:
        return audio.time + len(audio.payload) / self._width / self._rate

    def _drop_audio_before(self, time: float) -> None:
        for chunks in (self._sent_audio, self._audio):
            while chunks and self.end_of(chunks[0]) <= time:
                chunks.popleft()

    def _drop_media(self) -> None:
        self._audio.clear()
        self._sent_audio.clear()
        self._frame, self._part_sample = None, b""
