"""A recording through the live seeing stage. That is slow, so what it found is kept."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from PIL import Image
from pydantic import TypeAdapter

from sidecue_models.files.cache import build_once
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.seeing.sighting import Face, Sighting
from sidecue_models.seeing.viewer import Viewer, scaled
from sidecue_models.settings import ModelSettings

Pictures = Callable[[Path], Iterable[tuple[float, Image.Image]]]
Found = list[tuple[dict[int, Face], dict[int, float]]]  # each frame's faces and places
_FOUND = TypeAdapter(Found)


class Watcher:
    def __init__(self, settings: ModelSettings, pictures: Pictures, kept_in: Path) -> None:
        self._settings, self.pictures, self._kept_in = settings, pictures, kept_in

    def found(self, video: Path) -> Found:
        with video.open("rb") as file:
            name = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        kept = build_once(self._kept_in / name, lambda path: self._watch(video, path))
        return _FOUND.validate_json(kept.read_bytes())

    def sightings(self, video: Path) -> Iterator[Sighting]:
        for (time, picture), found in zip(self.pictures(video), self.found(video), strict=True):
            yield Sighting(time, *found, scaled(picture))

    def _watch(self, video: Path, out: Path) -> None:
        found: Found = []
        posters = frozenset[int]()
        if any(True for _ in self.pictures(video)):
            with closing(Detectors(self._settings)) as detectors:
                viewer = Viewer(detectors)
                for time, picture in self.pictures(video):
                    sighting = viewer.see(time, picture)
                    found.append((sighting.faces, sighting.places))
                    posters = sighting.still
        for faces, places in found:
            for track in posters:
                faces.pop(track, None)
                places.pop(track, None)
        out.write_bytes(_FOUND.dump_json(found))
