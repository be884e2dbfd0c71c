"""Re-enacted meetings. Frames go through the live seeing stage; words come from the labels."""

import hashlib
import json
import random
from collections import Counter, deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import torch
from PIL import Image
from pydantic import BaseModel, BeforeValidator, FiniteFloat, ValidationError

from sidecue_models.errors import DataError
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.listener import UNDER_WAY_SECONDS
from sidecue_models.people.facing import facing
from sidecue_models.people.players import WEARER
from sidecue_models.referent.backbone import Backbone
from sidecue_models.referent.frames import prompted_frame
from sidecue_models.referent.prompt import Line
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.seeing.lookback import Lookback
from sidecue_models.seeing.sighting import Sighting
from sidecue_models.seeing.viewer import Viewer
from sidecue_models.training.samples import Dialogue, Sample

Pictures = Callable[[Path], Iterable[tuple[float, Image.Image]]]
Seat = Annotated[
    Literal["wearer", "left", "middle", "right"],
    BeforeValidator(lambda seat: str(seat).strip().lower()),
]
SEATS = ("left", "middle", "right")


class _Turn(BaseModel):
    start: FiniteFloat
    end: FiniteFloat
    speaker: Seat
    text: str
    to: list[Seat] | None = None


class _Labels(BaseModel):
    turns: list[_Turn]


def find_scenes(folder: Path) -> list[Path]:
    """Each NAME.mp4 in the folder, once its NAME.json has been found sound."""
    videos = sorted(path for path in folder.glob("*") if path.suffix.lower() == ".mp4")
    if not videos:
        raise DataError(f"There are no scenes in {folder}. Each is NAME.mp4 with its NAME.json.")
    for video in videos:
        read_labels(video.with_suffix(".json"))
    return videos


def read_labels(path: Path) -> list[_Turn]:
    try:
        turns = _Labels.model_validate(json.loads(path.read_bytes())).turns
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise DataError(f"{path} is not valid JSON: {error}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its text"
        raise DataError(f"{path} has a fault in {place}: {fault['msg']}.") from None
    for index, turn in enumerate(turns):
        if turn.end < turn.start:
            raise DataError(f"{path} has a fault in turns.{index}: it ends before it starts.")
    return sorted(turns, key=lambda turn: turn.end)


class SceneReader:
    def __init__(
        self, detectors: Detectors, backbone: Backbone, pictures: Pictures, kept_in: Path
    ) -> None:
        self._detectors, self._backbone = detectors, backbone
        self._pictures, self._kept_in = pictures, kept_in

    def read(self, video: Path) -> Dialogue:
        """Seeing and encoding are slow, so the result is kept, under a digest of the files."""
        content = video.read_bytes() + video.with_suffix(".json").read_bytes()
        name = hashlib.sha256(content + self._backbone.model.name_or_path.encode()).hexdigest()[:16]
        kept = build_once(self._kept_in / name, lambda path: torch.save(self._watch(video), path))
        with torch.serialization.safe_globals([Dialogue, Sample, Line, frozenset]):
            dialogue: Dialogue = torch.load(kept)
        return dialogue

    def _watch(self, video: Path) -> Dialogue:
        viewer = Viewer(self._detectors)
        sightings = deque(viewer.see(time, image) for time, image in self._pictures(video))
        rng = random.Random(video.stem)
        numbers = rng.sample(range(1, rng.choice([4, 4, 5, 6])), len(SEATS))
        seated = {"wearer": WEARER, **dict(zip(SEATS, numbers, strict=True))}
        players = dict(zip(_tracks_from_left(sightings, video), numbers, strict=True))
        lookback, samples = Lookback(), []
        for turn in read_labels(video.with_suffix(".json")):
            while sightings and sightings[0].time <= turn.end:
                lookback.add(sightings.popleft())
            speaker, frame = seated[turn.speaker], None
            sighting = lookback.at(turn.start + UNDER_WAY_SECONDS)
            if sighting and speaker != WEARER and turn.end - turn.start >= UNDER_WAY_SECONDS:
                frame = self._backbone.encode(prompted_frame(sighting, players, speaker))
            faced = facing(lookback, players, speaker, turn.start, turn.end)
            to = frozenset(seated[seat] for seat in turn.to or ()) or None
            line = Line(speaker, faced, turn.text, frame)
            samples.append(Sample(line, turn.start, turn.end, to))
        return Dialogue(tuple(seated.values()), tuple(samples))


def _tracks_from_left(sightings: Iterable[Sighting], video: Path) -> list[int]:
    orders = Counter(
        tuple(np.array(list(s.faces))[np.argsort([face.x for face in s.faces.values()])].tolist())
        for s in sightings
        if len(s.faces) == len(SEATS)
    )
    if not orders:
        raise DataError(f"No frame of {video} shows the three people that its labels need.")
    return list(orders.most_common(1)[0][0])
