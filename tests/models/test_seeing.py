from dataclasses import replace
from io import BytesIO
from itertools import cycle, islice
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_bridge.recording import Recording
from sidecue_models.errors import DataError
from sidecue_models.people.players import colour
from sidecue_models.referent.frames import FRAME_SIZE, marks_of, prompted_frames
from sidecue_models.referent.style import Style
from sidecue_models.seeing.liveness import STILL_SECONDS, Liveness
from sidecue_models.seeing.motion import CameraMotion, in_grey
from sidecue_models.seeing.sighting import Face
from sidecue_models.seeing.sighting_buffer import SightingBuffer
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


def jpeg(picture):
    picture.save(buffer := BytesIO(), "JPEG")
    return buffer.getvalue()


def test_known_faces_are_followed_through_a_pan_with_few_searches(stages, still, monkeypatch):
    monkeypatch.setattr(stages.detectors, "search", search := Mock(wraps=stages.detectors.search))
    monkeypatch.setattr(stages.detectors, "body", body := Mock(wraps=stages.detectors.body))
    pans = [0] * 5 + [-50, 0, 50, 0, -50] + [0] * 5
    seen = watch(stages, [still.rotate(0, translate=(x, 0)) for x in pans], step=0.1)[4:]
    assert all(from_left(sighting) == from_left(seen[0]) for sighting in seen)
    yaws = [[face.yaw for _, face in sorted(sighting.faces.items())] for sighting in seen]
    assert np.ptp(yaws, axis=0).max() < 4
    assert (search.call_count, body.call_count) == (3, 3)


def test_the_cameras_motion_is_measured(still):
    (motion := CameraMotion()).shift(in_grey(still))
    moved = motion.shift(in_grey(still.rotate(0, translate=(-96, 27))))
    assert moved == pytest.approx((-0.1, 0.05), abs=0.01)


def test_faces_of_30_pixels_are_found_when_they_arrive_and_then_kept(stages, still):
    (far := (empty := Image.new("RGB", (1280, 720), "grey")).copy()).paste(
        still.resize((280, 158), Image.Resampling.BOX), (900, 480)
    )
    seen = watch(stages, [empty] + [far] * 30, step=0.2)[-5:]
    assert [len(sighting.faces) for sighting in seen] == [3] * 5
    assert max(face.box[2] - face.box[0] for face in seen[-1].faces.values()) * 1280 < 33


def test_a_far_newcomer_is_found_while_the_camera_stays_on_near_people(stages, still):
    (near := Image.new("RGB", (1280, 720), "grey")).paste(still, (0, 0))
    (both := near.copy()).paste(still.resize((280, 158), Image.Resampling.BOX), (980, 550))
    seen = watch(stages, [near] * 3 + [both] * 55, step=0.2)
    assert [len(seen[i].faces) for i in (2, -1)] == [3, 6]


def test_a_settled_view_is_searched_seldom_and_only_a_speakers_eyes_are_read(
    stages, still, monkeypatch
):
    follow, openings = stages.detectors.follow, cycle([0, 0.03])

    def left_one_talks(picture, crop):
        face = follow(picture, crop)
        return replace(face, mouth=next(openings)) if face.x < 0.35 else face

    monkeypatch.setattr(stages.detectors, "follow", left_one_talks)
    monkeypatch.setattr(stages.detectors, "eyes", lambda picture, face: 20.0)
    monkeypatch.setattr(stages.detectors, "search", search := Mock(wraps=stages.detectors.search))
    seen = watch(stages, [still] * 40, step=0.1)
    assert [[s.faces[t].eyes for t in from_left(s)] for s in (seen[10], seen[-1])] == [
        [20, 20, 20],
        [20, 0, 0],
    ]
    assert search.call_count == 4


def test_a_listeners_face_is_measured_in_every_other_frame(stages, still, monkeypatch):
    follow, openings, measured = stages.detectors.follow, cycle([0, 0.03]), []

    def left_one_talks(picture, crop):
        measured.append((face := follow(picture, crop)).x < 0.35)
        return replace(face, mouth=next(openings)) if measured[-1] else face

    monkeypatch.setattr(stages.detectors, "follow", left_one_talks)
    viewer = Viewer(stages.detectors)
    for i in range(40):
        if i == 20:
            measured.clear()
        seen = viewer.see(i / 10, still.rotate(0, translate=(-i, 0)))
    assert (measured.count(True), measured.count(False), len(seen.faces)) == (20, 2 * 10, 3)


def test_a_deserted_view_is_not_searched_again_until_somebody_enters(stages, still, monkeypatch):
    monkeypatch.setattr(stages.detectors, "search", search := Mock(wraps=stages.detectors.search))
    (far := (empty := Image.new("RGB", (1280, 720), "grey")).copy()).paste(
        still.resize((280, 158), Image.Resampling.BOX), (900, 480)
    )
    watch(stages, [empty] * 30, step=2)
    assert search.call_count == 4
    assert len(watch(stages, [empty] * 10 + [far] * 4, step=2)[-1].faces) == 3


