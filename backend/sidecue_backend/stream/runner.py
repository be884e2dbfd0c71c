"""Runs one session: the models off the event loop, every queue bounded, and the client told."""

import asyncio
import math
from contextlib import nullcontext
from time import monotonic

from sidecue_backend.session.core import Input, Session
from sidecue_backend.session.pcm import Audio
from sidecue_backend.session.sound_check import MESSAGES, Fault
from sidecue_backend.stream import memory
from sidecue_backend.stream.admission import Effort, usable_cores
from sidecue_backend.stream.gaps import GapFinder
from sidecue_backend.stream.health import HealthMonitor
from sidecue_backend.stream.inbox import Inbox
from sidecue_backend.stream.load_shedding import DOZE_SECONDS, FrameThrottle, LoadShedder
from sidecue_backend.stream.notifier import Notifier, log_failure
from sidecue_backend.stream.observer import Ended, Ending, Told
from sidecue_backend.stream.outbox import Outbox
from sidecue_backend.telemetry.metrics import DROPS
from sidecue_bridge._tasks import running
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
from sidecue_models.events import Turn
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.seeing.sighting import Sighting

STATUS_SECONDS = 0.5
TIDY_SECONDS = 20
MOST_FAILURES = 3  # of hearing, with no turn between them. Fewer may be one bad stretch of sound
NEWS_SECONDS = 60  # a camera or a microphone that fails again within this has failed only once
PIECE_SECONDS = 3.0  # a longer message is heard in pieces, so that a fault costs only one
BATCH_SOUND_SECONDS = 10  # by when a batch client has a status, even if it has sent no sound


