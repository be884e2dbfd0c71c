"""Runs one session: the models off the event loop, every queue bounded, and the client told."""

import asyncio
import logging
import traceback
from collections.abc import Iterable
from time import monotonic

from sidecue_backend.gaps import GapFinder
from sidecue_backend.observer import Ended, Ending, Gap, Noted, Observer, Told
from sidecue_backend.outbox import Outbox
from sidecue_backend.pcm import Audio
from sidecue_backend.session import Input, Session
from sidecue_bridge.clock import CaptureClock
from sidecue_bridge.protocol import (
    Action,
    Bookmark,
    Continue,
    Cue,
    End,
    Enrol,
    Error,
    Media,
    Pace,
    Pause,
    ProtocolError,
    ServerMessage,
    Status,
)
from sidecue_models.errors import DataError

log = logging.getLogger(__name__)

STATUS_SECONDS = 0.5
NO_AUDIO_SECONDS = 2.0
FIRST_SOUND_SECONDS = 1.4  # the longest that a client waits for a status
BEHIND_SECONDS = 2.0  # frames are shed from here on
SKIP_SECONDS = 10.0  # with this much sound waiting, a live session skips to the present
FRAME_LEAD_SECONDS = 30.0  # a frame this far ahead of the sound has a wrong time
INBOX_SIZE = {"live": 4096, "batch": 256}


