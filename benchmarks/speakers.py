"""Who is speaking, on voices that nothing was fitted on, from sound alone.

    python -m benchmarks.speakers

It scores the real AMI clips, the real game, and the recorded `voices-test` scenes. Each recording's
trace is kept, so only the first run hears anything.
"""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from tools.scenes import DATA, WORK, room
from tools.scenes.takes import Take, recorded

from sidecue_models import trace
from sidecue_models.evaluation.scenes import after_merges
from sidecue_models.events import Merged, Turn
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.listener import Listener
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.segmentation import Segmenter
from sidecue_models.hearing.voices import VoiceEncoder
from sidecue_models.hearing.words import Recogniser
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.settings import ModelSettings

WEARER = 0


@cache
def hearing() -> tuple[Segmenter, VoiceEncoder, Recogniser]:
    return Segmenter(ModelSettings()), VoiceEncoder(ModelSettings()), Recogniser(ModelSettings())


def heard(name: str) -> list[trace.Record]:
    def record(path: Path) -> None:
        listener = Listener(*hearing())
        with trace.writing(path, trace.Header()) as write:
            for percept in (
                *listener.listen(0, room.recorded(f"audio/{name}")),
                *listener.finish(),
            ):
                write(percept)

    return list(trace.read_records(build_once(WORK / "traces/real" / f"{name}.trace", record)))


def turns_of(records: Iterable[trace.Record], model: SpeakerModel) -> list[dict]:
    interpreter, told = Interpreter(Identifier(model), WearerNames([]), None, None), []
    for event in (event for record in records for event in interpreter.take(record)):
        if isinstance(event, Turn):
            told.append(vars(event) | {"type": "turn"})
        elif isinstance(event, Merged):
            told.append({"type": "merge", "from": event.source, "into": event.into})
    return after_merges(told)


def ami_clips() -> dict[str, list[dict]]:
    excerpt = json.loads((DATA / "audio/ES2004a-excerpt.json").read_bytes())
    clips = {"ES2004a-excerpt.wav": excerpt["turns"]}
    for row in map(str.split, (DATA / "audio/trn.rttm").read_text().splitlines()):
        if (DATA / "audio" / (name := f"{row[1]}.flac")).exists():
            turn = {"start": float(row[3]), "end": float(row[3]) + float(row[4]), "speaker": row[7]}
            clips.setdefault(name, []).append(turn)
    return clips


def annotation(turns: list[dict]) -> Annotation:
    made = Annotation()
    for track, turn in enumerate(turns):
        made[Segment(turn["start"], turn["end"]), track] = str(turn["speaker"])
    return made.support()


def diarization(scenes: dict[str, tuple[list[dict], list[dict]]], each: bool = False) -> None:
    """With no collar, and with overlaps scored. "Someone" counts as one more speaker."""
    metric, extra = DiarizationErrorRate(), Counter()
    for name, (truth, told) in scenes.items():
        true, found = annotation(truth), annotation(told)
        whole = Timeline([(true.get_timeline() | found.get_timeline()).extent()])
        error, labels = metric(true, found, uem=whole), len({t["speaker"] for t in told} - {None})
        extra[max(0, labels - len(true.labels()))] += 1
        if each:
            print(f"  {name:<22}{error:.3f}, {labels} labels for {len(true.labels())} people")
    parts = (f"{metric[part] / metric['total']:.3f} {part}" for part in PARTS)
    print(f"  Diarization error {abs(metric):.3f}: {', '.join(parts)}")
    print(f"  Recordings by their number of labels too many: {dict(sorted(extra.items()))}")


PARTS = ("missed detection", "false alarm", "confusion")


def wearer_shares(takes: list[Take], model: SpeakerModel) -> None:
    """Of the time after enrolment in which one person alone was speaking, and was heard."""
    seconds = Counter()
    for take in takes:
        percepts = list(take.percepts())
        if not isinstance(enrolled := percepts[0], trace.Enrolled):
            continue
        true, found = annotation(take.turns), annotation(turns_of(percepts, model))
        alone = true.extrude(true.get_overlap()).crop(Segment(enrolled.end, 1e9))
        for speaker in alone.labels():
            spoken = alone.label_timeline(speaker)
            for kind, told in (("heard", found), ("theirs", found.subset([str(WEARER)]))):
                seconds[speaker == "wearer", kind] += told.get_timeline().crop(spoken).duration()
    for whose, is_own in (("The wearer's", True), ("Others'", False)):
        share, total = (
            seconds[is_own, "theirs"] / seconds[is_own, "heard"],
            seconds[is_own, "heard"],
        )
        print(f"  {whose} speech labelled as the wearer's: {share:.3f} of {total:.0f} s")


def main() -> None:
    model = SpeakerModel.load()
    print("Real meetings")
    scenes = {name: (truth, turns_of(heard(name), model)) for name, truth in ami_clips().items()}
    diarization(scenes, each=True)
    print("Held-out readers in simulated rooms, with a restaurant 10 dB under them")
    takes = [Take(path, fps=0) for path in recorded("voices-test")]
    diarization({take.path.stem: (take.turns, turns_of(take.percepts(), model)) for take in takes})
    wearer_shares([Take(take.path, fps=0, is_enrolled=True) for take in takes], model)


if __name__ == "__main__":
    main()
