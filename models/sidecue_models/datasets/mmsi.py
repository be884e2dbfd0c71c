"""The files of Lee et al. (2024), from which the paper's labels come."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, RootModel

from sidecue_models.datasets.files import fault, read_json, read_text
from sidecue_models.datasets.pictures import png
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.errors import DataError
from sidecue_models.people.players import MOST_PLAYERS
from sidecue_models.referent.frames import FRAME_SIZE, Mark, arranged, draw_marks
from sidecue_models.referent.mentions import PLAYER, PRONOUN, name_query
from sidecue_models.referent.prompt import Line, Query, Task
from sidecue_models.referent.style import Style

TURN = re.compile(r"\[(?:Player(\d\d?)|[^\]]*)\]\s*\((\d{1,4}):(\d\d)\)\s*:\s*(.*)", re.I)
KEYPOINT_FPS = 5
UPPER_BODY = (  # the first eleven of COCO's seventeen
    "nose left_eye right_eye left_ear right_ear left_shoulder right_shoulder left_elbow "
    "right_elbow left_wrist right_wrist"
).split()


class _Split(BaseModel):
    train: list[str]
    test: list[str]


class _Game(BaseModel):
    names: list[str] = Field(alias="playerNames", min_length=2, max_length=MOST_PLAYERS)


@dataclass(frozen=True)
class MmsiFiles:
    task: Task
    split: Path
    transcripts: Path
    labelled: Path
    meta: Path
    keypoints: Path | None = None  # pickles, which can run code when they are read


def read_mmsi(files: MmsiFiles, part: Literal["train", "test"], style: Style) -> list[Dialogue]:
    return [_game(files, name, style) for name in getattr(read_json(files.split, _Split), part)]


def _game(files: MmsiFiles, name: str, style: Style) -> Dialogue:
    video, game = (*name.split("_"), "")[:2]
    games = read_json(meta := files.meta / f"{video}.json", RootModel[dict[str, _Game]]).root
    if game not in games:
        raise DataError(f'{meta} has no "{game}", which {files.split.name} asks for.')
    players = tuple(range(len(games[game].names)))
    plain = list(_turns(files.transcripts / f"{name}.txt", players))
    labelled = list(_turns(path := files.labelled / f"{name}.txt", players))
    if len(plain) != len(labelled):
        raise DataError(f"{path} has {len(labelled)} turns, and its plain copy has {len(plain)}.")
    samples = [_sample(files.task, a, b.text) for a, b in zip(plain, labelled, strict=True)]
    if files.keypoints:
        samples = _with_frames(samples, files.keypoints / f"{name}.npy", style)
    return Dialogue(name, players, tuple(samples))


def _turns(path: Path, players: Sequence[int]) -> Iterator[Line]:
    for at, text in enumerate(read_text(path).split("\n"), start=1):
        if not text.strip():
            continue
        if not (turn := TURN.fullmatch(text.strip())):
            raise fault(path, at, 'a turn reads "[Player0] (01:23): text"')
        if strangers := [name for name in PLAYER.finditer(text) if int(name[1]) not in players]:
            raise fault(path, at, f"a game of {len(players)} has no {strangers[0][0]}")
        time = 60 * int(turn[2]) + int(turn[3])
        yield Line(int(turn[1]) if turn[1] else None, turn[4], time, time)


def _sample(task: Task, line: Line, labelled: str) -> Sample:
    words, line = line.text.split(), replace(line, text=re.sub(r"\[(Player\d)\]", r"\1", line.text))
    if line.speaker is None:
        return Sample(line)
    if task == "mpp":
        names = PLAYER.finditer(line.text)
        return Sample(line, asked=tuple((name_query(line.text, n[0]), int(n[1])) for n in names))
    if task == "pcr":
        pairs = zip(map(PRONOUN.search, words), map(PLAYER.search, labelled.split()), strict=False)
        asked = ((Query("pcr", line.text, p[0].lower()), int(n[1])) for p, n in pairs if p and n)
        return Sample(line, asked=tuple(asked))
    # A turn may end on a name of its own, which is no label.
    tag = re.search(r"\[([^\[]*)\]$", labelled) if labelled.split() != words else None
    to = tuple(map(int, PLAYER.findall(tag[1]))) if tag else ()
    if len(to) != 1 or not {"you", "your"} & {word.lower() for word in words}:
        return Sample(line)
    return Sample(line, frozenset(to), is_to_one=True, yous=to)


def _with_frames(samples: Sequence[Sample], path: Path, style: Style) -> list[Sample]:
    """The release has no pixels, so the marks are drawn on black."""
    try:
        poses = [
            {int(p["idx"]): np.reshape(p["keypoints"], (-1, 3))[:11, :2] for p in people}
            for people in np.load(path, allow_pickle=True)
        ]
        size = np.concatenate([points for pose in poses for points in pose.values()]).max(axis=0)
    except Exception as error:  # a pickle can fail in any way
        raise DataError(f"Cannot read {path} as keypoints: {error}.") from error
    framed = []
    for sample in samples:
        marks = []
        for player, pixels in poses[
            min(int(sample.line.end) * KEYPOINT_FPS, len(poses) - 1)
        ].items():
            points = np.maximum(pixels / size, 0)
            left, top, right, bottom = np.percentile(points, (0, 100), axis=0).ravel().tolist()
            named = {
                name: (x, y) for name, (x, y) in zip(UPPER_BODY, points.tolist(), strict=False)
            }
            marks.append(Mark(player, (left, top, right, bottom), named))
        draw_marks(frame := Image.new("RGB", FRAME_SIZE), marks, sample.line.speaker, style.marks)
        framed.append(replace(sample, pictures=tuple(map(png, arranged([frame], style)))))
    return framed
