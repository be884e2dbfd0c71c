"""What `train` and `eval` both need to read labelled data."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from sidecue_backend.errors import UsageError
from sidecue_bridge.recording import Recording
from sidecue_models.datasets.mmsi import MmsiFiles
from sidecue_models.datasets.recordings import Dropout, find_recordings, read_recording
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.datasets.watching import Watcher
from sidecue_models.referent.style import Style
from sidecue_models.settings import ModelSettings


def pictures(path: Path) -> Iterator[tuple[float, Image.Image]]:
    return ((picture.time, picture.image) for picture in Recording(path).pictures(fps=2))


def recordings(
    places: Sequence[Path],
    settings: ModelSettings,
    work: Path,
    style: Style,
    dropout: Dropout,
    names: Sequence[str] = (),
) -> list[Dialogue]:
    videos = [video for place in places for video in find_recordings(place)]
    watcher = Watcher(settings, pictures, work / "seen")
    with tqdm(videos, "Watching", unit="recording", disable=not videos) as watched:
        return [read_recording(video, watcher, style, dropout, names) for video in watched]


def mmsi_files(split: Path, options: Namespace) -> MmsiFiles:
    if not (options.task and options.transcripts and options.labelled and options.meta):
        raise UsageError("--mmsi needs --task, --transcripts, --labelled and --meta.")
    folders = options.transcripts, options.labelled, options.meta, options.trust_keypoints
    return MmsiFiles(options.task, split, *folders)
