"""Whether a frame tells the frozen vision encoder more than the measured head direction does.

    python -m benchmarks.frames

It fits a linear probe for "this turn is for the wearer" on the adapter's filmed scripts, and
measures it on the scripts that each fit left out.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import scale
from tools.fitting.adapter import FILMED_SCRIPTS, RECIPE, filmed, scripts
from tools.fitting.playing import score
from tools.scenes.takes import Take

from sidecue_models.events import Turn
from sidecue_models.hearing.listener import UNDER_WAY_SECONDS
from sidecue_models.hearing.names import WearerNames
from sidecue_models.interpreter import Interpreter
from sidecue_models.people.identifier import Identifier, SpeakerModel
from sidecue_models.referent.frames import FRAME_SIZE, marks_of, prompted_frames
from sidecue_models.referent.model import Referent
from sidecue_models.seeing.sighting import Face, Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer
from sidecue_models.settings import ModelSettings


def crop(picture: Image.Image, face: Face) -> Image.Image:
    left, top, right, bottom = np.multiply(face.box, picture.size * 2)
    x, y, half = (left + right) / 2, (top + bottom) / 2, bottom - top
    return ImageOps.pad(picture.crop((x - half, y - half, x + half, y + half)), FRAME_SIZE)


def cases(take: Take) -> Iterator[tuple[bool, Face, Image.Image, Image.Image]]:
    """For each turn of a speaker in view: the truth, their face, the prompted frame and a crop."""
    interpreter = Interpreter(Identifier(SpeakerModel.load()), WearerNames([]), None, None)
    seen, directory = SightingBuffer(), interpreter.identifier.directory
    for percept in filmed(take):
        if isinstance(percept, Sighting):
            seen.add(percept)
        for turn in (event for event in interpreter.take(percept) if isinstance(event, Turn)):
            now, players = turn.start + UNDER_WAY_SECONDS, directory.by_track
            sighting, truth = seen.at(now), score.turn_behind(vars(turn), take.turns)
            for track, face in sighting.faces.items() if sighting and truth else ():
                if turn.end >= now and players.get(track, -1) == turn.speaker:
                    marked = partial(marks_of, players=players)
                    [frame] = prompted_frames(seen, now, now, turn.speaker, marked, RECIPE.style)
                    yield score.is_for_wearer(truth), face, frame, crop(sighting.picture, face)


def main() -> None:
    encode = Referent.for_listening(ModelSettings()).backbone.encode
    inputs, truths, groups = defaultdict(list), [], []
    for path in scripts()[:FILMED_SCRIPTS]:
        for truth, face, frame, speaker in cases(Take(path, fps=0)):
            inputs["Measured direction"].append([abs(face.yaw), min(face.pitch, 0)])
            inputs["Prompted frame"].append(np.ravel(encode(frame)))
            inputs["Crop of the speaker"].append(np.ravel(encode(speaker)))
            truths.append(truth)
            groups.append(path.stem)

    def probe(values: np.ndarray) -> np.ndarray:
        model = LogisticRegression(C=10 / values.shape[1], max_iter=500)
        folds = {"groups": groups, "cv": GroupKFold(6), "method": "decision_function"}
        return cross_val_predict(model, scale(values.astype(float)), truths, **folds)

    odds = {name: probe(np.array(values)) for name, values in inputs.items()}
    for name in ("Prompted frame", "Crop of the speaker"):
        odds[f"{name}, with the direction"] = probe(np.c_[odds[name], odds["Measured direction"]])
    draws = np.random.default_rng(0).integers(len(truths), size=(500, len(truths)))
    print(
        f"{len(truths)} turns, of which {sum(truths)} are for the wearer. Area under the ROC curve:"
    )
    for name, each in odds.items():
        areas = [roc_auc_score(np.take(truths, drawn), each[drawn]) for drawn in draws]
        low, high = np.percentile(areas, [2.5, 97.5])
        print(f"  {name}: {roc_auc_score(truths, each):.2f} ({low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
