"""Plays a set of scenes through the live hearing stage, and keeps each one's trace and truth.

    python -m tools.scenes.record SET

What is already there is left, so it can be stopped and started, and run on several cores.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from tools.scenes import WORK
from tools.scenes.camera import watched
from tools.scenes.catalogue import Entry, entries, is_lively
from tools.scenes.conversations import Scene, seeded
from tools.scenes.dubbing import Dubbing
from tools.scenes.takes import in_order

from sidecue_models import trace
from sidecue_models.hearing.acoustics import loudness
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.listener import Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.segmentation import Segmenter
from sidecue_models.hearing.speech import Speech, alone
from sidecue_models.hearing.voices import VoiceEncoder
from sidecue_models.hearing.words import Recogniser, Word
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.settings import ModelSettings


class Sentences:
    """Takes the recogniser's place where only the voices matter. It ends a sentence every 2.4 s."""

    def words(self, samples: Samples, timed: bool, names: object = None) -> list[Word]:
        starts = np.arange(0, len(samples) / RATE, 0.4)
        ends = [i == len(starts) - 1 or (timed and i % 6 == 5) for i in range(len(starts))]
        return [
            Word(f"w{at}" + "." * end, at, at + 0.4) for at, end in zip(starts, ends, strict=True)
        ]


def sound_of(entry: Entry, scene: Scene, take: int = 0) -> Samples:
    rng = seeded(entry.title, "room", take)
    return entry.room(list(scene.tracks), rng).mix(scene.tracks, rng)


def retaken(heard: Iterable[trace.Record], sound: Samples, voices: VoiceEncoder) -> Iterator:
    """The same stretches and words, with each voice measured again in another mix of the sound."""
    for record in heard:
        if isinstance(record, Speech):
            if not (record.clauses or record.so_far):
                continue
            stretch = record.stretch
            samples = sound[max(0, round(stretch.start * RATE)) : round(stretch.end * RATE)]
            voice = voices.voice(alone(samples, stretch))
            record = replace(record, voice=voice, loudness=loudness(samples))
        yield record


def save(stem: Path, scene: Scene, records: Iterable[trace.Record], is_dubbed: bool) -> None:
    header = trace.Header(names=scene.names)
    with trace.writing(stem.with_suffix(trace.SUFFIX), header) as write:
        for record in records:
            write(record)
    stem.with_suffix(".json").write_text(json.dumps(truth_of(scene) | {"is_dubbed": is_dubbed}))


def truth_of(scene: Scene) -> dict:
    """As the scorer reads it, with what is needed to draw the faces."""
    own = next((turn for turn in scene.turns if turn.speaker == "wearer"), None)
    return {
        "name": scene.name,
        "enrol": own and [own.start, own.end],
        "seconds": scene.seconds,
        "turns": [vars(turn) for turn in scene.turns],
        "seats": scene.seats,
        "gaze": scene.gaze,
        "loudness": {
            seat: loudness(scene.tracks[seat]).astype(float).round(3).tolist()
            for seat in scene.seats
        },
    }


def main(name: str) -> None:
    settings, folder = ModelSettings(), WORK / "traces" / name
    folder.mkdir(parents=True, exist_ok=True)
    segmenter, voices, whisper = Segmenter(settings), VoiceEncoder(settings), Recogniser(settings)

    def record(entry: Entry) -> None:
        scene = entry.scene()
        if entry.is_dubbed:
            save(folder / entry.title, scene, Dubbing(scene).heard(), is_dubbed=True)
            return
        names = WearerNames(scene.names if entry.is_read else [])
        listener = Listener(segmenter, voices, whisper if entry.is_read else Sentences(), names)
        sound = sound_of(entry, scene)
        heard = [*listener.listen(0, sound), *listener.finish()]
        if entry.faces:
            with closing(Detectors(settings)) as detectors:
                seen = watched(scene, sound, entry.faces, is_lively(entry.title), detectors)
                heard = list(in_order(seen, heard))
        save(folder / entry.title, scene, heard, is_dubbed=False)

    def record_other_seats(entry: Entry) -> None:
        scene, heard = entry.scene(), [*trace.read_records(folder / f"{entry.title}{trace.SUFFIX}")]
        for take, seat in reversed([*enumerate(scene.seats, start=1)]):
            other = scene.seen_by(seat, seeded(entry.title, seat))
            if entry.is_dubbed:
                again = Dubbing(other).heard()
            else:
                again = retaken(heard, sound_of(entry, other, take), voices)
            save(folder / f"{entry.title}+{take}", other, again, entry.is_dubbed)

    for entry in entries(name):
        with suppress(Timeout), FileLock(folder / f"{entry.title}.lock", timeout=0):
            if not (folder / f"{entry.title}.json").exists():
                record(entry)
            if entry.has_other_seats and not (folder / f"{entry.title}+1.json").exists():
                record_other_seats(entry)
            print(entry.title, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
