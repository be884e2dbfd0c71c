"""Recordings with a label file. Frames go through the seeing stage; words are the labels'."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, FiniteFloat, model_validator

from sidecue_models.datasets.files import read_json, read_table
from sidecue_models.datasets.pictures import png
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.datasets.watching import Found, Watcher
from sidecue_models.errors import DataError
from sidecue_models.hearing.listener import UNDER_WAY_SECONDS
from sidecue_models.hearing.names import WearerNames
from sidecue_models.people.facing import looks
from sidecue_models.people.players import WEARER
from sidecue_models.referent.frames import Mark, marks_of, prompted_frames
from sidecue_models.referent.mentions import YOU
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.style import Style
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer

VIDEOS = (".mp4", ".mov", ".webm", ".mkv")
SOUNDS = (".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".aac")
SEATS = ("wearer", "left", "middle", "right", "1", "2", "3", "4", "5")  # numbers go from the left
EVERYONE = "group"


def _seat(given: object) -> str:
    if (seat := str(given).strip().lower()) not in SEATS:
        raise ValueError("a seat is wearer, left, middle, right, or 1 to 5 from the left")
    return seat


def _seats(given: object) -> list[str]:
    names = given if isinstance(given, list) else re.findall(r"\w+", str(given or ""))
    return [EVERYONE if str(name).lower() == EVERYONE else _seat(name) for name in names]


def _seconds(given: object) -> object:
    """Typed as 75.5, as 75,5 or as 1:15.5."""
    if isinstance(given, str) and re.fullmatch(r"(\d+:){0,2}\d+([.,]\d+)?", given):
        parts = given.replace(",", ".").split(":")
        return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
    return given


def _as_heard(text: str) -> str:
    """With the spaces and apostrophes that the recogniser writes, and not a word processor's."""
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\u2019", "'").strip()


Seconds = Annotated[FiniteFloat, BeforeValidator(_seconds)]


class LabelledTurn(BaseModel):
    start: Seconds
    end: Seconds
    speaker: Annotated[str, BeforeValidator(_seat)]
    text: Annotated[str, Field(max_length=2000), AfterValidator(_as_heard)]
    to: Annotated[list[str], BeforeValidator(_seats)] = []
    act: str | None = None  # AMI's type of dialogue act

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end < self.start:
            raise ValueError("the turn ends before it starts")
        return self

    @property
    def is_question(self) -> bool:
        return self.act.startswith("el.") if self.act else self.text.rstrip().endswith("?")


class _Labels(BaseModel):
    turns: list[LabelledTurn]

    @model_validator(mode="after")
    def _says_to_whom(self) -> Self:
        if self.turns and not any("to" in turn.model_fields_set for turn in self.turns):
            raise ValueError('no turn has a "to"')
        return self


@dataclass(frozen=True)
class Dropout:
    """The chance that a frame loses each keypoint, and each person's whole mark."""

    keypoints: float = 0
    tracks: float = 0

    def applied(self, marks: list[Mark], rng: random.Random) -> Iterator[Mark]:
        for mark in marks:
            kept = {
                k: point for k, point in mark.keypoints.items() if rng.random() >= self.keypoints
            }
            if rng.random() >= self.tracks:
                yield replace(mark, keypoints=kept)


def find_recordings(place: Path) -> list[Path]:
    """A video or sound file, or each one in a folder, once its labels have been found sound.

    In a folder, a sound file is passed over if it has no labels, or a video of the same name.
    """
    paths = [
        path for path in (sorted(place.glob("*")) if place.is_dir() else [place]) if path.exists()
    ]
    found = [path for path in paths if path.suffix.lower() in VIDEOS]
    labelled = {path.stem for path in paths if path.suffix.lower() in (".csv", ".json")}
    for path in (path for path in paths if path.suffix.lower() in SOUNDS):
        if path == place or path.stem in labelled - {other.stem for other in found}:
            found.append(path)
    if not found:
        raise DataError(
            f"There is no video or sound file at {place}. Each needs its NAME.csv or NAME.json."
        )
    for recording in found:
        read_labels(recording)
    return sorted(found)


