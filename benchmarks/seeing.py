"""Measure the seeing stage: its cost, small faces, posters, and the directions of heads and eyes.

    python benchmarks/seeing.py ../shared/data [--heads FOLDER] [--only cost,small]

FOLDER holds the pictures that tools/demo_scene/glances.py renders.
"""

import argparse
import re
from contextlib import closing
from io import BytesIO
from itertools import islice
from pathlib import Path
from time import process_time

import cv2
import numpy as np
from PIL import Image

from sidecue_bridge.recording import Recording
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.seeing.viewer import Viewer, decode
from sidecue_models.settings import ModelSettings

WALL = (186, 186, 186)


def photographs(data, pans, people="p0[1-7]"):
    """Level heads, each with its degrees towards the picture's right."""
    for pan in pans:
        for path in sorted(data.glob(f"faces/{people}_tilt+0_pan{pan:+}.jpg")):
            yield -pan, Image.open(path)


def on_wall(photo, scale, x, y, size=(1280, 720)):
    """The photograph in a frame, with its centre at x and y."""
    photo = photo.resize((round(photo.width * scale), round(photo.height * scale)), Image.BOX)
    (frame := Image.new("RGB", size, WALL)).paste(
        photo, (round(x - photo.width / 2), round(y - photo.height / 2))
    )
    return frame


def jpeg(picture):
    picture.save(buffer := BytesIO(), "JPEG", quality=75)
    return buffer.getvalue()


def cost(detectors, options):
    pictures = Recording(options.data / "scenes" / "kickoff.mp4").pictures(10)
    scene = [jpeg(picture.image) for picture in islice(pictures, 200)]
    empty = [jpeg(Image.new("RGB", (960, 540), WALL))] * 200
    for name, frames, closely in (
        ("three people, closely", scene, True),
        ("three people, in silence", scene, False),
        ("nobody, in silence", empty, False),
    ):
        viewer, began = Viewer(detectors), process_time()
        for i, frame in enumerate(frames):
            viewer.look(i / 10, frame, closely=closely)
        print(f"{name}: {(process_time() - began) / 20:.3f} of a core, with decoding")


def small(detectors, options):
    rng, found, total = np.random.default_rng(0), 0, 0
    for _, photo in photographs(options.data, (-30, 0, 30), "p*"):
        left, _, right, _ = detectors.faces(photo)[0].box
        place = rng.uniform((60, 60), (1220, 660))
        frame = decode(jpeg(on_wall(photo, 30 / ((right - left) * photo.width), *place)))
        viewer = Viewer(detectors)
        viewer.see(0, frame)
        found, total = found + (len(viewer.see(0.3, frame).faces) == 1), total + 1
    print(f"faces 30 pixels wide in a frame of 1280: {found} of {total} found")


def posters(detectors, options):
    rng, still, total = np.random.default_rng(0), 0, 0
    for _, photo in photographs(options.data, (0, 30)):
        viewer, scale = Viewer(detectors), rng.uniform(0.3, 1)
        for time in np.arange(0, 20, 0.2):  # the wearer's head wanders, and the sensor is noisy
            place = 320 + 120 * np.sin(0.9 * time), 180 + 20 * np.sin(1.3 * time)
            frame = on_wall(photo, scale, *place, (640, 360)).rotate(4 * np.sin(0.7 * time), 2)
            noisy = np.asarray(frame) + rng.normal(0, 3, (360, 640, 1)).astype(np.int16)
            seen = viewer.look(time, jpeg(Image.fromarray(noisy.clip(0, 255).astype(np.uint8))))
        still, total = still + bool(seen.faces and seen.still >= seen.faces.keys()), total + 1
    print(f"posters taken as still after 20 s: {still} of {total}")


def place(detectors, options):
    """Turn a pinhole camera with a view of 80 degrees, so that the same face lies at its side."""
    lens = np.array([[763, 0, 640], [0, 763, 360], [0, 0, 1]])
    yaws = {}
    for pan, photo in photographs(options.data, (-30, 0, 30)):
        frame = np.asarray(on_wall(photo, 0.8, 640, 360))
        for degrees in (-30, 0, 30):
            turn = cv2.Rodrigues(np.radians([0, degrees, 0]))[0]
            moved = cv2.warpPerspective(frame, lens @ turn @ np.linalg.inv(lens), (1280, 720))
            faces = detectors.faces(Image.fromarray(moved))
            yaws.setdefault((pan, degrees), []).append(faces[0].yaw if faces else np.nan)
    for (pan, degrees), measured in yaws.items():
        if degrees:
            change = np.subtract(measured, yaws[pan, 0])
            print(
                f"a head turned by {pan:+}, {degrees:+} degrees from the frame's middle: "
                f"yaw changes by {np.nanmean(change):+.1f} (SD {np.nanstd(change):.1f})"
            )


def eyes(detectors, options):
    def measured(picture):
        return [(face.yaw, detectors.eyes(picture, face)) for face in detectors.faces(picture)]

    photos = photographs(options.data, (-30, -15, 0, 15, 30))
    pan, yaw, added = np.transpose([(p, *row) for p, photo in photos for row in measured(photo)])
    print(f"{len(pan)} photographs: eyes has an SD of {added.std():.1f} degrees")
    for name, guess in (("head", yaw), ("head and eyes", yaw + added)):
        print(f"  {name} against the target: RMS error {np.sqrt(np.mean((guess - pan) ** 2)):.1f}")
    if options.heads:
        rows = [
            (*map(int, re.findall(r"[+-]\d+", path.name)), *row)
            for path in sorted(options.heads.glob("*.png"))
            for row in measured(Image.open(path).reduce(2))
        ]
        head, true, yaw, added = np.transpose(rows)
        print(f"{len(rows)} rendered heads, which the scale was fitted on:")
        for name, guess in (("head", yaw), ("head and eyes", yaw + added)):
            error = np.sqrt(np.mean((guess - head - true) ** 2))
            print(f"  {name} against the gaze: RMS error {error:.1f}")


def main():
    measures = {measure.__name__: measure for measure in (cost, small, posters, place, eyes)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--heads", type=Path)
    parser.add_argument("--only", default=",".join(measures), help="default: %(default)s")
    options = parser.parse_args()
    with closing(Detectors(ModelSettings())) as detectors:
        for name in options.only.split(","):
            measures[name](detectors, options)


if __name__ == "__main__":
    main()
