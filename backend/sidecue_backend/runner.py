"""Runs one session: the models off the event loop, every queue bounded, and the client told."""

import asyncio
import logging
from time import monotonic

from sidecue_backend.clock import CaptureClock
from sidecue_backend.pcm import Audio
from sidecue_backend.session import Input, Session
from sidecue_bridge.protocol import Cue, End, Enrol, Error, Media, Pace, ServerMessage, Status
from sidecue_models.errors import DataError

log = logging.getLogger(__name__)

STATUS_SECONDS = 0.5
NO_AUDIO_SECONDS = 2.0
BEHIND_SECONDS = 2.0  # frames are shed from here on
SKIP_SECONDS = 10.0  # with this much sound waiting, a live session skips to the present
FRAME_LEAD_SECONDS = 30.0  # a frame this far ahead of the sound has a wrong time
INBOX_SIZE = {"live": 4096, "batch": 256}
OUTBOX_SIZE = 256


class Runner:
    """At live pace nothing here makes the sender wait; at batch pace nothing is dropped."""

    def __init__(self, session: Session, pace: Pace) -> None:
        self.received_until = 0.0
        self._session, self._is_live = session, pace == "live"
        self._inbox: asyncio.Queue[Input] = asyncio.Queue(INBOX_SIZE[pace])
        self._outbox: asyncio.Queue[ServerMessage | End] = asyncio.Queue(OUTBOX_SIZE)
        self._newest_frame: asyncio.Queue[Media] = asyncio.Queue(1)
        self._clock = CaptureClock()
        self._heard_until = 0.0
        self._waiting_seconds = 0.0  # of sound in the inbox
        self._taken = asyncio.Event()  # something has left the inbox
        self._frame_time = -1.0
        self._sound_at: float | None = None  # when sound that was new and not all zeros last came
        self._started_at = monotonic()
        self._camera_failed = False

    async def run(self) -> None:
        """Work until the session has ended or failed."""
        chores = [asyncio.create_task(self._watch()), asyncio.create_task(self._report())]
        try:
            await self._think()
            last: Error | End = End()
        except Exception:
            log.exception("A session failed")
            last = Error(code="internal", message="Sidecue has stopped hearing.", fatal=True)
        finally:
            for chore in chores:
                chore.cancel()
        await self.post(last)

    async def hear(self, audio: Audio) -> None:
        if not len(audio.samples):
            return
        if audio.end > self.received_until:
            self.received_until = audio.end
            self._clock.note(audio.end, monotonic())
            if audio.samples.any():
                self._sound_at = monotonic()
        if self._is_live and self._waiting_seconds > SKIP_SECONDS:
            await self._skip()
        while self._waiting_seconds > SKIP_SECONDS:
            self._taken.clear()
            await self._taken.wait()
        await self.give(audio)

    async def see(self, frame: Media) -> None:
        if not self._frame_time < frame.time < self.received_until + FRAME_LEAD_SECONDS:
            return
        self._frame_time = frame.time
        if not self._is_live:
            await self._look(frame)
        elif self._waiting_seconds < BEHIND_SECONDS:
            if self._newest_frame.full():
                self._newest_frame.get_nowait()
            self._newest_frame.put_nowait(frame)

    async def give(self, given: Input) -> None:
        if self._is_live and self._inbox.full():
            await self._skip()
        await self._inbox.put(given)
        self._waiting_seconds += _seconds(given)

    async def post(self, message: ServerMessage | End) -> None:
        if self._is_live and self._outbox.full():
            self._outbox.get_nowait()
        await self._outbox.put(message)

    async def next_message(self) -> ServerMessage | End:
        """A cue that has expired while it waited is never handed out."""
        while True:
            message = await self._outbox.get()
            if not (
                self._is_live and isinstance(message, Cue) and self._now() > message.expires_at
            ):
                return message

    def _now(self) -> float:
        return self._clock.read(monotonic()) if self._is_live else self._heard_until

    async def _think(self) -> None:
        while True:
            given = await self._inbox.get()
            self._waiting_seconds -= _seconds(given)
            self._taken.set()
            events = await asyncio.to_thread(self._session.feed, given)
            if isinstance(given, Audio):
                self._heard_until = max(self._heard_until, given.end)
            for message in self._session.tell(events, self._now() if self._is_live else None):
                await self.post(message)
            if isinstance(given, End):
                return

    async def _watch(self) -> None:
        while True:
            await self._look(await self._newest_frame.get())

    async def _look(self, frame: Media) -> None:
        try:
            sighting = await asyncio.to_thread(self._session.look, frame.time, frame.payload)
        except DataError as error:
            await self.post(Error(code="bad_frame", message=str(error)))
        except Exception:
            if not self._camera_failed:
                log.exception("The camera stage failed")
                message = "Sidecue cannot see, and goes on by sound alone."
                await self.post(Error(code="camera_failed", message=message))
            self._camera_failed = True
        else:
            self._camera_failed = False
            await self.give(sighting)

    async def _skip(self) -> None:
        waiting = [self._inbox.get_nowait() for _ in range(self._inbox.qsize())]
        for order in [given for given in waiting if isinstance(given, Enrol | End)][-16:]:
            self._inbox.put_nowait(order)
        message = f"Sidecue fell behind, and did not hear {self._waiting_seconds:.0f} seconds."
        self._waiting_seconds = 0.0
        await self.post(Error(code="audio_skipped", message=message))

    async def _report(self) -> None:
        while True:
            await asyncio.sleep(STATUS_SECONDS)
            silent_for = monotonic() - (self._sound_at or self._started_at)
            lag = max(0.0, self._now() - self._heard_until)
            if self._is_live and silent_for > NO_AUDIO_SECONDS:
                state = "no_audio"
            elif self._sound_at is None:
                continue  # "listening" means that sound is arriving
            else:
                state = "behind" if lag > BEHIND_SECONDS else "listening"
            if self._outbox.empty():  # or it would be out of date by the time that it is read
                heard_until = round(self._heard_until, 2)
                await self.post(Status(state=state, lag=round(lag, 2), heard_until=heard_until))


def _seconds(given: Input) -> float:
    return given.end - given.time if isinstance(given, Audio) else 0.0
