"""Start `sidecue serve`, play recordings to it, and give its delay, processor time and memory.

    python benchmarks/serving.py                     # the start alone
    python benchmarks/serving.py A.wav --camera B.mp4
    python benchmarks/serving.py A.mp4 B.mp4 C.mp4   # three wearers at once
    python benchmarks/serving.py --quiet-room

The wearer has a name. A scene with a label file beside it also gives the delay of its right cues.
"""

import argparse
import asyncio
import json
from heapq import merge
from pathlib import Path

import numpy as np
from outside import FPS, Piece, percentiles, sidecue, sound_of, wear, with_frames
from PIL import Image

from sidecue_bridge.recording import AUDIO, CHUNK_SAMPLES, Picture
from sidecue_models.datasets.recordings import read_labels
from sidecue_models.evaluation.scenes import score

STAGGER_SECONDS = 1.3  # between one wearer's start and the next
QUIET_SECONDS, QUIET_LEVEL = 60, 10 ** (-60 / 20)


def quiet_room(seconds):
    """Faint hiss, and a grey wall with a camera's noise."""
    rng, step = np.random.default_rng(0), CHUNK_SAMPLES / AUDIO.rate
    hiss = rng.normal(0, QUIET_LEVEL * 2**15, (round(seconds / step), CHUNK_SAMPLES)).astype("<i2")
    sound = (Piece((i + 1) * step, i * step, True, row.tobytes()) for i, row in enumerate(hiss))
    walls = rng.normal(128, 3, (7, 480, 640, 3)).astype(np.uint8)
    jpegs = [Picture(0, Image.fromarray(wall)).jpeg() for wall in walls]
    frames = (Piece(i / FPS, i / FPS, False, jpegs[i % 7]) for i in range(round(seconds * FPS)))
    return list(merge(sound, frames, key=lambda piece: piece.due))


async def together(url, tokens, media, pace):
    async def one(number, token, pieces):
        await asyncio.sleep(number * STAGGER_SECONDS)
        return await wear(url, token, pieces, pace)

    return await asyncio.gather(*map(one, range(len(media)), tokens, media))


def delays(path, messages):
    turns = [message for message in messages if message["type"] == "turn"]
    starts = {turn["start"] for turn in turns}
    paused = [turn for turn in turns if not any(0 <= at - turn["end"] < 0.1 for at in starts)]
    states = [message["state"] for message in messages if message["type"] == "status"]
    found = {
        **percentiles("turn_delay", [turn["received"] - turn["end"] for turn in turns]),
        **percentiles("before_pause", [turn["received"] - turn["end"] for turn in paused]),
        "behind": f"{states.count('behind')} of {len(states)}",
    }
    if path and path.suffix == ".mp4" and path.with_suffix(".json").exists():
        scored = score([(read_labels(path), messages)])
        found["right_cues"] = round(scored["cues"] * (scored["precision"] or 0))
        found |= {name: scored[name] for name in ("delay_p50", "delay_p95")}
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("recordings", nargs="*", type=Path, help="one for each wearer")
    parser.add_argument("--camera", type=Path, help="send this file's frames with the sound")
    parser.add_argument("--seconds", type=float, default=np.inf, help="play only so much")
    parser.add_argument("--quiet-room", action="store_true", help="nobody speaks or is in view")
    parser.add_argument("--fast", action="store_true", help="batch pace: no frame is shed")
    parser.add_argument("--checkout", type=Path, help="serve the Sidecue in this folder")
    options = parser.parse_args()
    if options.seconds <= 0 or (options.quiet_room and options.recordings):
        parser.error("give a length above 0, and either recordings or --quiet-room")
    paths = options.recordings
    media = [with_frames(sound_of(p, options.seconds), options.camera or p) for p in paths]
    if options.quiet_room:
        paths, media = [None], [quiet_room(min(options.seconds, QUIET_SECONDS))]

    with sidecue(len(media), options.checkout) as (server, tokens):
        figures = server.start
        if media:
            seconds = max(pieces[-1].due for pieces in media)
            playing = together(server.url, tokens, media, "batch" if options.fast else "live")
            wearers, taken = server.measured(playing, seconds)
            figures |= {"seconds": round(seconds), **taken}
            if not options.fast:
                figures["wearers"] = list(map(delays, paths, wearers))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
