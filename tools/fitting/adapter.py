"""Trains the referent adapter from nothing, much of it on what the live chain heard and saw.

    python -m tools.fitting.adapter OUT

It resumes if it is stopped. The scripts of one fold and one meeting are held out, for the pooling.
"""

import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import score
from tools.fitting.playing import told
from tools.fitting.wording import NOT_HERE
from tools.scenes import DATA, WORK
from tools.scenes.camera import watched
from tools.scenes.catalogue import entries, is_lively
from tools.scenes.conversations import seeded
from tools.scenes.faces import TRAINING_FACES
from tools.scenes.record import sound_of
from tools.scenes.takes import Take, in_order, recorded

from sidecue_models import trace
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.pictures import png
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.datasets.werewolf import read_games
from sidecue_models.events import Turn
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.listener import UNDER_WAY_SECONDS
from sidecue_models.hearing.names import WearerNames
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.facing import looks
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.people.players import MOST_PLAYERS, WEARER, number
from sidecue_models.referent.frames import marks_of, prompted_frames
from sidecue_models.referent.model import Fitted, Referent
from sidecue_models.referent.prompt import Line
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer
from sidecue_models.settings import ModelSettings
from sidecue_models.training.combine import fit_one
from sidecue_models.training.recipe import Recipe
from sidecue_models.training.run import train

RECIPE = Recipe(
    passes=1, packs_per_step=1, learning_rate=1e-3, speakers_share=0.2, words_share=0.02
)
ANNOTATED = "ES2008a ES2008b ES2009c IS1001a IS1001b IS1001c IS1006d TS3005a".split()
HELD_OUT_MEETING = "IS1006b"
SCRIPTS = 52  # the classifiers get no more, or everyday talk would swamp the meetings
FILMED_SCRIPTS, FURTHER_FILMED = 10, 28  # the others have measured head directions, and no frames
GAMES_SHARE = 0.3


def is_held_out(take: Take) -> bool:
    if take.is_meeting:
        return take.source == HELD_OUT_MEETING
    return take.is_in_held_out_fold


def heard(take: Take, percepts: Iterable[trace.Percept]) -> Dialogue:
    """Each turn as the referent model is given it live, with the label of the true turn behind."""
    names, lookback, events, samples = WearerNames(take.names), SightingBuffer(), [], []
    interpreter = Interpreter(Identifier(SpeakerModel.load()), names, None, None)
    for percept in percepts:
        if isinstance(percept, Sighting):
            lookback.add(percept)
        for event in interpreter.take(percept):
            events.append(event)
            if isinstance(event, Turn) and event.text:
                players = interpreter.identifier.directory.by_track
                faced = looks(lookback, players, event.start, event.end)
                line = Line(event.speaker, names.mark(event.text), event.start, event.end, faced)
                samples.append(Sample(line, pictures=_pictures(line, lookback, players)))
    turns = [m for m in score.after_merges(told(events)) if m["type"] == "turn"]
    seated = {seat: number(who) for who, seat in score.count_speakers(take.turns, turns)[0].items()}
    players = {WEARER, *(n for s in samples for n in (s.line.speaker, *s.line.looks) if n)}
    labelled = (_labelled(sample, take, seated, players) for sample in samples)
    return Dialogue(take.path.stem, tuple(sorted(players)), tuple(labelled), True, is_heard=True)


def _pictures(line: Line, lookback: SightingBuffer, players: dict[int, int]) -> tuple[bytes, ...]:
    sighting = lookback.at(now := line.start + UNDER_WAY_SECONDS)
    if not sighting or sighting.picture is trace.NO_PICTURE:
        return ()
    if line.speaker == WEARER or line.end < now:
        return ()
    marked = partial(marks_of, players=players)
    frames = prompted_frames(lookback, line.start, now, line.speaker, marked, RECIPE.style)
    return tuple(map(png, frames))


