"""The same clips through a whole session, with the wearer's name set and no camera."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from naming import speech
from naming.measuring import Clip, Room, rate, share

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import Cue, Hello, Turn, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models import trace
from sidecue_models.files.cache import build_once
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.words import Recogniser
from sidecue_models.stages import Stages

BEFORE, AFTER = RATE // 2, 2 * RATE  # of the room alone; a turn's last second look is at 1.7 s


class Sessions:
    """Each clip is heard once and its trace is kept, so another cue model is quickly measured."""

    def __init__(self, stages: Stages, room: Room, cache: Path) -> None:
        self._stages, self.room, self._folder = stages, room, cache / "traces"

    def told(self, clip: Clip) -> Iterator[tuple[Turn | Cue, float]]:
        """Each with how far into the clip the sound had run when it could be sent."""
        sound = self.room.around(clip, (BEFORE, AFTER))
        hello = Hello(token="", audio=AUDIO, wearer=Wearer(names=[clip.name]))

        def hear(path: Path) -> None:
            with trace.writing(path, trace.Header(names=[clip.name])) as recorder:
                Session(replace(self._stages, recorder=recorder), hello).feed(Audio(0, sound))

        key = hashlib.sha256(clip.name.encode() + sound.tobytes()).hexdigest()[:16]
        path = build_once(self._folder / f"{key}{trace.SUFFIX}", hear)
        session = Session(self._stages, hello)
        for record in trace.with_answers_first(trace.read_records(path)):
            for message in session.tell(session.replay(record), None):
                if isinstance(message, Turn | Cue):
                    yield message, record.heard_at - BEFORE / RATE


def count_cues(sessions: Sessions, recogniser: Recogniser, clips: list[Clip]) -> None:
    heard, kinds, delays = 0, Counter(), []
    for clip in clips:
        told = list(sessions.told(clip))
        turns = [(turn.text, turn.for_wearer) for turn, _ in told if isinstance(turn, Turn)]
        heard += any(WearerNames([clip.name]).mark(text) != text for text, _ in turns)
        cue, at = next((each for each in told if isinstance(each[0], Cue)), (None, None))
        print(f"{'Cued' if cue else 'No cue for'} {clip.label}: {turns}", flush=True)
        if cue:
            kinds[cue.kind] += 1
            if (end := _end_of_name(recogniser, clip, sessions.room)) is not None:
                delays.append(at - end)
    print(f"Name heard: {share(heard, len(clips))}")
    print(f"Cued: {share(kinds.total(), len(clips))}, {dict(kinds)}")
    if delays:
        low, high = np.quantile(delays, [0.25, 0.75])
        print(
            f"End of the name to its cue, in stream time: median {median(delays):.2f} s, "
            f"quartiles {low:.2f} and {high:.2f}, over {len(delays)} cues"
        )


def _end_of_name(recogniser: Recogniser, clip: Clip, room: Room) -> float | None:
    """In seconds into the clip. In a sentence, that is by Whisper's alignment."""
    end, names = len(clip.sound) / RATE - speech.MARGIN_SECONDS, WearerNames([clip.name])
    if clip.text == clip.name:
        return end
    for word in recogniser.words(room.around(clip), True, names):
        if names.mark(word.text) != word.text:
            return min(word.end - speech.LEAD / RATE, end)
    return None


def count_false_cues(sessions: Sessions, suspects: list[Clip], hours: float) -> None:
    """Only the pieces in which the recogniser wrote a name are played."""
    count = 0
    for clip in suspects:
        cues = [cue for cue, _ in sessions.told(clip) if isinstance(cue, Cue)]
        count += (is_cued := any("said your name" in cue.reasons for cue in cues))
        if is_cued:
            print(f"Cued {clip.name} in {clip.label}", flush=True)
    print(f"False name cues: {rate(count, hours)}")
