from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageOps

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_bridge.recording import Recording
from sidecue_models.errors import DataError
from sidecue_models.people.players import colour
from sidecue_models.referent.frames import FRAME_SIZE, marks_of, prompted_frames
from sidecue_models.referent.style import Style
from sidecue_models.seeing.lookback import Lookback
from sidecue_models.seeing.viewer import Viewer, decode


@pytest.fixture(scope="module")
def still():
    """The left person faces the camera, and the other two face her."""
    return next(p.image for p in Recording(SCENE).pictures(1) if p.time >= 13)


def watch(stages, pictures, step=0.3):
    viewer = Viewer(stages.detectors)
    return [viewer.see(i * step, picture) for i, picture in enumerate(pictures)]


def from_left(sighting):
    return sorted(sighting.faces, key=lambda track: sighting.faces[track].x)


def test_the_real_detectors_find_heads_directions_and_shoulders(stages, still):
    seen = watch(stages, [still] * 2)[-1]
    left, middle, right = (seen.faces[track] for track in from_left(seen))
    assert left.is_towards_camera
    assert max(middle.yaw, right.yaw) < -20
    for face in (left, middle, right):
        shoulders = face.keypoints["right_shoulder"], face.keypoints["left_shoulder"]
        assert shoulders[0][0] < face.x < shoulders[1][0]


@pytest.mark.parametrize("step", [0.3, 5])
def test_tracks_hold_while_the_wearer_looks_away_and_back(stages, still, step):
    def turned(pixels):
        return still.crop((pixels, 0, pixels + still.width, still.height))

    seen = watch(stages, map(turned, (0, 0, 300, 620, 2000, 2000, -300, 0)), step)
    left, middle, right = from_left(seen[1])
    assert [from_left(s) for s in seen[2:]] == [
        [middle, right],
        [right],
        [],
        [],
        [left, middle],
        [left, middle, right],
    ]


def test_tracks_follow_two_people_who_swap_seats(stages, still):
    swapped = still.copy()
    swapped.paste(still.crop((660, 0, 960, 540)), (40, 0))
    swapped.paste(still.crop((40, 0, 340, 540)), (660, 0))
    seen = watch(stages, [still, still, Image.new("RGB", still.size), swapped], step=3)
    assert from_left(seen[-1]) == from_left(seen[1])[::-1]


def test_real_footage_gives_tracked_people(stages, data):
    pictures = Recording(data / "video" / "his_girl_friday.mp4").pictures(10)
    assert 2 <= len(watch(stages, (p.image for p in pictures), step=0.1)[-1].places) <= 3


def test_a_prompted_frame_has_each_players_colour_and_marks_the_speaker(stages, still):
    seen = watch(stages, [still] * 2)[-1]
    players = dict(zip(from_left(seen), (1, 2, 5), strict=True))
    (lookback := Lookback()).add(seen)

    def inked(speaker, player):
        [frame] = prompted_frames(lookback, 0, 1, speaker, lambda s: marks_of(s, players), Style())
        assert frame.size == FRAME_SIZE
        return (np.asarray(frame) == colour(player)).all(axis=-1).sum()

    assert min(inked(None, player) for player in (1, 2, 5)) > 300 > inked(None, 4)
    assert inked(2, 2) > 1.5 * inked(None, 2)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_comes_out_upright(still, orientation):
    exif, stored = Image.Exif(), still.copy()
    stored.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)  # the inverse
    exif[274] = orientation
    ImageOps.exif_transpose(stored).save(buffer := BytesIO(), "JPEG", exif=exif)
    assert np.abs(np.asarray(decode(buffer.getvalue()), int) - np.asarray(still)).mean() < 3


def test_a_mirrored_camera_is_put_right(still):
    ImageOps.mirror(still).save(buffer := BytesIO(), "JPEG")
    assert np.abs(np.asarray(decode(buffer.getvalue(), True), int) - np.asarray(still)).mean() < 3


def test_a_phone_photo_is_scaled_and_a_giant_is_refused():
    Image.new("L", (4032, 3024)).save(photo := BytesIO(), "JPEG")
    assert decode(photo.getvalue()).size == (1280, 960)
    Image.new("L", (8000, 8000)).save(giant := BytesIO(), "JPEG")
    with pytest.raises(DataError, match="pixels"):
        decode(giant.getvalue())
