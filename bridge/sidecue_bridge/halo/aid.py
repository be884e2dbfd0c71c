"""Sidecue on one Halo: it joins the glasses to a session, and finds them again when they drop."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic

from sidecue_bridge.client import Client
from sidecue_bridge.halo.glasses import AUDIO, Event, Glasses, GlassesError, Press, Sound, Still
from sidecue_bridge.halo.presenter import NOTICE_SECONDS, Presenter
from sidecue_bridge.protocol import Continue, Enrol, Error, Outcome, ServerMessage, Shown, TeachName

TICK_SECONDS = 0.05
REDRAW_SECONDS = 0.3  # the display takes about one update in this long
HEARTBEAT_SECONDS = 0.5
RETRY_SECONDS = 1.0
GAP_SECONDS = 0.5  # sound that comes later than this does not continue the last
MOST_EVENTS = 512  # 15 s of sound
SENTENCE = "This is my own voice. I am reading these words out loud now."  # it fits on one page
READING_SECONDS, NAME_SECONDS = 10.0, 5.0
ANSWER_SECONDS = 10.0  # after those, for the server's outcome


class Aid:
    """`report` gets each message from the server, and a sentence when the glasses come or go.

    Once it listens, the wearer is asked to `enrol`, and to say each name to `teach`.
    """

    def __init__(
        self,
        client: Client,
        device: str | None,
        still_seconds: int,
        report: Callable[[ServerMessage | str], object],
        enrol: bool = False,
        teach: Sequence[str] = (),
    ) -> None:
        self._client, self._still_seconds, self._report = client, still_seconds, report
        self._events: asyncio.Queue[Event] = asyncio.Queue(MOST_EVENTS)
        self._glasses = Glasses(device, self._queue)
        self._presenter = Presenter(client.settings.wearer)
        self._to_say: list[str | None] = [None] * enrol + [*teach]  # None is the sentence
        self._answered = asyncio.Event()

    async def run(self) -> None:
        """Until it is cancelled or the server refuses. Glasses that are never found raise."""
        tasks: list[asyncio.Task[None]] = []
        try:
            await self._connect()
            jobs = (
                self._keep_link(),
                self._take_events(),
                self._take_messages(),
                self._ask_to_speak(),
            )
            tasks = [asyncio.create_task(job) for job in jobs]
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
            await self._glasses.close()

    async def _connect(self) -> None:
        await self._glasses.connect(self._presenter.notice("disconnected"))
        self._report(f"Connected to {self._glasses.name}.")

    async def _keep_link(self) -> None:
        while True:
            try:
                await self._drive()
            except GlassesError as error:
                self._report(f"{error} Looking for the glasses again.")
            while True:
                try:
                    await self._connect()
                    break
                except GlassesError:
                    await asyncio.sleep(RETRY_SECONDS)

    async def _drive(self) -> None:
        self._presenter.clear()  # what came while the glasses were away is old
        told, told_at, shown = None, 0.0, None
        while True:
            state = self._client.state
            screen, cue = self._presenter.screen(state, monotonic()), self._presenter.cue
            listen = state != "paused"
            orders = screen, listen, self._still_seconds if listen else 0
            if orders != told or monotonic() - told_at > HEARTBEAT_SECONDS:
                await self._glasses.tell(*orders)
                if cue and cue is not shown:
                    await self._client.send(Shown(cue=(shown := cue).id))
                rest = REDRAW_SECONDS if orders != told else 0
                told, told_at = orders, monotonic()
                await asyncio.sleep(rest)
            await asyncio.sleep(TICK_SECONDS)

    def _queue(self, event: Event) -> None:
        if self._events.full():
            self._events.get_nowait()
        self._events.put_nowait(event)

    async def _take_events(self) -> None:
        client, sound_end = self._client, 0.0
        while True:
            match await self._events.get():
                case Sound(pcm, age):  # the glasses give no times, so sound is timed by its arrival
                    seconds = len(pcm) / 2 / AUDIO.rate
                    arrived = client.now() - age - seconds
                    start = arrived if arrived > sound_end + GAP_SECONDS else sound_end
                    sound_end = start + seconds
                    await client.send_audio(start, pcm)
                case Still(jpeg, age):
                    await client.send_frame(max(0, client.now() - age), jpeg)
                case Press.LONG if client.state == "paused":
                    self._to_say = [None]
                    await client.send(Continue())
                case Press() as press:
                    if action := self._presenter.press(press, client.state, monotonic()):
                        await client.send(action)

    async def _take_messages(self) -> None:
        async for message in self._client:
            self._presenter.take(message, monotonic())
            if isinstance(message, Outcome):
                self._answered.set()
            elif isinstance(message, Error) and message.code == "bad_voice_print":
                self._to_say = list(dict.fromkeys([None, *self._to_say]))
            self._report(message)

    async def _ask_to_speak(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            if self._to_say and self._client.state == "listening" and self._presenter.is_free:
                await self._ask_for(self._to_say.pop(0))

    async def _ask_for(self, name: str | None) -> None:
        seconds = NAME_SECONDS if name else READING_SECONDS
        if name is None:
            self._presenter.prompt("Read the next page aloud", monotonic() + ANSWER_SECONDS)
            await asyncio.sleep(NOTICE_SECONDS)
        self._presenter.prompt(f"Say {name}, once" if name else SENTENCE, monotonic() + seconds)
        start = self._client.now()
        self._answered.clear()
        await self._client.send(
            TeachName(name=name, start=start, end=start + seconds)
            if name
            else Enrol(start=start, end=start + seconds, sentence=SENTENCE)
        )
        with suppress(TimeoutError):
            await asyncio.wait_for(self._answered.wait(), seconds + ANSWER_SECONDS)
        if not self._answered.is_set():
            self._presenter.tell(["No answer came. Try again."], monotonic())