def _labelled(sample: Sample, take: Take, seated: dict[str, int], players: set[int]) -> Sample:
    truth = score.turn_behind(vars(sample.line), take.turns)
    if not truth:
        return sample
    is_question = (truth["act"] or "").startswith("el.")
    is_to_nobody = bool(truth["to"]) and truth["to"][0] in NOT_HERE
    sample = replace(sample, traits=(("waits", is_question), ("nobody", is_to_nobody)))
    if not truth["to"]:
        return sample
    to = {seated[seat] for seat in truth["to"] if seat in seated}
    if len(truth["to"]) > 1:
        to = players if len(players) > 1 else set()
    return replace(sample, to=frozenset(to) or None, is_question=is_question)


def filmed(take: Take) -> Iterator[trace.Percept]:
    """With the sightings and the pictures of the live seeing stage."""

    def watch(path: Path) -> None:
        entry = next(entry for entry in entries("everyday") if entry.title == take.path.stem)
        scene, lively = entry.scene(), is_lively(entry.title)
        with closing(Detectors(ModelSettings())) as detectors:
            seen = watched(scene, sound_of(entry, scene), TRAINING_FACES, lively, detectors, fps=4)
            path.write_bytes(pickle.dumps(list(seen)))

    seen = pickle.loads(build_once(WORK / "films" / take.path.stem, watch).read_bytes())
    return in_order(seen, take.percepts())


def scripts() -> list[Path]:
    """As they were written, and in the catalogue's order."""
    found = {path.stem: path for path in recorded("everyday")}
    return [found[entry.title] for entry in entries("everyday") if entry.title in found]


def live_dialogues() -> Iterator[tuple[Take, Dialogue]]:
    """Each script once, and each stretch of a meeting from two of its seats."""
    for i, path in enumerate(scripts()[:SCRIPTS]):
        if i < FILMED_SCRIPTS:
            yield (take := Take(path, fps=0)), heard(take, filmed(take))
        else:
            is_blind, lively = seeded(path.stem, "adapter").random(2) < (0.25, 0.4)
            take = Take(path, fps=0 if is_blind else 5, is_enrolled=is_blind, is_lively=lively)
            yield take, heard(take, take.percepts())
    for path in recorded("meetings"):
        if not path.stem.endswith(("+1", "+3")):
            yield (take := Take(path, fps=5)), heard(take, take.percepts())


def further_dialogues() -> Iterator[tuple[Take, Dialogue]]:
    """With those, each script comes twice: once with a camera, and once mostly without."""
    first, to_film = scripts()[:SCRIPTS], scripts()[SCRIPTS:][:FURTHER_FILMED]
    for path in recorded("everyday", "varied", "unspoken"):
        if (take := Take(path, fps=0)).is_other_seat or is_held_out(take):
            continue
        is_blind, lively, enrolled = seeded(path.stem, "further").random(3) < (0.7, 0.5, 0.25)
        takes = [Take(path, 2, 0 if is_blind else 5, is_blind, is_lively=True, reworded=0)]
        if path in to_film:
            yield take, heard(take, filmed(take))
        elif path not in first:
            takes.insert(0, Take(path, 1, 5, enrolled, lively))
        yield from ((take, heard(take, take.percepts())) for take in takes)


def _trainable(taken: Iterable[tuple[Take, Dialogue]]) -> list[Dialogue]:
    return [d for take, d in taken if not is_held_out(take) and max(d.players) < MOST_PLAYERS]


def main(out: str) -> None:
    kept = [read_meeting(DATA / "ami", name) for name in ANNOTATED]
    held_out = [read_meeting(DATA / "ami", HELD_OUT_MEETING)]
    games = read_games(DATA / "werewolf/train.jsonl", weak_labels=True)
    for game in games:
        if game.name.startswith("0"):
            held_out.append(game)
        elif seeded(game.name).random() < GAMES_SHARE:
            kept.append(game)
    kept += _trainable(live_dialogues())
    further = _trainable(further_dialogues())
    train(ModelSettings(), kept, held_out, Path(out), RECIPE, further)
    # The VLM has time for only some of the games, but the pronouns' classifier needs them all.
    pronouns = fit_one("pcr", [game for game in games if game not in held_out], Recipe())
    fitted = Fitted.read(Path(out))
    classifiers = fitted.classifiers | {"pcr": pronouns}
    Referent(None, fitted.style, classifiers, fitted.pools, fitted.traits).save(Path(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
