"""Runs one session: the models off the event loop, every queue bounded, and the client told."""

import asyncio
from time import monotonic

from sidecue_backend.gaps import GapFinder
from sidecue_backend.inbox import Inbox
from sidecue_backend.observer import Ended, Ending, Told
from sidecue_backend.outbox import Outbox
from sidecue_backend.pcm import Audio
from sidecue_backend.session import Input, Session
from sidecue_backend.witness import Witness, log_failure
from sidecue_bridge.clock import CaptureClock
from sidecue_bridge.protocol import (
    Action,
    Bookmark,
    Continue,
    Cue,
    End,
    Error,
    Media,
    Pace,
    Pause,
    ProtocolError,
    ServerMessage,
    Status,
)
from sidecue_models.errors import DataError
from sidecue_models.events import Event
from sidecue_models.seeing.sighting import Sighting

STATUS_SECONDS = 0.5
NO_AUDIO_SECONDS = 2.0
FIRST_SOUND_SECONDS = 1.4  # after the start or a pause; no status is sent until it or sound comes
BEHIND_SECONDS = 2.0  # frames are shed from here on
FRAME_LEAD_SECONDS = 30.0  # a frame this far ahead of the sound has a wrong time


class Runner:
    """At live pace nothing here makes the sender wait; at batch pace nothing is dropped."""

    def __init__(self, session: Session, pace: Pace) -> None:
        self.session, self.is_live = session, pace == "live"
        self.outbox = Outbox()
        self.witness = Witness(self.outbox.post)
        self.received_until = 0.0
        self._inbox = Inbox()
        self._newest_frame: asyncio.Queue[Media] = asyncio.Queue(1)
        self._clock, self._gaps = CaptureClock(), GapFinder()
        self._heard_until = 0.0
        self._frame_time = -1.0
        self._sound_at: float | None = None  # when sound that was new and not all zeros last came
        self._started_at = monotonic()  # or continued
        self._is_paused = False  # as of the last message read, which the session may not have had
        self._camera_failed = False

    async def run(self) -> None:
        """Work until the session has ended or failed."""
        self.witness.note(0, [self.session.settings])
        chores = [asyncio.create_task(self._watch()), asyncio.create_task(self._report())]
        try:
            await self._think()
            self.note_end("finished")
            self.outbox.post(End())
        except Exception as error:
            log_failure("A session failed", error)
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
            self.witness.note(audio.time, self._gaps.hear(audio))
            if audio.samples.any():
                self._sound_at = monotonic()
        await self.give(audio)

    async def see(self, frame: Media) -> None:
        is_in_order = self._frame_time < frame.time < self.received_until + FRAME_LEAD_SECONDS
        if self._is_paused or not is_in_order:
            return
        self._frame_time = frame.time
        if not self.is_live:
            await self._look(frame)
        elif self._inbox.seconds < BEHIND_SECONDS:
            if self._newest_frame.full():
                self._newest_frame.get_nowait()
            self._newest_frame.put_nowait(frame)

    async def ask(self, action: Action) -> None:
        """At live pace the wearer never waits behind the sound. At batch pace order is kept."""
        if isinstance(action, Pause | Continue):
            self._set_paused(isinstance(action, Pause), self._time_of(action))
        if self.is_live:
            self.act(action)
        if isinstance(action, Pause) or not self.is_live:  # a pause closes the speech under way
            await self.give(action)

    def act(self, action: Action) -> None:
        try:
            answers = self.session.act(action, self._now())
        except ProtocolError as error:
            self.post(Error(code=error.code, message=str(error)))
        else:
            self.witness.note(self._time_of(action), [action])
            for answer in answers:
                self.post(answer)

    async def give(self, given: Input | Action) -> None:
        """A live session that is this far behind skips to the present."""
        if self.is_live and self._inbox.is_full and (gap := self._inbox.skip()):
            self.witness.note(self._now(), [gap])
            message = f"Sidecue fell behind, and did not hear {gap.end - gap.start:.0f} seconds."
            self.post(Error(code="audio_skipped", message=message))
        await self._inbox.put(given)

    def post(self, message: ServerMessage) -> None:
        if isinstance(message, Told):
            self.witness.note(self._now(), [message])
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
        self.witness.note(self._now(), [*self._gaps.until(self._now()), Ended(how)])

    def _now(self) -> float:
        return self._clock.read(monotonic()) if self.is_live else self._heard_until

    def _time_of(self, action: Action) -> float:
        if isinstance(action, Pause | Continue | Bookmark) and action.time is not None:
            return action.time
        return self._now()

    def _set_paused(self, is_paused: bool, time: float) -> None:
        if is_paused:
            self.witness.note(time, self._gaps.pause(time))
        elif self._is_paused:
            self._gaps.go_on(max(time, self.received_until))
            self._sound_at, self._started_at = None, monotonic()
        self._is_paused = is_paused

    async def _think(self) -> None:
        while True:
            given = await self._inbox.take()
            if isinstance(given, Action) and not self.is_live:
                await self.outbox.wait_for_room()
                self.act(given)
            if isinstance(given, Input):
                events = await self._feed(given)
                for message in self.session.tell(events, self._now() if self.is_live else None):
                    await self.post_in_turn(message)
            if isinstance(given, End):
                return

    async def _feed(self, given: Input) -> list[Event]:
        try:
            events = await asyncio.to_thread(self.session.feed, given)
        except Exception as error:
            if not isinstance(given, Sighting):
                raise
            self._fail_camera(error)
            return []
        if isinstance(given, Audio):
            self._heard_until = max(self._heard_until, given.end)
        elif isinstance(given, Sighting):
            self._camera_failed = False
        return events

    async def _watch(self) -> None:
        while True:
            await self._look(await self._newest_frame.get())

    async def _look(self, frame: Media) -> None:
        try:
            sighting = await asyncio.to_thread(self.session.look, frame.time, frame.payload)
        except DataError as error:
            await self.post_in_turn(Error(code="bad_frame", message=str(error)))
        except Exception as error:
            self._fail_camera(error)
        else:
            await self.give(sighting)

    def _fail_camera(self, error: Exception) -> None:
        if not self._camera_failed:
            log_failure("The camera stage failed", error)
            message = "Sidecue cannot see, and goes on by sound alone."
            self.post(Error(code="camera_failed", message=message))
        self._camera_failed = True

    async def _report(self) -> None:
        while True:
            await asyncio.sleep(STATUS_SECONDS)
            lag = 0.0 if self._is_paused else max(0.0, self._now() - self._heard_until)
            if state := self._state(lag):
                heard_until = round(self._heard_until, 2)
                self.post(Status(state=state, lag=round(lag, 2), heard_until=heard_until))

    def _state(self, lag: float) -> str | None:
        """It is "listening" only while sound is arriving."""
        if self._is_paused:
            return "paused"
        if self._sound_at is None:
            is_overdue = self.is_live and monotonic() - self._started_at > FIRST_SOUND_SECONDS
            return "no_audio" if is_overdue else None
        if self.is_live and monotonic() - self._sound_at > NO_AUDIO_SECONDS:
            return "no_audio"
        return "behind" if lag > BEHIND_SECONDS else "listening"