class Runner:
    """At live pace nothing here makes the sender wait; at batch pace nothing is dropped."""

    def __init__(self, session: Session, pace: Pace, shedder: LoadShedder | None = None) -> None:
        self.session, self.is_live = session, pace == "live"
        self.outbox = Outbox()
        self.notifier = Notifier(self.outbox.post)
        self.received_until = 0.0
        self._inbox, self._shedder = Inbox(), shedder or LoadShedder(usable_cores())
        self._newest_frame: asyncio.Queue[Media] = asyncio.Queue(1)
        self._clock, self._gaps = CaptureClock(), GapFinder()
        self._heard_until = 0.0
        self._began = monotonic()
        self._throttle, self._health = FrameThrottle(), HealthMonitor(self._began)
        self._effort = Effort()
        self._is_paused = False  # as of the last message read, which the session may not have had
        self._failures = 0
        self._sound_fault: Fault | None = None
        self._camera_failed_at = self._sound_failed_at = -math.inf

    async def run(self) -> None:
        """Work until the session has ended or failed."""
        self.notifier.note(0, [self.session.settings])
        if self.session.refusal:
            self.post(self.session.refusal)
        try:
            with self._shedder.watching(self):
                async with running(self._watch(), self._report(), _tidy()):
                    await self._think()
            self.note_end("finished")
            self.outbox.post(End())
        except Exception as error:
            log_failure("A session failed", error)
            self.note_end("failed")
            self.post(Error(code="internal", message="Sidecue has stopped hearing.", fatal=True))

    def resume(self, last_seq: int | None) -> None:
        """A new socket has taken over, and its sound gets time to come."""
        self.outbox.refresh(last_seq)
        self._health.start(monotonic())

    async def hear(self, audio: Audio) -> None:
        if not self.is_live:  # first, so that a cut leaves no sound counted that was not kept
            await self._inbox.wait_for_room()
        audio = audio.after(self.received_until)  # a client that resumes may send some again
        if self._is_paused or not len(audio.samples):
            return
        self.received_until = audio.end
        self._clock.note(audio.end, monotonic())
        self._throttle.hear(audio)
        usable = Audio(audio.time, 0 * audio.samples) if self._sound_fault else audio
        self.notifier.note(audio.time, self._gaps.hear(usable))
        if usable.samples.any():
            self._health.sound(monotonic())
        await self.give(audio)

    def note_sound_fault(self, fault: Fault | None) -> None:
        """Such sound is still heard, in case the check is wrong."""
        self._sound_fault = fault
        if fault and not self._is_paused:
            if self.received_until - self._sound_failed_at > NEWS_SECONDS:
                self.post(Error(code="unusable_audio", message=MESSAGES[fault]))
            self._sound_failed_at = self.received_until

    async def see(self, frame: Media) -> None:
        if self._is_paused or not self._admits(frame):
            DROPS.labels("frame").inc()
            return
        if not self.is_live:
            await self._look(frame)
            return
        if self._newest_frame.full():
            self._newest_frame.get_nowait()
            DROPS.labels("frame").inc()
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
            answers = self.session.act(action, self.now())
        except ProtocolError as error:
            self.post(Error(code=error.code, message=str(error)))
        else:
            self.notifier.note(self._time_of(action), [action])
            for answer in answers:
                self.post(answer)

    async def give(self, given: Input | Action) -> None:
        if self.is_live and (gap := self._shedder.shed_sound(self._inbox)):
            self.notifier.note(self.now(), [gap])
            self._health.miss(monotonic())
            message = f"Sidecue fell behind, and did not hear {gap.end - gap.start:.0f} seconds."
            self.post(Error(code="audio_skipped", message=message))
        await self._inbox.put(given)

    def post(self, message: ServerMessage) -> None:
        if isinstance(message, Told):
            self.notifier.note(self.now(), [message])
        if self.session.is_due(message):
            self.outbox.post(message)

    async def post_in_turn(self, message: ServerMessage) -> None:
        if not self.is_live:
            await self.outbox.wait_for_room()
        self.post(message)

    async def next_message(self) -> ServerMessage | End:
        return await self.outbox.take(self.is_stale)

    def is_stale(self, cue: Cue) -> bool:
        """A cue that has expired while it waited, or was overtaken by a pause, is never sent."""
        if is_stale := self.is_live and (self.now() > cue.expires_at or self._is_paused):
            self.session.withdraw(cue)
        return is_stale

    def note_end(self, how: Ending) -> None:
        """Only the first call counts."""
        self.notifier.note(self.now(), [*self._gaps.until(self.now()), Ended(how)])

    def now(self) -> float:
        """What the capture clock reads."""
        return self._clock.read(monotonic()) if self.is_live else self._heard_until

    @property
    def effort(self) -> float | None:
        """None unless it is a live session with sound arriving."""
        is_hearing = self.is_live and self._state(0) in ("listening", "behind")
        return self._effort.value if is_hearing else None

    @property
    def is_hushed(self) -> bool:
        """Whether it is a live session in a quiet room, where no message is urgent."""
        return self.is_live and self._throttle.is_hushed(self.received_until)

    @property
    def waiting_seconds(self) -> float:
        return self._inbox.seconds if self.is_live else 0

    def _admits(self, frame: Media) -> bool:
        if self.is_live:
            return self._shedder.admits_frame(self._throttle, frame.time, self.received_until)
        return self._throttle.admits(frame.time, self.received_until, waiting_seconds=0)

    def _time_of(self, action: Action) -> float:
        if isinstance(action, Pause | Continue | Bookmark) and action.time is not None:
            return action.time
        return self.now()

    def _set_paused(self, is_paused: bool, time: float) -> None:
        if is_paused:
            self.notifier.note(time, self._gaps.pause(time))
        elif self._is_paused:
            self._gaps.go_on(max(time, self.received_until))
            self._health.start(monotonic())
        self._is_paused = is_paused

    async def _think(self) -> None:
        while True:
            wanted = round(DOZE_SECONDS * RATE) if self.is_hushed else self.session.samples_wanted
            given = await self._inbox.take(wanted)
            if isinstance(given, Action) and not self.is_live:
                await self.outbox.wait_for_room()
                self.act(given)
            if isinstance(given, Input):
                for piece in given.pieces(PIECE_SECONDS) if isinstance(given, Audio) else [given]:
                    with self._shedder.hearing() if self.is_live else nullcontext():
                        await self._feed(piece)
            if isinstance(given, End):
                return

    async def _feed(self, given: Input) -> None:
        self.session.hurry(self.is_live and self._shedder.is_hurried)
        events, began = self.session.follow(given), monotonic()
        try:
            while event := await asyncio.to_thread(next, events, None):
                if isinstance(event, Turn):
                    self._failures, self._heard_until = 0, max(self._heard_until, event.heard_at)
                for message in self.session.tell([event], self.now() if self.is_live else None):
                    await self.post_in_turn(message)
                if reworded := self.session.take_reworded():
                    self.notifier.note(self.now(), [reworded])
        except Exception as error:
            if isinstance(given, Sighting):
                self._fail_camera(given.time, error)
            else:
                self._fail_hearing(error)
        if isinstance(given, Audio):
            self._heard_until = max(self._heard_until, given.end)
            self._effort.note(given.end - given.time, monotonic() - began)

    async def _watch(self) -> None:
        while True:
            await self._look(await self._newest_frame.get())

    async def _look(self, frame: Media) -> None:
        try:
            async with self._shedder.seeing():
                if self.is_live and self._newest_frame.full():  # a newer one came while it waited
                    frame = self._newest_frame.get_nowait()
                    DROPS.labels("frame").inc()
                sighting = await asyncio.to_thread(self.session.look, frame.time, frame.payload)
        except DataError as error:
            await self.post_in_turn(Error(code="bad_frame", message=str(error)))
        except Exception as error:
            self._fail_camera(frame.time, error)
        else:
            self._throttle.is_empty = not sighting.places
            await self.give(sighting)

    def _fail_hearing(self, error: Exception) -> None:
        """A live session keeps its players and goes on, unless the fault does too."""
        self._failures += 1
        if not self.is_live or self._failures >= MOST_FAILURES:
            raise error
        log_failure("A hearing stage failed", error)
        self._health.miss(monotonic())
        self.post(Error(code="hearing_failed", message="Sidecue may have missed some speech."))

    def _fail_camera(self, time: float, error: Exception) -> None:
        if time - self._camera_failed_at > NEWS_SECONDS:
            log_failure("The camera stage failed", error)
            message = "Sidecue cannot see, and goes on by sound alone."
            self.post(Error(code="camera_failed", message=message))
        self._camera_failed_at = time

    async def _report(self) -> None:
        while True:
            await asyncio.sleep(STATUS_SECONDS)
            lag = 0.0 if self._is_paused else max(0.0, self.now() - self._heard_until)
            if state := self._state(lag):
                heard_until = round(self._heard_until, 2)
                self.post(Status(state=state, lag=round(lag, 2), heard_until=heard_until))

    def _state(self, lag: float) -> str | None:
        if self._is_paused:
            return "paused"
        if self._sound_fault:
            return "no_audio"
        if self.is_live:
            return self._health.read(monotonic(), lag)
        if self.received_until:
            return "listening"
        return "no_audio" if monotonic() - self._began > BATCH_SOUND_SECONDS else None


async def _tidy() -> None:
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        await asyncio.to_thread(memory.give_back)
