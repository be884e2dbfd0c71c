"""Hands one socket's messages to its session: checked, limited, decoded and on its clock."""

import asyncio
from dataclasses import replace
from functools import partial
from time import monotonic

from fastapi.concurrency import run_in_threadpool  # not asyncio's, which the models may fill

from sidecue_backend.session.pcm import PcmDecoder
from sidecue_backend.stream.rate_limit import TokenBucket
from sidecue_backend.stream.registry import Entry
from sidecue_bridge.clock import SET_BACK_SECONDS, shifted
from sidecue_bridge.protocol import (
    LIMITS,
    AudioFormat,
    ClientMessage,
    Control,
    End,
    Enrol,
    Error,
    ForgetVoice,
    Hello,
    KeepWords,
    Kind,
    Media,
    Pause,
    ProtocolError,
    TeachName,
    parse_client_message,
)

REWIND_SECONDS = 30  # a client that reconnects may send this much sound again
QUICK_BYTES = 2**17  # more sound than this is decoded off the event loop
BATCH_ACTION_SECONDS = 0.005  # at batch pace a flood of actions is slowed, and not dropped


class Intake:
    def __init__(self, entry: Entry, audio: AudioFormat) -> None:
        self._entry, self._runner, self._decoder = entry, entry.runner, PcmDecoder(audio)
        # Text and media are counted apart, so that a flood of sound spares a pause.
        most = LIMITS.messages_per_second
        self._messages = {kind: TokenBucket(most, most, "Messages") for kind in (str, bytes)}
        self._actions = TokenBucket(LIMITS.actions_per_second, LIMITS.actions_at_once, "Actions")
        self._has_ended = False

    async def take(self, data: str | bytes) -> None:
        """A bad message is answered with an error. Only a fatal one is raised."""
        if self._has_ended:
            return
        try:
            if self._runner.is_live and not self._messages[type(data)].allows(monotonic()):
                self._messages[type(data)].complain(monotonic())
            elif isinstance(data, bytes):
                await self._take_media(Media.unpack(data))
            else:
                await self._take_text(parse_client_message(data))
        except ProtocolError as error:
            if error.code == "bad_audio":  # all that follows would be noise
                raise
            await self._runner.post_in_turn(Error(code=error.code, message=str(error)))

    async def _take_text(self, message: ClientMessage) -> None:
        if not self._runner.is_live:
            await asyncio.sleep(BATCH_ACTION_SECONDS)
        elif not (self._actions.allows(monotonic()) or self._stops_something(message)):
            self._actions.complain(monotonic())
            return
        match message:
            case Hello():
                raise ProtocolError("bad_message", "This socket has had its hello.")
            case Enrol() if message.end <= message.start:
                raise ProtocolError("bad_message", "An enrolment must end after it starts.")
            case TeachName() if message.end <= message.start:
                raise ProtocolError("bad_message", "A teaching must end after it starts.")
            case End():
                self._has_ended = True
                await self._runner.give(message)
            case _ if isinstance(message, Control):
                if self._entry.repeats.admits(message, self._runner.received_until):
                    await self._runner.give(shifted(message, self._entry.set_back))
            case _:
                await self._runner.ask(shifted(message, self._entry.set_back))

    def _stops_something(self, message: ClientMessage) -> bool:
        """No limit keeps a wearer from stopping the listening, or the keeping of words or voice."""
        settings = self._runner.session.settings
        return (
            isinstance(message, End)
            or (isinstance(message, ForgetVoice) and settings.voice != "unknown")
            or (isinstance(message, Pause) and not settings.paused)
            or (isinstance(message, KeepWords) and settings.keep_words and not message.keep)
        )

    async def _take_media(self, media: Media) -> None:
        entry, runner, decoder = self._entry, self._runner, self._decoder
        if media.kind == Kind.JPEG:
            await runner.see(replace(media, time=media.time + entry.set_back))
            return
        entry.repeats.sound()
        leeway = REWIND_SECONDS if decoder.until is None else SET_BACK_SECONDS
        expected = runner.received_until if decoder.until is None else decoder.until
        if media.time + entry.set_back < expected - leeway:
            entry.set_back = max(runner.received_until + 1, runner.now()) - media.time
            message = "The audio's time has jumped back. Sidecue goes on by the new clock."
            await runner.post_in_turn(Error(code="clock_jumped", message=message))
        decode = partial(decoder.decode, media.time + entry.set_back, media.payload)
        is_long = len(media.payload) > QUICK_BYTES
        audio = await run_in_threadpool(decode) if is_long else decode()
        runner.note_sound_fault(decoder.check.fault)
        await runner.hear(audio)
