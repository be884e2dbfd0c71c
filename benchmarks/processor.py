"""Where a session's processor time goes, stage by stage and from one half minute to the next.

    python benchmarks/processor.py RECORDING [--seconds S]
    python benchmarks/processor.py --unbroken FOLDER   # its clips end to end, without their pauses

Everything runs on one thread in turn and is timed by the processor's clock, so other programs
barely disturb it. No frame is shed, and the wearer has a name.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import wraps
from pathlib import Path
from time import process_time
from unittest.mock import patch

import numpy as np
from outside import NAME, Piece, percentiles, sound_of, with_frames

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import Hello, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models.events import Turn
from sidecue_models.referent import live
from sidecue_models.settings import ModelSettings
from sidecue_models.stages import Stages

PERIOD_SECONDS, UNBROKEN_SECONDS = 30, 180
PAUSE_LEVEL = 0.1  # of a clip's own


def unbroken(folder, seconds):
    pieces = []
    for path in sorted(folder.iterdir()):
        sound = sound_of(path, seconds - (pieces[-1].due if pieces else 0))
        if not sound:
            break
        levels = np.array([np.frombuffer(piece.payload, "<i2").std() for piece in sound])
        for piece in np.array(sound)[levels > PAUSE_LEVEL * levels.mean()]:
            at = pieces[-1].due if pieces else 0
            pieces.append(Piece(at + piece.due - piece.time, at, True, piece.payload))
    return pieces


class Meter:
    def __init__(self):
        self.spent, self.calls = Counter(), Counter()
        self.aside = 0.0  # what a server would do on another thread

    def timing(self, stage, work):
        @wraps(work)
        def call(*given, **named):
            began, result = process_time(), work(*given, **named)
            self.spent[stage] += process_time() - began
            self.calls[stage] += 1
            return result

        return call

    def submit(self, work):
        began, future = process_time(), Future()
        future.set_result(work())
        self.aside += process_time() - began
        return future


def measure(stages, pieces, meter):
    """`free_at` is when hearing would be done, if it had a core to itself."""
    session = Session(stages, Hello(token="", audio=AUDIO, wearer=Wearer(names=[NAME])))
    look, periods, free_at, waits = meter.timing("seeing", session.look), Counter(), 0.0, []
    for piece in pieces:
        began = process_time()
        if piece.is_sound:
            given = Audio(piece.time, np.frombuffer(piece.payload, "<i2") / np.float32(2**15))
        else:
            given = look(piece.time, piece.payload)
        start = max(free_at, piece.due)
        zero = process_time() - meter.aside - start
        for event in session.follow(given):
            list(session.tell([event], None))
            if isinstance(event, Turn) and event.text:
                done = process_time() - meter.aside - zero
                waits.append((piece.due - event.end, start - piece.due, done - start))
        free_at = process_time() - meter.aside - zero
        periods[int(piece.time // PERIOD_SECONDS)] += process_time() - began
    seconds = pieces[-1].due
    figures = {"seconds": round(seconds), "cores": round(periods.total() / seconds, 3)}
    for stage, spent in meter.spent.items():
        each = round(1000 * spent / meter.calls[stage], 1)
        figures[stage] = {
            "cores": round(spent / seconds, 3),
            "calls": meter.calls[stage],
            "ms": each,
        }
    figures["other_cores"] = round((periods.total() - meter.spent.total()) / seconds, 3)
    figures["cpu_seconds_by_period"] = [round(spent, 1) for spent in periods.values()]
    for name, values in zip(
        ("listening", "queueing", "computing"), zip(*waits, strict=True), strict=False
    ):
        figures |= percentiles(name, values)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("recording", type=Path)
    parser.add_argument("--seconds", type=float, default=UNBROKEN_SECONDS, help="play so much")
    parser.add_argument("--camera", type=Path, help="use this file's frames with the sound")
    parser.add_argument("--unbroken", action="store_true")
    options = parser.parse_args()
    if options.unbroken:
        pieces = unbroken(options.recording, options.seconds)
    else:
        sound = sound_of(options.recording, options.seconds)
        pieces = with_frames(sound, options.camera or options.recording)
    with closing(Stages.load(ModelSettings())) as stages, ExitStack() as stack:
        stack.enter_context(patch.object(live, "_AHEAD", meter := Meter()))
        for stage, model, method in [
            ("segmentation", stages.segmenter, "activity"),
            ("voices", stages.voices, "voice"),
            ("words", stages.recogniser, "words"),
            ("frame", stages.referent.backbone, "encode"),
            ("referent", stages.referent.backbone, "read"),
        ]:
            timed = meter.timing(stage, getattr(model, method))
            stack.enter_context(patch.object(model, method, timed))
        print(json.dumps(measure(stages, pieces, meter)))


if __name__ == "__main__":
    main()