def read_labels(video: Path) -> list[LabelledTurn]:
    beside = {p.suffix.lower(): p for p in video.parent.iterdir() if p.stem == video.stem}
    if path := beside.get(".json"):
        turns = read_json(path, _Labels).turns
    elif path := beside.get(".csv"):
        turns = [turn for _, turn in read_table(path, LabelledTurn, ["to"], is_typed=True)]
    else:
        raise DataError(
            f"{video} has no labels: there is no {video.stem}.csv or {video.stem}.json."
        )
    return sorted(turns, key=lambda turn: turn.end)


def read_recording(
    video: Path, watcher: Watcher, style: Style, dropout: Dropout, names: Sequence[str] = ()
) -> Dialogue:
    """It may be sound alone. `names` are the wearer's, which the model reads as Player0."""
    turns, rng = read_labels(video), random.Random(video.stem)
    tracks, wearer = _tracks_from_left(found := watcher.found(video)), WearerNames(names)
    seats = _seats_from_left(turns, len(tracks), video) if found else sorted(_used_seats(turns))
    numbers = rng.sample(range(1, max(len(seats) + 1, rng.choice([4, 4, 5, 6]))), len(seats))
    seated = {"wearer": WEARER, **dict(zip(seats, numbers, strict=True))}
    players = dict(zip(tracks, numbers, strict=False))  # the other seats are out of view

    def marked(sighting: Sighting) -> Iterator[Mark]:
        return dropout.applied(marks_of(sighting, players), rng)

    sightings, lookback, samples = watcher.sightings(video), SightingBuffer(), []
    sighting = next(sightings, None)
    for turn in turns:
        while sighting and sighting.time <= turn.end:
            lookback.add(sighting)
            sighting = next(sightings, None)
        speaker, frames = seated[turn.speaker], []
        if speaker != WEARER and turn.end - turn.start >= UNDER_WAY_SECONDS:
            now = turn.start + UNDER_WAY_SECONDS if style.layout == "turn" else turn.end
            frames = prompted_frames(lookback, turn.start, now, speaker, marked, style)
        faced = looks(lookback, players, turn.start, turn.end)
        to = frozenset(seated[seat] for seat in (seated if EVERYONE in turn.to else turn.to))
        to -= {speaker}
        samples.append(
            Sample(
                Line(speaker, wearer.mark(turn.text), turn.start, turn.end, faced),
                to or None,
                pictures=tuple(map(png, frames)),
                is_question=turn.is_question,
                yous=tuple(to) if len(to) == 1 and YOU.search(turn.text) else (),
            )
        )
    return Dialogue(video.stem, tuple(seated.values()), tuple(samples), is_measured=True)


def _tracks_from_left(found: Found) -> tuple[int, ...]:
    """The fullest view that is no accident of a frame or two."""
    orders = Counter(tuple(sorted(faces, key=lambda track: faces[track].x)) for faces, _ in found)
    return max(
        orders, key=lambda order: (len(order) * (orders[order] > 2), orders[order]), default=()
    )


def _used_seats(turns: list[LabelledTurn]) -> set[str]:
    return {seat for turn in turns for seat in (turn.speaker, *turn.to)} - {"wearer", EVERYONE}


def _seats_from_left(turns: list[LabelledTurn], seen: int, video: Path) -> list[str]:
    """Those in view, and then any higher numbers, which are people who were never seen."""
    used = _used_seats(turns)
    words = {1: ["middle"], 2: ["left", "right"], 3: ["left", "middle", "right"]}.get(seen, [])
    numbers = [seat for place, seat in enumerate(SEATS[4:]) if place < seen or seat in used]
    for seats in (words, numbers):
        if used <= set(seats) and len(seats) >= seen:
            return seats
    names = ", ".join(sorted(used))
    raise DataError(f"{video} shows {seen} people at once, which does not fit the seats {names}.")