class Runner:
    """At live pace nothing here makes the sender wait; at batch pace nothing is dropped."""

    def __init__(self, session: Session, pace: Pace) -> None:
        self.session, self.is_live = session, pace == "live"
        self.observer: Observer | None = None
        self.outbox = Outbox()
        self.received_until = 0.0
        self._inbox: asyncio.Queue[Input | Action] = asyncio.Queue(INBOX_SIZE[pace])
        self._newest_frame: asyncio.Queue[Media] = asyncio.Queue(1)
        self._clock, self._gaps = CaptureClock(), GapFinder()
        self._heard_until = 0.0
        self._waiting_seconds = 0.0  # of sound in the inbox
        self._taken = asyncio.Event()  # something has left the inbox
        self._frame_time = -1.0
        self._sound_at: float | None = None  # when sound that was new and not all zeros last came
        self._started_at = monotonic()  # or continued
        self._is_paused = False  # as of the last message read, which the session may not have had
        self._camera_failed = False

    async def run(self) -> None:
        """Work until the session has ended or failed."""
        self._note(self.session.settings)
        chores = [asyncio.create_task(self._watch()), asyncio.create_task(self._report())]
        try:
            await self._think()
            self.note_end("finished")
            self.outbox.post(End())
        except Exception as error:
            _log_failure("A session failed", error)
            self.note_end("failed")
            self.post(Error(code="internal", message="Sidecue has stopped hearing.", fatal=True))
        finally:
            for chore in chores:
                chore.cancel()

    async def hear(self, audio: Audio) -> None:
        if self._is_paused or not len(audio.samples):
            return
        if audio.end > self.received_until:
            self.received_until = audio.end
            self._clock.note(audio.end, monotonic())
            self._note_gaps(self._gaps.hear(audio))
            if audio.samples.any():
                self._sound_at = monotonic()
        if self.is_live and self._waiting_seconds > SKIP_SECONDS:
            self._skip()
        while self._waiting_seconds > SKIP_SECONDS:
            self._taken.clear()
            await self._taken.wait()
        await self.give(audio)

    async def see(self, frame: Media) -> None:
        is_in_order = self._frame_time < frame.time < self.received_until + FRAME_LEAD_SECONDS
        if self._is_paused or not is_in_order:
            return
        self._frame_time = frame.time
        if not self.is_live:
            await self._look(frame)
        elif self._waiting_seconds < BEHIND_SECONDS:
            if self._newest_frame.full():
                self._newest_frame.get_nowait()
            self._newest_frame.put_nowait(frame)

    async def ask(self, action: Action) -> None:
        """At live pace the wearer never waits behind the sound. At batch pace order is kept."""
        if isinstance(action, Pause | Continue):
            self._set_paused(isinstance(action, Pause), self._time_of(action))
        if self.is_live:
            self.act(action)
        if isinstance(action, Pause) or not self.is_live:
            await self.give(action)

    def act(self, action: Action) -> None:
        try:
            answers = self.session.act(action, self._now())
        except ProtocolError as error:
            self.post(Error(code=error.code, message=str(error)))
        else:
            self._note(action, self._time_of(action))
            for answer in answers:
                self.post(answer)

    async def give(self, given: Input | Action) -> None:
        if self.is_live and self._inbox.full():
            self._skip()
        await self._inbox.put(given)
        self._waiting_seconds += _seconds(given)

    def post(self, message: ServerMessage) -> None:
        if isinstance(message, Told):
            self._note(message)
        if self.session.is_due(message):
            self.outbox.post(message)

    async def post_in_turn(self, message: ServerMessage) -> None:
        if not self.is_live:
            await self.outbox.wait_for_room()
        self.post(message)

    async def next_message(self) -> ServerMessage | End:
        """A cue that has expired while it waited, or was overtaken by a pause, is never sent."""
        while True:
            message = await self.outbox.take()
            if not (self.is_live and isinstance(message, Cue)):
                return message
            if self._now() <= message.expires_at and not self._is_paused:
                return message

    def note_end(self, how: Ending) -> None:
        """Only the first call counts."""
        self._note_gaps(self._gaps.until(self._now()))
        self._note(Ended(how))
        self.observer = None

    def _now(self) -> float:
        return self._clock.read(monotonic()) if self.is_live else self._heard_until

    def _time_of(self, action: Action) -> float:
        if isinstance(action, Pause | Continue | Bookmark) and action.time is not None:
            return action.time
        return self._now()

    def _set_paused(self, is_paused: bool, time: float) -> None:
        if is_paused:
            self._note_gaps(self._gaps.pause(time))
        elif self._is_paused:
            self._gaps.go_on(max(time, self.received_until))
            self._sound_at, self._started_at = None, monotonic()
        self._is_paused = is_paused

    def _note(self, event: Noted, time: float | None = None) -> None:
        try:
            if self.observer:
                self.observer.note(self._now() if time is None else time, event)
        except Exception as error:  # the cues go on
            _log_failure("A session's observer failed", error)

    def _note_gaps(self, gaps: Iterable[Gap]) -> None:
        for gap in gaps:
            self._note(gap)

    async def _think(self) -> None:
        while True:
            given = await self._inbox.get()
            self._waiting_seconds -= _seconds(given)
            self._taken.set()
            if isinstance(given, Action) and not self.is_live:
                await self.outbox.wait_for_room()
                self.act(given)
            if isinstance(given, Input):
                events = await asyncio.to_thread(self.session.feed, given)
                if isinstance(given, Audio):
                    self._heard_until = max(self._heard_until, given.end)
                for message in self.session.tell(events, self._now() if self.is_live else None):
                    await self.post_in_turn(message)
            if isinstance(given, End):
                return

    async def _watch(self) -> None:
        while True:
            await self._look(await self._newest_frame.get())

    async def _look(self, frame: Media) -> None:
        try:
            sighting = await asyncio.to_thread(self.session.look, frame.time, frame.payload)
        except DataError as error:
            await self.post_in_turn(Error(code="bad_frame", message=str(error)))
        except Exception as error:
            if not self._camera_failed:
                _log_failure("The camera stage failed", error)
                message = "Sidecue cannot see, and goes on by sound alone."
                await self.post_in_turn(Error(code="camera_failed", message=message))
            self._camera_failed = True
        else:
            self._camera_failed = False
            await self.give(sighting)

    def _skip(self) -> None:
        waiting = [self._inbox.get_nowait() for _ in range(self._inbox.qsize())]
        for order in [given for given in waiting if isinstance(given, Enrol | End)][-16:]:
            self._inbox.put_nowait(order)
        if sounds := [given for given in waiting if isinstance(given, Audio)]:
            self._note(Gap(sounds[0].time, sounds[-1].end, "skipped"))
            message = f"Sidecue fell behind, and did not hear {self._waiting_seconds:.0f} seconds."
            self.post(Error(code="audio_skipped", message=message))
        self._waiting_seconds = 0.0

    async def _report(self) -> None:
        while True:
            await asyncio.sleep(STATUS_SECONDS)
            silent_for = monotonic() - (self._sound_at or self._started_at)
            lag = 0.0 if self._is_paused else max(0.0, self._now() - self._heard_until)
            if self._is_paused:
                state = "paused"
            elif self.is_live and silent_for > (
                NO_AUDIO_SECONDS if self._sound_at else FIRST_SOUND_SECONDS
            ):
                state = "no_audio"
            elif self._sound_at is None:
                continue  # "listening" means that sound is arriving
            else:
                state = "behind" if lag > BEHIND_SECONDS else "listening"
            heard_until = round(self._heard_until, 2)
            self.post(Status(state=state, lag=round(lag, 2), heard_until=heard_until))


def _seconds(given: Input | Action) -> float:
    return given.end - given.time if isinstance(given, Audio) else 0.0


def _log_failure(what: str, error: Exception) -> None:
    """Without the exception's message, which may quote what somebody said."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s with %s\n%s", what, type(error).__name__, frames.rstrip())
