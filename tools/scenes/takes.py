"""Recorded scenes, each taken several ways: with other faces and looks, or with no camera."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property, partial
from heapq import merge
from pathlib import Path

from reenact import Turn
from tools.scenes import WORK, rewording
from tools.scenes.conversations import seeded
from tools.scenes.faces import sightings
from tools.scenes.folds import HELD_OUT_FOLD, fold_of
from tools.scenes.gaze import Manner, gaze_of

from sidecue_models import trace
from sidecue_models.hearing.speech import Activity, Speech
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.seeing.sighting import Sighting

STILL_LATE_SECONDS = 1.0  # a guess at the time that one takes over Bluetooth


@dataclass(frozen=True)
class Take:
    path: Path
    number: int = 0  # it picks the faces, and where people look
    fps: float = 10
    is_enrolled: bool = False
    is_lively: bool = False
    is_silent: bool = False  # the wearer's speech is left out
    is_filmed: bool = False  # the sightings are the trace's own, from real pixels
    # Piper's voices in a bad room are harder to make out than most people at a table. So here, a
    # clause that is one whole turn has the true words, and this share of those are other words.
    reworded: float | None = None
    is_pair: bool = False  # only the wearer and one companion are there
    kept: float = 1  # the share of the turns that are heard at all; those are given names
    is_saved: bool = False  # the wearer enrolled on another day, so they need not have spoken yet
    has_exact_heads: bool = False  # they point straight at whoever is looked at
    has_name: bool = True  # the wearer has set it, if the scene gives them one

    @property
    def source(self) -> str:
        """The script or the meeting. All the takes of one stay on one side of any split."""
        title = self.path.stem
        return title.split("-" if self.is_meeting else "+")[0]

    @property
    def is_meeting(self) -> bool:
        return bool(self.truth["gaze"])

    @property
    def is_other_seat(self) -> bool:
        """The scene was mixed again with somebody else as the wearer."""
        return "+" in self.path.stem

    @property
    def set_name(self) -> str:
        return self.path.parent.name

    @property
    def is_dubbed(self) -> bool:
        return self.truth.get("is_dubbed", False)

    @property
    def is_in_held_out_fold(self) -> bool:
        return fold_of(self.source) == HELD_OUT_FOLD and not self.is_dubbed

    @property
    def is_as_recorded(self) -> bool:
        """A script was spoken, with its own wearer and words. A meeting's wearer may be anyone."""
        is_changed = self.reworded or self.is_pair or self.is_other_seat or self.is_silent
        return self.is_meeting or not (is_changed or self.is_dubbed)

    @cached_property
    def truth(self) -> dict:
        return rewording.as_pair(_truth(self.path)) if self.is_pair else _truth(self.path)

    @cached_property
    def turns(self) -> list[dict]:
        rng, found = seeded(self.path.stem, self.number, "words"), []
        heard = [c for r in _records(self.path) if isinstance(r, Speech) for c in r.clauses]
        fold, kinds = fold_of(self.source), rewording.NAMING if self.kept < 1 else rewording.ANY
        for turn in self.truth["turns"]:
            is_own = turn["speaker"] == "wearer"
            if self.reworded and not is_own and rng.random() < self.reworded:
                is_whole = any(rewording.is_whole(turn, c.start, c.end) for c in heard)
                turn = rewording.reworded(turn, self.truth, kinds, fold, rng) if is_whole else turn
            if not (self.is_silent and is_own) and rng.random() < self.kept:
                found.append(turn)
        return found

    @property
    def names(self) -> list[str]:
        return [name] if self.has_name and (name := self.truth["name"]) else []

    def identifier(self, model: SpeakerModel) -> Identifier:
        """A saved voice is that of the wearer's best line. Unlike a real one, it has this room."""
        identifier, turns = Identifier(model), _truth(self.path)["turns"]
        own = [
            speech
            for speech in _records(self.path)
            if self.is_saved and isinstance(speech, Speech) and speech.clauses and speech.voice
            if speaker_of([(speech.stretch.start, speech.stretch.end)], turns) == "wearer"
        ]
        if own:
            best = max(own, key=lambda s: min(s.voice.seconds, 3) - 3 * s.stretch.overlapped)
            identifier.know_wearer(model.space.place(best.voice))
        return identifier

    def percepts(self) -> Iterator[trace.Percept]:
        truth, rng = self.truth, seeded(self.path.stem, self.number)
        own = [turn for turn in self.turns if turn["speaker"] == "wearer"]
        if self.is_enrolled and own:  # with their first long sentence that nobody talks over
            said = max(own, key=self._worth_for_enrolling)
            yield trace.Enrolled(said["start"], said["end"])
        seen: list[Sighting] = []
        if self.is_filmed:
            seen = [record for record in _records(self.path) if isinstance(record, Sighting)]
        elif self.fps:
            manner = Manner.lively(rng) if self.is_lively else Manner()
            turns = [Turn(*(turn[field.name] for field in fields(Turn))) for turn in self.turns]
            gaze = truth["gaze"] or gaze_of(turns, truth["seats"], manner, rng)
            seen = sightings(truth, gaze, self.fps, self.is_lively, rng, self.has_exact_heads)
        heard = (record for record in _records(self.path) if not isinstance(record, Sighting))
        if self.reworded is not None:
            worded = partial(rewording.with_words_of, self.turns)
            heard = (worded(each) if isinstance(each, Speech) else each for each in heard)
        is_thinned = self.is_silent or self.is_pair or self.kept < 1
        late = STILL_LATE_SECONDS if 0 < self.fps < 1 else 0
        yield from in_order(seen, self._of_kept_turns(heard) if is_thinned else heard, late)

    def _worth_for_enrolling(self, turn: dict) -> float:
        others = (other for other in self.turns if other["speaker"] != "wearer")
        is_alone = not any(o["start"] < turn["end"] and turn["start"] < o["end"] for o in others)
        return min(turn["end"] - turn["start"], 2) + is_alone

    def _of_kept_turns(self, heard: Iterable[Speech | Activity]) -> Iterator[trace.Percept]:
        for record in heard:
            if isinstance(record, Speech):
                span = record.stretch.start, record.stretch.end
                if speaker_of([span], _truth(self.path)["turns"]) != speaker_of([span], self.turns):
                    continue
            elif speaker_of([(record.spoken_until - 0.3, record.spoken_until)], self.turns) is None:
                ends = [turn["end"] for turn in self.turns if turn["end"] < record.spoken_until]
                record = Activity(record.heard_at, max(ends, default=0))
            yield record


def in_order(
    seen: Iterable[Sighting], heard: Iterable[Speech | Activity], late: float = 0
) -> Iterator:
    """The frames arrive so many seconds `late`."""
    return merge(
        seen, heard, key=lambda p: p.time + late if isinstance(p, Sighting) else p.heard_at
    )


def speaker_of(spans: list | tuple, turns: list[dict]) -> str | None:
    """Who truly spoke the most in these spans."""
    seconds: dict[str, float] = {}
    for start, end in spans:
        for turn in turns:
            if (shared := min(end, turn["end"]) - max(start, turn["start"])) > 0:
                seconds[turn["speaker"]] = seconds.get(turn["speaker"], 0) + shared
    return max(seconds, key=seconds.__getitem__, default=None)


def recorded(*sets: str) -> list[Path]:
    folders = (WORK / "traces" / name for name in sets)
    return sorted(p.with_suffix(trace.SUFFIX) for folder in folders for p in folder.glob("*.json"))


@cache
def _truth(path: Path) -> dict:
    return json.loads(path.with_suffix(".json").read_bytes())


@cache
def _records(path: Path) -> list[trace.Record]:
    return list(trace.read_records(path))
