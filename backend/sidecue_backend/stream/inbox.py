"""The input that waits for a session's models."""

import asyncio
from collections import deque
from contextlib import suppress

import numpy as np

from sidecue_backend.session.core import Input
from sidecue_backend.session.pcm import Audio
from sidecue_backend.stream.observer import Gap
from sidecue_bridge.protocol import Action, Control, End, Pause
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.seeing.sighting import Sighting

MOST_SECONDS = 10.0  # of sound
MESSAGE_SECONDS = 5.0  # the most that one message counts for: its length alone shows no lag
MOST_SIGHTINGS = 128
MOST_ITEMS = 4096
KEPT_ORDERS = 16
GATHER_SECONDS = 0.2  # the longest wait for the sound that would make up a batch


class Inbox:
    def __init__(self) -> None:
        self.seconds = 0.0  # of sound
        self._sightings = 0
        self._waiting: deque[Input | Action] = deque()
        self._changed = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return (
            self.seconds > MOST_SECONDS
            or self._sightings >= MOST_SIGHTINGS
            or len(self._waiting) >= MOST_ITEMS
        )

    async def wait_for_room(self) -> None:
        while self.is_full:
            await self._change()

    async def put(self, given: Input | Action) -> None:
        await self.wait_for_room()
        self._waiting.append(given)
        self._count(given, +1)

    async def take(self, samples_wanted: int = 0) -> Input | Action:
        """Short messages of sound are joined, until there are so many samples or something else
        comes. Handing each one to the models' thread would cost more than a quiet room does."""
        given = await self._take_one()
        with suppress(TimeoutError):
            async with asyncio.timeout(GATHER_SECONDS):
                while isinstance(given, Audio) and len(given.samples) < samples_wanted:
                    after = await self._first()
                    if not isinstance(after, Audio) or abs(after.time - given.end) > 2 / RATE:
                        break
                    await self._take_one()
                    given = Audio(given.time, np.concatenate([given.samples, after.samples]))
        return given

    async def _first(self) -> Input | Action:
        while not self._waiting:
            await self._change()
        return self._waiting[0]

    async def _take_one(self) -> Input | Action:
        self._count(await self._first(), -1)
        return self._waiting.popleft()

    def skip(self) -> Gap | None:
        """Drop the sound and the pictures, and say which sound that was."""
        sounds = [given for given in self._waiting if isinstance(given, Audio)]
        orders = [given for given in self._waiting if isinstance(given, Control | Pause | End)]
        self._waiting, self.seconds, self._sightings = deque(orders[-KEPT_ORDERS:]), 0.0, 0
        return Gap(sounds[0].time, sounds[-1].end, "skipped") if sounds else None

    def _count(self, given: Input | Action, sign: int) -> None:
        if isinstance(given, Audio):
            self.seconds += sign * min(given.end - given.time, MESSAGE_SECONDS)
        self._sightings += sign * isinstance(given, Sighting)
        self._changed.set()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()
