"""sidecue bench"""

import sys
from argparse import Namespace
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from statistics import median
from time import perf_counter, sleep
from typing import Any
from unittest.mock import patch

import numpy as np
from PIL import Image

from sidecue_backend.cli.commands.demo import WEARER
from sidecue_backend.cli.commands.measuring import Received, played, played_together, print_figures
from sidecue_backend.cli.footprint import Footprint
from sidecue_backend.cli.model_flags import model_settings
from sidecue_backend.errors import UsageError
from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import Hello, Wearer
from sidecue_bridge.recording import AUDIO, Recording, Sound
from sidecue_models.evaluation.plain import FRAMES, TURNS, Plain
from sidecue_models.events import Turn
from sidecue_models.hearing.audio_buffer import AudioBuffer, Samples
from sidecue_models.seeing.finder import FaceFollower
from sidecue_models.stages import Stages

PLAIN_DECISIONS = 3  # each takes many seconds
IN_TIME_SECONDS = 1.5


@dataclass
class _Timed:
    seconds: float = 0  # of the recording
    stages: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    decisions: list[float] = field(default_factory=list)
    last: deque[tuple[Turn, Samples]] = field(default_factory=lambda: deque(maxlen=2 * TURNS))
    frames: deque[Image.Image] = field(default_factory=lambda: deque(maxlen=FRAMES))


def run(options: Namespace) -> None:
    recording, settings = Recording(options.file), model_settings(options)
    recording.require_sound()
    names, footprint = options.name or [WEARER], Footprint()
    with closing(Stages.load(settings)) as stages:
        if options.sessions:
            wearers = played_together(stages, recording, options.fps, options.sessions, names)
            print_figures(delays_of(wearers), options.json)
            return
        print("Timing each stage, then a replay, then the plain way.", file=sys.stderr)
        with footprint.watched():  # before the plain way adds to it
            timed = _stage_by_stage(stages, recording, options.fps, names)
            if not timed.decisions:
                raise UsageError(
                    f"Nobody speaks in {options.file}, so there is no decision to time."
                )
            began = footprint.cpu_seconds()
            replay = _seconds(played, stages, recording, options.fps, True, names)
            processor = footprint.cpu_seconds() - began
        plain, prompts = Plain(settings), [turn.prompt for turn, _ in timed.last]
        slow = [
            _seconds(plain.decide, speech, prompts[:i], [*timed.frames])
            for i, (_, speech) in [*enumerate(timed.last)][-PLAIN_DECISIONS:]
        ]
    figures = {
        "turns": len(timed.decisions),
        "compute_ms_p50": round(1000 * median(timed.decisions)),
        "compute_ms_p95": round(1000 * float(np.percentile(timed.decisions, 95))),
        "plain_ms_p50": round(1000 * median(slow)),
        "real_time_factor": round(replay / timed.seconds, 3),
        "peak_rss_mb": footprint.peak_bytes // 2**20,
        "cores": round(processor / timed.seconds, 3),
    }
    for stage, calls in timed.stages.items():
        figures[f"{stage}_ms_p50"] = round(1000 * median(calls), 1)
        figures[f"{stage}_cores"] = round(sum(calls) / timed.seconds, 3)
    print_figures(figures, options.json)


def delays_of(wearers: list[Received]) -> dict[str, object]:
    """A delay runs from the end of a turn to its arrival. Cues alone would be too few to count."""
    delays = [[m["received"] - m["end"] for m in told if m["type"] == "turn"] for told in wearers]
    slowest = [round(float(np.percentile(each, 95)), 2) if each else None for each in delays]
    return {
        "sessions": len(wearers),
        "refused": wearers.count([]),
        "sessions_in_time": sum(delay is not None and delay < IN_TIME_SECONDS for delay in slowest),
        "delay_p50": [round(median(each), 2) if each else None for each in delays],
        "delay_p95": slowest,
    }


def _stage_by_stage(stages: Stages, recording: Recording, fps: float, names: list[str]) -> _Timed:
    """A decision's time is all that hearing and judging spent from the turn's last sound on.

    It never runs ahead of real time, so that work done while people speak has its usual start.
    """
    timed, audio, spent = _Timed(), AudioBuffer(0), deque[tuple[float, float]](maxlen=1000)
    session = Session(stages, Hello(token="bench", audio=AUDIO, wearer=Wearer(names=names)))

    def timing(stage: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def call(*given: Any, **named: Any) -> Any:
            began, result = perf_counter(), work(*given, **named)
            timed.stages[stage].append(perf_counter() - began)
            return result

        return call

    finding = (
        ("search", "follow", "eyes") if isinstance(stages.detectors, FaceFollower) else ("faces",)
    )
    with ExitStack() as stack:
        for stage, model, method in [
            ("segmentation", stages.segmenter, "activity"),
            ("voices", stages.voices, "voice"),
            ("words", stages.recogniser, "words"),
            *(("faces", stages.detectors, method) for method in finding),
            ("pose", stages.detectors, "body"),
            ("frame", stages.referent.backbone, "encode"),
            ("referent", stages.referent.backbone, "read"),
        ]:
            stack.enter_context(patch.object(model, method, timing(stage, getattr(model, method))))
        opened = perf_counter()
        for item in recording.media(fps or None):
            sleep(max(0, opened + item.complete_at - perf_counter()))
            timed.seconds = item.complete_at
            if not isinstance(item, Sound):
                session.feed(session.look(item.time, item.jpeg()))
                timed.frames.append(item.image)
                continue
            audio.append(samples := np.frombuffer(item.pcm, "<i2") / np.float32(2**15))
            began, events = perf_counter(), session.feed(Audio(item.time, samples))
            list(session.tell(events, None))
            spent.append((item.complete_at, perf_counter() - began))
            for turn in (event for event in events if isinstance(event, Turn)):
                timed.decisions.append(sum(took for time, took in spent if time >= turn.end))
                timed.last.append((turn, audio.between(turn.start, turn.end)))
    return timed


def _seconds(work: Callable[..., object], *given: object) -> float:
    began = perf_counter()
    work(*given)
    return perf_counter() - began