def test_in_silence_few_frames_are_looked_at_and_fewer_with_nobody_there(stages, still):
    def looked_at(picture, closely):
        viewer, frame = Viewer(stages.detectors), jpeg(picture)
        return sum(viewer.look(i / 10, frame, closely=closely) is not None for i in range(20))

    empty = Image.new("RGB", still.size)
    assert (looked_at(empty, True), looked_at(still, False), looked_at(empty, False)) == (20, 4, 2)


@pytest.mark.parametrize("cover", ["#9cc4e4", "#c08868", "black"])
def test_a_mask_or_a_hand_over_the_mouth_makes_no_new_track(stages, still, cover):
    masked = still.copy()
    for face in stages.detectors.faces(still):
        left, top, right, bottom = np.multiply(face.box, still.size * 2)
        ImageDraw.Draw(masked).rectangle((left, 0.4 * top + 0.6 * bottom, right, bottom), cover)
    away = Image.new("RGB", still.size)
    seen = watch(stages, [still, still, masked, away, masked, masked, still], step=3)
    assert seen[-1].places.keys() == seen[1].places.keys()
    assert len(seen[-2].faces) >= 2


def test_a_poster_is_still_and_people_are_not(stages, still):
    poster = [still.rotate(0, translate=(7 * (i % 5), 0)) for i in range(18)]
    seen = watch(stages, poster, step=1)
    assert (seen[5].still, seen[-1].still) == (frozenset(), seen[-1].faces.keys())
    people = (picture.image for picture in islice(Recording(SCENE).pictures(1), 18))
    assert watch(stages, people, step=1)[-1].still == frozenset()


@pytest.mark.parametrize("sign", [{"yaw": 20}, {"pitch": -15}, {"mouth": 0.05}, {"eyelids": 0.02}])
def test_one_sign_of_life_lasts(sign):
    def face(**changed):
        usual = {"yaw": 0, "pitch": 0, "mouth": 0, "eyelids": 0.05}
        return Face((0.1, 0.1, 0.3, 0.4), keypoints={}, **usual | changed)

    liveness, rest = Liveness(), [face()] * 2 * int(STILL_SECONDS)
    stills = []
    for time, shown in enumerate([*rest, face(**sign), face(**sign), *rest]):
        liveness.add(time, shown, 540)
        stills.append(liveness.is_still)
    assert stills[len(rest) - 1]
    assert not any(stills[len(rest) + 1 :])


def test_the_eyes_add_to_the_head_where_they_show(stages, still):
    def eyes(picture):
        face = min(stages.detectors.faces(picture), key=lambda face: abs(face.yaw))
        return stages.detectors.eyes(picture, face)

    glancing, face = still.copy(), min(stages.detectors.faces(still), key=lambda face: face.x)
    right, left = (np.multiply(face.keypoints[k], still.size) for k in ("right_eye", "left_eye"))
    width = 0.31 * (left - right)[0]
    for x, y in (right, left - (width, 0)):  # paint each iris at the right of its eye
        draw, r = ImageDraw.Draw(glancing), 0.2 * width
        draw.ellipse((x, y - r, x + width, y + r), "#dcd4cc")
        draw.ellipse((x + 0.7 * width - r, y - r, x + 0.7 * width + r, y + r), "#20140c")
    assert abs(eyes(still)) < 8 < 15 < eyes(glancing)
    assert eyes(ImageOps.mirror(glancing)) < -15
    assert eyes(glancing.reduce(3)) == 0


def test_a_prompted_frame_has_each_players_colour_and_marks_the_speaker(stages, still):
    seen = watch(stages, [still] * 2)[-1]
    players = dict(zip(from_left(seen), (1, 2, 5), strict=True))
    (lookback := SightingBuffer()).add(seen)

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


@pytest.mark.parametrize(("arrives", "is_known"), [("bbaf2n", True), ("brbk7n", False)])
def test_a_stranger_in_a_vacated_seat_gets_a_track_of_their_own(stages, data, arrives, is_known):
    def seated(name, frame):
        return [*Recording(data / "video" / "grid" / f"{name}.mpg").pictures(1)][frame].image

    first, second = seated("bbaf2n", 0), seated(arrives, 2)
    seen = watch(stages, [first] * 2 + [Image.new("RGB", first.size)] * 6 + [second] * 2, step=1)
    assert len(seen[1].faces) == len(seen[-1].faces) == 1
    assert (seen[1].faces.keys() == seen[-1].faces.keys()) == is_known
