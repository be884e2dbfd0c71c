#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "anny==0.6.2",
#     "av>=14,<19",
#     "huggingface-hub>=0.34",
#     "moderngl>=5.12,<6",
#     "numpy>=2.1",
#     "opencv-python-headless>=5,<6",
#     "piper-tts>=1.3,<2",
#     "scipy>=1.13",
#     "soxr>=0.5",
# ]
#
# [tool.uv]
# # Only anny's data files are read, so skip the gigabytes that its code needs.
# override-dependencies = [
#     "roma; sys_platform == 'never'",
#     "torch; sys_platform == 'never'",
#     "warp-lang; sys_platform == 'never'",
# ]
# ///
"""Render the demo scene: three companions plan a trip, as the wearer's glasses record it.

The people are MakeHuman's CC0 body, and the voices are Piper's, fetched from Hugging Face.
On Linux it needs EGL and an OpenGL driver; Mesa's software one will do.
"""

import os

# Before onnxruntime loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from acting import Companion, Wearer
from cast import CAST
from conversation import LINES, Turn
from mesh import Array
from renderer import HEIGHT, WIDTH
from stage import Stage
from voices import RATE, mix, record

BUNDLED = Path(__file__).resolve().parents[2] / "backend/sidecue_backend/demo_scene.mp4"
FPS = 15


def write_video(path: Path, pictures: Iterable[Array], audio: Array) -> None:
    with av.open(str(path), "w", options={"movflags": "+faststart"}) as out:
        video = out.add_stream("libx264", FPS, options={"crf": "28", "preset": "slow", "g": "150"})
        video.width, video.height, video.thread_count = WIDTH, HEIGHT, 1
        sound = out.add_stream("aac", RATE, layout="mono")
        sound.bit_rate = 56_000
        for i, picture in enumerate(pictures):
            out.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            start, end = i * RATE // FPS, (i + 1) * RATE // FPS
            chunk = av.AudioFrame.from_ndarray(audio[None, start:end].astype("f4"), "flt", "mono")
            chunk.sample_rate, chunk.pts = RATE, start
            out.mux(sound.encode(chunk))
        out.mux(video.encode())
        out.mux(sound.encode())


def write_truth(path: Path, turns: list[Turn], seconds: int) -> None:
    rows = [
        {
            "start": turn.start,
            "end": turn.end,
            "speaker": turn.line.speaker,
            "text": turn.line.text,
            "act": turn.line.act,
            "to": [turn.line.addressee],
        }
        for turn in turns
    ]
    path.write_text(json.dumps({"seconds": seconds, "turns": rows}, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=BUNDLED, help="default: the bundled video")
    parser.add_argument("--truth", type=Path, help="also write who said what to whom, as JSON")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    # Separate streams, so that a change to the looks leaves the speech as it was.
    for_sound, for_acting, for_looks = np.random.default_rng(args.seed).spawn(3)
    turns, tracks = record(LINES, for_sound)
    audio = mix(tracks, for_sound)
    seconds = len(audio) // RATE
    if args.truth:
        write_truth(args.truth, turns, seconds)

    wearer = Wearer(turns, for_acting)
    companions = {seat: Companion(seat, turns, tracks[seat], for_acting) for seat in CAST}
    stage = Stage(for_looks)
    pictures = (
        stage.picture(wearer.head(time), {seat: c.pose(time) for seat, c in companions.items()})
        for time in np.arange(seconds * FPS) / FPS
    )
    write_video(args.out, pictures, audio)


if __name__ == "__main__":
    main()
