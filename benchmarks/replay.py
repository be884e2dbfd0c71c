"""How long `sidecue replay` takes over a long trace.

    python -m benchmarks.replay [--minutes 60]

Recorded everyday scenes are joined end to end, with faces at ten frames a second. The first run
plays them through the referent model, whose answers a trace holds, and keeps the trace.
"""

import argparse
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from tools.scenes import WORK
from tools.scenes.takes import Take, recorded

from sidecue_models import trace
from sidecue_models.conversation import Conversation
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.speech import Activity, Speech
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.settings import ModelSettings
from sidecue_models.stages import Stages


def later(percept: Speech | Activity | Sighting, by: float) -> trace.Percept:
    if isinstance(percept, Sighting):
        return replace(percept, time=percept.time + by)
    if isinstance(percept, Activity):
        return Activity(percept.heard_at + by, percept.spoken_until + by)
    stretch, *clauses = (
        replace(span, start=span.start + by, end=span.end + by)
        for span in (percept.stretch, *percept.clauses)
    )
    return replace(percept, stretch=stretch, clauses=tuple(clauses), heard_at=percept.heard_at + by)


def joined(seconds: float) -> Iterator[trace.Percept]:
    start = 0.0
    for take in cycle(Take(path) for path in recorded("everyday") if "+" not in path.stem):
        for percept in (later(each, start) for each in take.percepts()):
            if isinstance(percept, Activity) and percept.heard_at > seconds:
                return
            yield percept
        start += take.truth["seconds"] + 1


def kept(minutes: float) -> Path:
    def build(path: Path) -> None:
        with (
            closing(Stages.load(ModelSettings())) as stages,
            trace.writing(path, trace.Header()) as recorder,
        ):
            conversation = Conversation(replace(stages, recorder=recorder), [])
            conversation.forecasts = False
            for _ in conversation.follow(joined(60 * minutes)):
                pass

    return build_once(WORK / "traces/joined" / f"{minutes:g}{trace.SUFFIX}", build)


def replayed(path: Path) -> tuple[float, int]:
    """The command's seconds of processor time, and the turns that it told."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, command = spent(), [sys.executable, "-m", "sidecue_backend", "replay", "--json", path]
    told = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return spent() - before, told.count('"type": "turn"')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    with trace.writing(empty := kept(minutes).with_stem("empty"), trace.Header()):
        pass
    (start, _), (whole, turns) = replayed(empty), replayed(kept(minutes))
    print(f"{minutes:g} minutes, {turns} turns, {kept(minutes).stat().st_size / 1e6:.1f} MB")
    print(f"{whole:.1f} s of processor time, of which {start:.1f} s is the start")
    print(f"An hour at that rate: {start + (whole - start) * 60 / minutes:.0f} s")


if __name__ == "__main__":
    main()
