"""sidecue eval"""

import json
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from tqdm import tqdm

from sidecue_backend.cli.commands import labelled
from sidecue_backend.cli.commands.measuring import played, print_figures
from sidecue_backend.cli.model_flags import given, model_settings
from sidecue_backend.errors import UsageError
from sidecue_bridge.recording import Recording
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.friends import read_friends
from sidecue_models.datasets.mmsi import read_mmsi
from sidecue_models.datasets.online_mmsi import read_online_mmsi
from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.recordings import Dropout, find_recordings, read_labels
from sidecue_models.datasets.samples import Dialogue
from sidecue_models.datasets.werewolf import read_games
from sidecue_models.errors import DataError
from sidecue_models.evaluation import report, scenes
from sidecue_models.evaluation.figures import figures, forecast_f1
from sidecue_models.evaluation.predict import Forecasting, predict
from sidecue_models.referent.model import Referent
from sidecue_models.referent.pooling import Pool
from sidecue_models.referent.style import Style
from sidecue_models.stages import Stages


def run(options: Namespace) -> None:
    if options.source == "scenes":
        print_figures(_scenes(options), options.json)
        return
    for path in filter(None, (options.predictions, options.plot)):
        if path.is_dir() or not path.parent.is_dir():
            raise UsageError(f"Cannot write {path}: give a file in a folder that exists.")
    torch.set_num_threads(options.threads)
    forecasting = Forecasting(options.forecast_every or 0, options.forecast_words)
    referent = _restyled(Referent.load(model_settings(options)), options)
    with TemporaryDirectory() as work:
        dialogues = _dialogues(options, referent.style, Path(work))
        results = predict(referent, dialogues, Encoder(referent.backbone, Path(work)), forecasting)
    if not (found := figures(results.predictions)):
        raise DataError(f"No turn in {options.place} has a label.")
    forecast = forecast_f1(results.forecasts)
    if options.json:
        print(json.dumps(report.summary(found, forecast)))
    else:
        print(*report.in_words(found, forecast), sep="\n")
    if options.predictions:
        report.write_predictions(results, options.predictions)
    if options.plot:
        report.plot(results.predictions, options.plot)


def _restyled(referent: Referent, options: Namespace) -> Referent:
    changes = given(options, "marks", "direction")
    return replace(referent, style=referent.style.model_copy(update=changes))


def _dialogues(options: Namespace, style: Style, work: Path) -> list[Dialogue]:
    match options.source:
        case "ami":
            return [read_meeting(options.place, meeting) for meeting in options.meetings]
        case "werewolf":
            return read_games(options.place)
        case "friends":
            return read_friends(options.place)
        case "online-mmsi":
            return read_online_mmsi(options.place, labelled.pictures, style)
        case "mmsi":
            return read_mmsi(labelled.mmsi_files(options.place, options), "test", style)
    return labelled.recordings(
        [options.place], model_settings(options), work, style, Dropout(), options.name
    )


def _scenes(options: Namespace) -> dict[str, float | None]:
    recordings = [Recording(video) for video in find_recordings(options.place)]
    for recording in recordings:
        recording.require_sound()
    with closing(Stages.load(model_settings(options))) as stages:
        referent = _restyled(stages.referent, options)
        if options.no_vlm:
            if not referent.classifiers:
                raise UsageError("--no-vlm needs an adapter that has classifiers.")
            referent = replace(
                referent, pools=dict.fromkeys(referent.pools, Pool(vlm=0, classifier=1))
            )
        changed = replace(stages, referent=referent)
        return scenes.score(
            (read_labels(each.path), played(changed, each, options.fps, options.fast, options.name))
            for each in tqdm(recordings, "Playing", unit="recording")
        )
