"""Prompted frames: each player's label, box and upper-body keypoints, in their colour."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from sidecue_models.people.players import colour, label
from sidecue_models.referent.style import Marks, Style
from sidecue_models.seeing.sighting import Box, Point, Sighting
from sidecue_models.seeing.sighting_buffer import SightingBuffer

FRAME_SIZE = (320, 192)  # 15 tokens; the smallest at which the labels are easy to read
BONES = (
    ("left_shoulder", "right_shoulder"),
    ("left_shoulder", "left_elbow"),
    ("left_elbow", "left_wrist"),
    ("right_shoulder", "right_elbow"),
    ("right_elbow", "right_wrist"),
)


@dataclass(frozen=True)
class Mark:
    player: int
    box: Box
    keypoints: Mapping[str, Point]


def marks_of(sighting: Sighting, players: Mapping[int, int]) -> list[Mark]:
    """A mark for each face that has a player, boxing the head and as much body as is known."""
    marks = []
    for track, face in sighting.faces.items():
        if track in players:
            left, top, right, bottom = face.box
            width, height = right - left, bottom - top
            back = -0.7 * width * np.sin(np.radians(face.yaw))  # the head behind a turned face
            head = (
                (left - 0.3 * width + min(back, 0), top - 0.5 * height),
                (right + 0.3 * width + max(back, 0), bottom),
            )
            points = np.clip([*head, *face.keypoints.values()], 0, 1)
            left, top, right, bottom = np.append(points.min(axis=0), points.max(axis=0)).tolist()
            box = left, top, right, min(1, bottom + 0.15 * height)
            marks.append(Mark(players[track], box, face.keypoints))
    return marks


def prompted_frames(
    lookback: SightingBuffer,
    start: float,
    now: float,
    speaker: int | None,
    marked: Callable[[Sighting], Iterable[Mark]],
    style: Style,
) -> list[Image.Image]:
    """Exactly the pixels that the referent model reads for speech from `start` until `now`."""
    times = [now]
    if style.layout == "grid" and (kept := lookback.between(-math.inf, now)):
        times = np.linspace(kept[0].time, now, 6).tolist()
    elif style.layout == "video":
        times = np.arange(now, start, -1)[::-1].tolist()
    frames = []
    for sighting in filter(None, map(lookback.at, times)):
        picture = ImageOps.contain(sighting.picture, FRAME_SIZE).copy()
        draw_marks(picture, marked(sighting), speaker, style.marks)
        frames.append(picture)
    return arranged(frames, style)


def arranged(pictures: Sequence[Image.Image], style: Style) -> list[Image.Image]:
    """Pictures that have their marks, at the model's size and in the style's layout."""
    frames = [ImageOps.pad(picture, FRAME_SIZE) for picture in pictures]
    if style.marks == "blank":
        frames = [Image.new("RGB", FRAME_SIZE) for _ in frames]
    if style.layout != "grid" or not frames:
        return frames
    width, height = FRAME_SIZE
    grid = Image.new("RGB", (3 * width, 2 * height))
    for cell in range(6):
        grid.paste(frames[cell * (len(frames) - 1) // 5], (cell % 3 * width, cell // 3 * height))
    return [grid]


def draw_marks(
    picture: Image.Image, marks: Iterable[Mark], speaker: int | None, drawn: Marks = "both"
) -> None:
    """The speaker has a thick box and the word "speaking", so colour never stands alone."""
    unit = max(1, round(picture.width / 480))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(4 + 7 * unit)

    def tag(text: str, x: float, y: float, ink: tuple[int, int, int]) -> None:
        width, height = font.getlength(text) + 4 * unit, 5 + 8 * unit
        x, y = min(x, picture.width - width), min(max(y, 0), picture.height - height)
        draw.rectangle((x, y, x + width, y + height), ink)
        is_light = np.dot(ink, (0.3, 0.59, 0.11)) > 140
        middle = (x + width / 2, y + height / 2)
        draw.text(middle, text, "black" if is_light else "white", font, anchor="mm")

    for mark in sorted(marks, key=lambda mark: mark.player == speaker):
        ink, speaking = colour(mark.player), mark.player == speaker
        left, top, right, bottom = np.multiply(mark.box, picture.size * 2).tolist()
        if drawn in ("boxes", "both"):
            thickness = unit * (3 if speaking else 1)
            draw.rectangle((left, top, right, bottom), outline=ink, width=thickness)
        keypoints = mark.keypoints if drawn in ("keypoints", "both") else {}
        points = {k: (x * picture.width, y * picture.height) for k, (x, y) in keypoints.items()}
        for a, b in BONES:
            if a in points and b in points:
                draw.line((points[a], points[b]), ink, unit)
        for name, point in points.items():
            draw.circle(point, unit * (1 if name.endswith(("eye", "nose")) else 2), ink)
        tag(label(mark.player), left, top - 5 - 8 * unit, ink)
        if speaking:
            tag("speaking", left, bottom, ink)
