"""An asynchronous client for /v1/stream. At live pace it reconnects and resumes by itself."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from itertools import chain, repeat
from ssl import SSLContext
from time import monotonic

from sidecue_accessibility.wording import State
from sidecue_bridge._tasks import running
from sidecue_bridge.backlog import Backlog
from sidecue_bridge.clock import SET_BACK_SECONDS, CaptureClock
from sidecue_bridge.health import Health
from sidecue_bridge.link import Link, StreamError, stream_url
from sidecue_bridge.protocol import (
    LIMITS,
    NO_RESEND,
    Action,
    Bookmark,
    Configure,
    Continue,
    Control,
    Cue,
    End,
    Enrol,
    Error,
    ForgetVoice,
    Hello,
    Kind,
    Media,
    Outcome,
    Pause,
    Ready,
    ServerMessage,
    Settings,
    Status,
    Wearer,
)
from sidecue_bridge.protocol.media import HEADER

__all__ = ["Client", "StreamError", "connect", "stream_url"]

RETRIED = (None, "busy", "restarting", "internal", "no_session")
RETRY_SECONDS = (0, 0.2, 0.5, 1)  # and the last from then on
STEADY_SECONDS = 5  # after a link that held this long, the first retry is at once
DEAD_SECONDS = 4  # of silence from the server
LAST_WORD_SECONDS = 5  # how long to try to reconnect only to end the session
STATE_SECONDS = 0.1
UNREAD_MESSAGES = 256

Dial = Callable[[Hello, float, float], Awaitable[Link]]


class Client:
    """One wearer's stream. Send from any task, and iterate over the server's messages in one.

    At live pace no method waits for the network. At batch pace each does, nothing is dropped, and
    a lost connection raises StreamError.
    """

    def __init__(self, hello: Hello, link: Link, dial: Dial, give_up_seconds: float) -> None:
        self.pace = hello.pace
        self.ready = link.ready
        self.settings: Ready | Settings = link.ready
        self._hello, self._link, self._dial = hello, link, dial
        self._give_up_seconds = give_up_seconds
        self._origin = 0.0  # our time at which the server's session began
        self._began = monotonic()
        self._clock: CaptureClock | None = None
        self._backlog, self._health = Backlog(hello.audio), Health(self._began)
        self._health.set_paused(link.ready.paused, self._began)
        self._wake = asyncio.Event()  # there may be something to send
        self._unread: asyncio.Queue[ServerMessage | Exception | None] = asyncio.Queue(
            UNREAD_MESSAGES
        )

    @property
    def state(self) -> State:
        """At live pace: listening, paused, behind, no_audio or disconnected."""
        return self._health.read(monotonic(), self._backlog.unsent_seconds)

    def now(self) -> float:
        """The capture clock. It counts from connecting, and then follows the audio's times."""
        return self._clock.read(monotonic()) if self._clock else monotonic() - self._began

    async def send_audio(self, time: float, pcm: bytes) -> None:
        """`time` is that of the first sample. Only the last 3 s wait for a slow or lost link."""
        audio = _checked(Media(Kind.AUDIO, time, pcm))
        if self.pace == "batch":
            await self._link.send(audio)
        elif not (self._health.is_paused or self._backlog.is_ending):
            if self._clock is None or time < self._backlog.audio_until - SET_BACK_SECONDS:
                self._clock = CaptureClock()
            self._clock.note(self._backlog.end_of(audio), monotonic())
            self._health.sound(pcm, monotonic())
            self._health.lag.sound(time, self._backlog.end_of(audio))
            self._backlog.add_audio(time, pcm)
            self._wake.set()

    async def send_frame(self, time: float, jpeg: bytes) -> None:
        """At live pace it replaces any frame that is still unsent."""
        frame = _checked(Media(Kind.JPEG, time, jpeg))
        if self.pace == "batch":
            await self._link.send(frame)
        elif not self._health.is_paused:
            self._backlog.add_frame(time, jpeg)
            self._wake.set()

    async def send(self, action: Action | Control) -> None:
        """From a Pause on, no sound or picture leaves the device until a Continue."""
        if self.pace == "batch":
            await self._link.send(action)
            return
        if isinstance(action, Pause | Continue | Bookmark) and action.time is None:
            action = action.model_copy(update={"time": round(self.now(), 3)})
        if isinstance(action, Pause | Continue):
            self._health.set_paused(isinstance(action, Pause), monotonic())
        elif isinstance(action, Configure):  # for the hello of a new session, should it need one
            given = {key: value for key, value in action if value is not None}
            kept = given.keys() & {"camera", "display", "subscribe"}
            self._hello = self._hello.model_copy(update={key: given[key] for key in kept})
        elif isinstance(action, ForgetVoice):  # at once, so that no later hello has it
            self.settings = self.settings.model_copy(update={"voice_print": None})
        self._backlog.add(action)
        self._wake.set()

    async def enrol(self, start: float, end: float, sentence: str | None = None) -> None:
        """Say that the speech in this span is the wearer's. With a sentence, an Outcome follows."""
        await self.send(Enrol(start=start, end=end, sentence=sentence))

    async def end(self) -> None:
        """Finish the session. Iteration stops once the server has sent what is pending."""
        self._backlog.is_ending = True
        self._wake.set()

    async def __aiter__(self) -> AsyncIterator[ServerMessage]:
        """Each message after the first `ready`, but no cue that has expired or meets a pause."""
        while not isinstance(message := await self._unread.get(), Exception | None):
            if not (isinstance(message, Cue) and self.pace == "live" and self._is_stale(message)):
                yield message
        self._unread.put_nowait(message)  # for whoever iterates next
        if message:
            raise message

    def _is_stale(self, cue: Cue) -> bool:
        return self._health.is_paused or self.now() > cue.expires_at

    async def _run(self) -> None:
        """Keep a link up until the session ends, and let iteration say how it did."""
        outcome: Exception | None = None
        try:
            while True:
                linked_at = monotonic()
                try:
                    await self._attend()
                    break
                except StreamError as error:
                    self._link.abort()
                    self._health.lose_link()
                    is_steady = monotonic() - linked_at > STEADY_SECONDS
                    await self._reconnect(error, RETRY_SECONDS if is_steady else RETRY_SECONDS[2:])
        except Exception as error:
            outcome = error
        self._link.abort()
        self._health.lose_link()
        await self._deliver(outcome)

    async def _attend(self) -> None:
        async with running(self._write()):
            self._health.message(monotonic())
            while message := await self._link.receive(
                DEAD_SECONDS if self.pace == "live" else None
            ):
                self._health.message(
                    monotonic(), message.state if isinstance(message, Status) else None
                )
                self._backlog.confirm(monotonic())
                if isinstance(message, Settings):
                    self.settings = message
                elif isinstance(message, Status):
                    self._health.lag.status(message.heard_until)
                elif isinstance(message, Outcome):
                    self._backlog.answer(message.request)
                await self._deliver(message)

    async def _write(self) -> None:
        while True:
            self._wake.clear()
            while message := self._backlog.take(monotonic(), self._link.takes_frame):
                await self._link.send(message)
                if isinstance(message, Media) and message.kind == Kind.JPEG:
                    await self._link.follow_frame()
            await self._wake.wait()

    async def _reconnect(self, error: StreamError, waits: tuple[float, ...]) -> None:
        """Resume the session or, if the server has lost it, start another with its settings."""
        if self.pace == "batch":
            raise error
        if error.code in RETRIED and error.code:  # the session goes on, but the wearer should know
            await self._deliver(Error(code=error.code, message=str(error)))
        lost_at, first_error = monotonic(), error
        key: str | None = self.ready.resume
        wearer = Wearer(**self.settings.wearer.model_dump())
        for wait in chain(waits, repeat(waits[-1])):
            patience = LAST_WORD_SECONDS if self._backlog.is_ending else self._give_up_seconds
            if error.code not in RETRIED:
                raise error
            if monotonic() - lost_at > patience or (
                error.code == "no_session" and self._backlog.is_ending
            ):
                raise first_error
            if error.code == "no_session" and key:
                key = None
            else:
                await asyncio.sleep(wait)
            origin = self._origin if key else self.now()
            last_seq = self._link.last_seq if key else 0
            changes = {"resume": key, "last_seq": last_seq, "wearer": wearer}
            hello = self._hello.model_copy(
                update=changes | {"voice_print": self.settings.voice_print}
            )
            try:
                self._link = await self._dial(hello, origin, DEAD_SECONDS)
                break
            except StreamError as refusal:
                error = refusal
        self._origin = origin
        self._health.lag.restart()
        self.settings = self.ready = self._link.ready
        if key:
            self._backlog.resume(self.ready.heard_until, self.now())
        else:
            self._backlog.restart()
        self._backlog.agree_pause(self._health.is_paused, self.ready.paused)
        await self._deliver(self.ready)

    async def _deliver(self, message: ServerMessage | Exception | None) -> None:
        if self.pace == "live" and self._unread.full():
            self._unread.get_nowait()
        with self._link.unread() if self._unread.full() else nullcontext():
            await self._unread.put(message)

    async def _announce(self, on_state: Callable[[State], object]) -> None:
        told: State = "disconnected"
        while True:
            await asyncio.sleep(STATE_SECONDS)
            if self.state != told:
                on_state(told := self.state)

    async def _leave(self) -> None:
        """End the session, or the server would keep it for a resume that never comes."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(2):
                    while action := self._backlog.take_action(monotonic()):
                        await self._link.send(action)
                    await self._link.send(End())
                    await self._link.close()
        finally:
            self._link.abort()


@asynccontextmanager
async def connect(
    url: str,
    hello: Hello,
    *,
    on_state: Callable[[State], object] | None = None,
    ssl: SSLContext | None = None,
    give_up_seconds: float = math.inf,
) -> AsyncIterator[Client]:
    """Open a session on the server at `url`, such as ws://127.0.0.1:8765.

    `on_state` is called with each change of `Client.state`, which starts as "disconnected". After
    `give_up_seconds` without a connection, iteration raises StreamError.
    """
    dial = partial(Link.open, url, ssl)
    if hello.last_seq is None:
        hello = hello.model_copy(update={"last_seq": NO_RESEND if hello.resume else 0})
    client = Client(hello, await _first_link(dial, hello), dial, give_up_seconds)
    try:
        async with running(client._run(), *[client._announce(on_state)] if on_state else []):
            yield client
    finally:
        await client._leave()


async def _first_link(dial: Dial, hello: Hello) -> Link:
    """A wrong address or token is reported at once. A busy server may be one of several."""
    for wait in RETRY_SECONDS:
        try:
            return await dial(hello, 0, LIMITS.hello_seconds)
        except StreamError as error:
            if error.code != "busy":
                raise
        await asyncio.sleep(wait)
    return await dial(hello, 0, LIMITS.hello_seconds)


def _checked(media: Media) -> Media:
    """The server would close the socket on a message this long, and again after each reconnect."""
    if HEADER.size + len(media.payload) > LIMITS.message_bytes:
        raise ValueError(f"A message may be {LIMITS.message_bytes} bytes long.")
    return media
