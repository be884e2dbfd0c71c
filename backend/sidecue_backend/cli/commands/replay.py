"""sidecue replay"""

import asyncio
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import chain
from pathlib import Path

from sidecue_backend.cli.commands.serve import own_server
from sidecue_backend.cli.draft_labels import DraftLabels
from sidecue_backend.cli.model_flags import given, model_settings
from sidecue_backend.cli.outputs import FrameSaver, PlainPrinter, print_json
from sidecue_backend.errors import UsageError
from sidecue_bridge.client import connect
from sidecue_bridge.playback import play
from sidecue_bridge.protocol import Cue, Hello, KeepWords, Pace, ServerMessage, Shown, Wearer
from sidecue_bridge.recording import AUDIO, Recording

Output = Callable[[ServerMessage, float | None], object]
TRACE = ".trace"


def run(options: Namespace) -> None:
    if (options.url is None) != (options.token is None):
        raise UsageError("--url and --token go together.")
    if options.file.suffix.lower() == TRACE:
        _play_trace(options)
    elif options.url is not None:
        if vars(options).get("trace") or given(options, "backbone", "four_bit", "adapter"):
            raise UsageError(
                "With --url, the server chooses the model and keeps no trace. Give it the model's "
                "options."
            )
        stream(options, nullcontext((options.url, options.token)))
    elif vars(options).get("trace"):
        from sidecue_backend.cli.tracing import tracing_server

        _check_output("--trace", options.trace, TRACE, options.file)
        stream(options, tracing_server(model_settings(options), options.trace, options.name))
    else:
        stream(options, own_server(model_settings(options)))


def stream(
    options: Namespace, server: AbstractContextManager[tuple[str, str]], keep_words: bool = False
) -> None:
    """`server` gives a URL and a token. It is entered only once the options have been checked."""
    recording = Recording(options.file)
    recording.require_sound()
    wearer = _wearer(options, options.name)

    kept: list[tuple[ServerMessage, float | None]] = []
    with _outputs(options) as (subscribe, outputs):
        if options.render:
            _check_output("--render", options.render, ".mp4", options.file)
            subscribe.append("people")
            outputs.append(lambda message, received: kept.append((message, received)))
        with server as (url, token):
            pace: Pace = "batch" if options.fast else "live"
            hello = Hello(token=token, audio=AUDIO, wearer=wearer, subscribe=subscribe, pace=pace)
            asyncio.run(_replay(url, hello, recording, options, outputs, keep_words))
    if options.render:
        from sidecue_backend.cli.render import render

        render(recording, kept, options.render, options.fps)


def _play_trace(options: Namespace) -> None:
    from sidecue_backend.cli.tracing import check_voices, played
    from sidecue_models import trace
    from sidecue_models.seeing.sighting import Sighting
    from sidecue_models.stages import Stages

    if options.url or options.trace or options.render or options.frames:
        raise UsageError(
            "A trace has no sound or pictures, so --url, --trace, --render and --frames need the "
            "recording itself."
        )
    header, settings = trace.read_header(options.file), model_settings(options)
    check_voices(header, settings)
    enrolled = [trace.Enrolled(*options.enrol)] if options.enrol else []
    records = chain(enrolled, trace.read_records(options.file))
    kept = (each for each in records if not (options.no_video and isinstance(each, Sighting)))
    wearer = _wearer(options, options.name or header.names)
    with _outputs(options) as (subscribe, outputs), closing(Stages.load(settings)) as stages:
        hello = Hello(token="", audio=AUDIO, wearer=wearer, subscribe=subscribe, pace="batch")
        for message in played(stages, hello, kept):
            for output in outputs:
                output(message, None)


def _wearer(options: Namespace, names: list[str]) -> Wearer:
    if options.enrol and options.enrol[1] <= options.enrol[0]:
        raise UsageError("--enrol must end after it starts.")
    choices = {name: vars(options).get(name) for name in ("preset", "sensitivity")}
    return Wearer.model_validate({"names": names} | {k: v for k, v in choices.items() if v})


@contextmanager
def _outputs(options: Namespace) -> Iterator[tuple[list[str], list[Output]]]:
    """What to subscribe to, and what to do with each message."""
    subscribe, draft = ["turn"], DraftLabels()
    outputs: list[Output] = [print_json if options.json else PlainPrinter()]
    if options.frames:
        subscribe.append("prompt")
        outputs.append(FrameSaver(options.frames))
    if labels := vars(options).get("labels"):
        _check_output("--labels", labels, ".csv", options.file)
        if labels.exists():  # somebody may have corrected it
            raise UsageError(f"{labels} exists already. Give --labels another name.")
        subscribe.append("people")
        outputs.append(draft)
    yield subscribe, outputs
    if labels:
        draft.write(labels)


async def _replay(
    url: str,
    hello: Hello,
    recording: Recording,
    options: Namespace,
    outputs: list[Output],
    keep_words: bool,
) -> None:
    async with connect(url, hello) as client:
        if keep_words:
            await client.send(KeepWords(keep=True, consent=True))
        if options.enrol:
            await client.enrol(*options.enrol)
        fps = None if options.no_video else options.fps
        async for message, received in play(client, recording, fps):
            for output in outputs:
                output(message, received)
            if isinstance(message, Cue) and not options.fast:
                await client.send(Shown(cue=message.id))


def _check_output(flag: str, path: Path, suffix: str, source: Path) -> None:
    """Before the replay, and not after an hour of it."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise UsageError(f"{flag} needs a file name that ends in {suffix}.")
    if path.exists() and path.samefile(source):
        raise UsageError(f"{flag} would overwrite the recording. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
