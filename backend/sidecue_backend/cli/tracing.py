"""Writing a replay's trace, and playing one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from sidecue_backend.cli.commands.serve import own_server
from sidecue_backend.errors import UsageError
from sidecue_backend.session.core import Session
from sidecue_bridge.protocol import Hello, ServerMessage
from sidecue_models import trace
from sidecue_models.settings import ModelSettings
from sidecue_models.stages import Stages


@contextmanager
def tracing_server(
    settings: ModelSettings, path: Path, names: list[str]
) -> Iterator[tuple[str, str]]:
    """A server for one replay, whose trace goes to `path`."""
    with (
        closing(Stages.load(settings)) as stages,
        trace.writing(path, trace.Header(names=names, voices=settings.voices)) as recorder,
        own_server(replace(stages, recorder=recorder)) as server,
    ):
        yield server


def check_voices(header: trace.Header, settings: ModelSettings) -> None:
    if header.voices != settings.voices:
        model = header.voices or "the default voice model"
        raise UsageError(f"This trace was made with {model}. Set SIDECUE_VOICES to match.")


def played(
    stages: Stages, hello: Hello, records: Iterator[trace.Record]
) -> Iterator[ServerMessage]:
    """The messages that a session at batch pace gives for these records, but for its status."""
    session = Session(stages, hello)
    for record in trace.with_answers_first(records):
        yield from filter(session.is_due, session.tell(session.replay(record), None))
