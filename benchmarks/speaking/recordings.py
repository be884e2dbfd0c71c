"""The real recordings, their truth, and the turns that a speaker model makes of a trace."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tools.scenes import DATA, WORK, room

from sidecue_models import trace
from sidecue_models.evaluation.scenes import after_merges
from sidecue_models.events import Merged, Turn
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.listener import Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.segmentation import Segmenter
from sidecue_models.hearing.voices import VoiceEncoder
from sidecue_models.hearing.words import Recogniser
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.settings import ModelSettings


def ami_clips() -> dict[str, list[dict]]:
    excerpt = json.loads((DATA / "audio/ES2004a-excerpt.json").read_bytes())
    clips = {"ES2004a-excerpt.wav": excerpt["turns"]}
    for row in map(str.split, (DATA / "audio/trn.rttm").read_text().splitlines()):
        if (DATA / "audio" / (name := f"{row[1]}.flac")).exists():
            turn = {"start": float(row[3]), "end": float(row[3]) + float(row[4]), "speaker": row[7]}
            clips.setdefault(name, []).append(turn)
    return clips


def sound(name: str) -> Samples:
    return room.recorded(f"audio/{name}")


@cache
def _hearing() -> tuple[Segmenter, VoiceEncoder, Recogniser]:
    return Segmenter(ModelSettings()), VoiceEncoder(ModelSettings()), Recogniser(ModelSettings())


def heard(name: str, skipped: int = 0) -> Path:
    """The recording's trace, without its first samples. Only the first run hears anything."""

    def record(path: Path) -> None:
        listener, samples = Listener(*_hearing()), sound(name)[skipped:]
        with trace.writing(path, trace.Header()) as write:
            for percept in (*listener.listen(skipped / RATE, samples), *listener.finish()):
                write(percept)

    return build_once(WORK / "traces/real" / f"{name}-{skipped}.trace", record)


def turns_of(records: Iterable[trace.Record], model: SpeakerModel) -> list[dict]:
    """Each under the label that its speaker has at the end."""
    interpreter, told = Interpreter(Identifier(model), WearerNames([]), None, None), []
    for event in (event for record in records for event in interpreter.take(record)):
        if isinstance(event, Turn):
            told.append(vars(event) | {"type": "turn"})
        elif isinstance(event, Merged):
            told.append({"type": "merge", "from": event.source, "into": event.into})
    return after_merges(told)
