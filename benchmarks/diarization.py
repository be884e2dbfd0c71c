"""The diarization error of a replay, with no collar and with overlaps scored.

    uv run sidecue replay MEETING.wav --json > events.jsonl
    uv run benchmarks/diarization.py MEETING.json events.jsonl

MEETING.json has `turns`, each with a `start`, an `end` and a `speaker`.
"""

import json
import sys
from pathlib import Path

from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from sidecue_models.evaluation.scenes import after_merges

PARTS = ("missed detection", "false alarm", "confusion")


def annotation(turns: list[dict]) -> Annotation:
    made = Annotation()
    for track, turn in enumerate(turns):
        made[Segment(turn["start"], turn["end"]), track] = str(turn["speaker"])
    return made.support()


def errors(truth: list[dict], told: list[dict]) -> dict[str, float]:
    """The seconds of each part, and their `total`. "Someone" counts as one more speaker."""
    true, heard = annotation(truth), annotation(told)
    whole = (true.get_timeline() | heard.get_timeline()).extent()
    return DiarizationErrorRate()(true, heard, uem=Timeline([whole]), detailed=True)


def main(truth: str, events: str) -> None:
    told = after_merges(map(json.loads, Path(events).read_text(encoding="utf-8").splitlines()))
    turns = [message for message in told if message["type"] == "turn"]
    parts = errors(json.loads(Path(truth).read_bytes())["turns"], turns)
    for name in PARTS:
        print(f"{name:<24}{parts[name] / parts['total']:.3f}")
    print(f"{'diarization error':<24}{parts['diarization error rate']:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
