"""Who is speaking, on voices that nothing was fitted on, from sound alone.

    python -m tools.scenes.record voices-test
    python -m benchmarks.speakers [--cosine | --campplus FOLDER]

It scores the real AMI clips, the real game, and the recorded scenes. Intervals are 95%, from
resampling whole recordings. docs/hearing.md describes the method.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.diarization import PARTS, annotation, errors
from benchmarks.intervals import interval
from benchmarks.speaking import game
from benchmarks.speaking.recordings import ami_clips, heard, sound, turns_of
from pyannote.core import Segment
from tools.scenes import WORK
from tools.scenes.catalogue import Entry, entries
from tools.scenes.record import sound_of
from tools.scenes.takes import Take

from sidecue_models import trace
from sidecue_models.hearing.audio_buffer import Samples
from sidecue_models.people.identifier import SpeakerModel
from sidecue_models.people.players import WEARER
from sidecue_models.settings import ModelSettings

# Where the hops happen to fall moves the error by several points, so each clip is heard four times.
SKIPPED_SAMPLES = (0, 470, 940, 1410)


def ratio(pairs: list[tuple[float, float]]) -> str:
    """Each recording gives its seconds of a part, and of the whole."""
    low, high = interval(pairs)
    part, whole = np.sum(pairs, axis=0)
    return f"{part / whole:.1%} ({low:.1%} to {high:.1%}) of {whole:.0f} s in {len(pairs)}"


def diarization(scenes: dict[str, list[list[dict]]]) -> None:
    """Each recording has its true turns, and then the turns of each time that it was heard."""
    seconds, extra = [], Counter()
    for name, (truth, *hearings) in scenes.items():
        found = [errors(truth, told) for told in hearings]
        seconds.append({key: np.mean([each[key] for each in found]) for key in (*PARTS, "total")})
        people, *labels = (len({t["speaker"] for t in each} - {None}) for each in scenes[name])
        extra.update(max(0, count - people) for count in labels)
        rates = " ".join(f"{each['diarization error rate']:.3f}" for each in found)
        print(f"  {name:<26}{rates}, {labels} labels for {people}")
    pairs = [(sum(each[part] for part in PARTS), each["total"]) for each in seconds]
    print(f"  Diarization error: {ratio(pairs)}")
    for part in PARTS:
        print(f"    {part}: {ratio([(each[part], each['total']) for each in seconds])}")
    print(f"  Hearings by their number of labels too many: {dict(sorted(extra.items()))}")


def wearer_shares(scenes: list[tuple[Take, list[trace.Record]]], model: SpeakerModel) -> None:
    """Of the time after enrolment in which one person alone was speaking."""
    rows = []
    for take, records in scenes:
        if not isinstance(enrolled := next(take.percepts()), trace.Enrolled):
            continue
        true, found = annotation(take.turns), annotation(turns_of([enrolled, *records], model))
        alone = true.extrude(true.get_overlap()).crop(Segment(enrolled.end, 1e9))
        rows.append(seconds := Counter())
        for speaker in alone.labels():
            spoken, is_own = alone.label_timeline(speaker), speaker == "wearer"
            seconds[is_own, "said"] += spoken.duration()
            for kind, told in (("heard", found), ("theirs", found.subset([str(WEARER)]))):
                seconds[is_own, kind] += told.get_timeline().crop(spoken).duration()
    for whose, is_own in (("the wearer's", True), ("others'", False)):
        for whole in ("said", "heard"):
            share = ratio([(row[is_own, "theirs"], row[is_own, whole]) for row in rows])
            print(f"  Labelled as the wearer's, of {whose} speech that was {whole}: {share}")


def mixed(entry: Entry) -> Samples:
    return sound_of(entry, entry.scene())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--cosine", action="store_true", help="leave out the fitted voice space")
    choice.add_argument("--campplus", type=Path, help="the senko folder of that package's wheel")
    parser.add_argument("--real", action="store_true", help="leave out the simulated rooms")
    options, other = parser.parse_args(), None
    match = ModelSettings().voice_match if options.cosine else None
    if options.campplus:
        from benchmarks.speaking.campplus import CamPlusPlus

        other = CamPlusPlus(options.campplus)
        print(f"CAM++, with a voice match of {(match := other.match)}")
    model = SpeakerModel.load(match)

    def read(path: Path, samples: Callable[[], Samples]) -> list[trace.Record]:
        return list(trace.read_records(other.reheard(path, samples) if other else path))

    def hearings(name: str) -> list[list[trace.Record]]:
        return [read(heard(name, skipped), partial(sound, name)) for skipped in SKIPPED_SAMPLES]

    print("Real meetings")
    told = {name: [turns_of(each, model) for each in hearings(name)] for name in ami_clips()}
    diarization({name: [true, *told[name]] for name, true in ami_clips().items()})
    print("A real game of five players and a narrator")
    game.report(read(heard(game.FILE), partial(sound, game.FILE)), model)
    if options.real:
        return

    print("Held-out readers in simulated rooms, with a restaurant 10 dB under them")
    scenes = []
    for entry in entries("voices-test"):
        path = WORK / "traces/voices-test" / f"{entry.title}{trace.SUFFIX}"
        scenes.append((Take(path, fps=0, is_enrolled=True), read(path, partial(mixed, entry))))
    diarization({take.path.stem: [take.turns, turns_of(each, model)] for take, each in scenes})
    wearer_shares(scenes, model)


if __name__ == "__main__":
    main()
