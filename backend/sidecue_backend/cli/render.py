"""Writes a replayed recording with the prompts, the words and the cues drawn on it."""

import textwrap
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from tqdm import tqdm

from sidecue_bridge.protocol import Cue, Merge, People, ServerMessage, Turn
from sidecue_bridge.recording import AUDIO, Recording, Sound
from sidecue_models.people.players import number
from sidecue_models.referent.frames import Mark, draw_marks

Received = Sequence[tuple[ServerMessage, float | None]]

SIZE = (960, 540)
CAPTION_HEIGHT = 72
CAPTION_LINGERS_SECONDS = 1.0
LEAST_FPS = 10


class Overlay:
    """A cue appears when it arrived. Captions run with the speech, as subtitles do."""

    def __init__(self, messages: Received) -> None:
        self._people = [m for m, _ in messages if isinstance(m, People)]
        self._cues = [(at or m.end, m) for m, at in messages if isinstance(m, Cue)]
        self._turns: list[Turn] = []
        for message, _ in messages:
            if isinstance(message, Turn):
                self._turns.append(message)
            elif isinstance(message, Merge):
                renamed = {"speaker": message.into}
                self._turns = [
                    turn.model_copy(update=renamed) if turn.speaker == message.source else turn
                    for turn in self._turns
                ]

    def draw(self, time: float, picture: Image.Image, taken: float) -> Image.Image:
        """The output frame for `time`, from the newest picture, which dates from `taken`."""
        begun = self._turns[: bisect_right(self._turns, time, key=lambda turn: turn.start)]
        turn = begun[-1] if begun and time < begun[-1].end + CAPTION_LINGERS_SECONDS else None
        speaker = number(turn.speaker) if turn and turn.speaker and time < turn.end else None
        picture = ImageOps.contain(picture, SIZE).copy()
        seen = bisect_right(self._people, taken, key=lambda people: people.time)
        if seen and taken - self._people[seen - 1].time < 0.5:
            people = self._people[seen - 1].people
            draw_marks(
                picture, [Mark(number(p.player), p.box, p.keypoints) for p in people], speaker
            )

        canvas = Image.new("RGB", (SIZE[0], SIZE[1] + CAPTION_HEIGHT), (20, 20, 24))
        canvas.paste(ImageOps.pad(picture, SIZE))
        draw, middle = ImageDraw.Draw(canvas), SIZE[0] / 2
        if turn:
            caption = textwrap.fill(f"{turn.speaker or 'Someone'}: {turn.text}", 85, max_lines=2)
            place = (middle, SIZE[1] + CAPTION_HEIGHT / 2)
            draw.text(place, caption, "white", ImageFont.load_default(22), "mm", align="center")
        for shown, cue in self._cues[: bisect_right(self._cues, time, key=lambda c: c[0])][-1:]:
            if time < shown + cue.seconds:
                font, row = ImageFont.load_default(28), SIZE[1] - 66
                half = font.getlength(cue.text) / 2 + 22
                draw.rounded_rectangle(
                    (middle - half, row - 26, middle + half, row + 26), 14, (20, 20, 24)
                )
                draw.text((middle, row), cue.text, "white", font, "mm")
        return canvas


def render(recording: Recording, messages: Received, out: Path, fps: float) -> None:
    """A render that fails leaves no file, and an older one as it was."""
    with TemporaryDirectory(dir=out.absolute().parent) as scratch:
        _write(recording, Overlay(messages), draft := Path(scratch, "draft.mp4"), fps)
        draft.replace(out)


def _write(recording: Recording, overlay: Overlay, path: Path, fps: float) -> None:
    rate = max(LEAST_FPS, round(fps))
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate, options={"preset": "veryfast"})
        video.width, video.height = SIZE[0], SIZE[1] + CAPTION_HEIGHT
        audio = container.add_stream("aac", AUDIO.rate, layout="mono")
        picture, taken, count = Image.new("RGB", SIZE), 0.0, 0
        for item in tqdm(recording.media(fps), "Rendering", leave=False, disable=None):
            if not isinstance(item, Sound):
                picture, taken = item.image, item.time
                continue
            container.mux(audio.encode(_audio_frame(item)))
            while count / rate <= item.time:
                drawn = np.asarray(overlay.draw(count / rate, picture, taken))
                frame = av.VideoFrame.from_ndarray(drawn, "rgb24")
                frame.pts, count = count, count + 1
                container.mux(video.encode(frame))
        container.mux(video.encode())
        container.mux(audio.encode())


def _audio_frame(sound: Sound) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.frombuffer(sound.pcm, np.int16)[None], "s16", "mono")
    frame.sample_rate, frame.time_base = AUDIO.rate, Fraction(1, AUDIO.rate)
    frame.pts = round(sound.time * AUDIO.rate)
    return frame
