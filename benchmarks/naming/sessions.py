"""The same clips through a whole session, with the wearer's name set and no camera."""

import time
from collections import Counter
from collections.abc import Iterator
from statistics import median

import numpy as np
from naming import material, speech
from naming.measuring import Clip, Room, is_named, rate, share

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import Cue, Hello, Turn, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.tape import RATE
from sidecue_models.hearing.words import Recogniser
from sidecue_models.stages import Stages

MESSAGE_SAMPLES = RATE // 25
BEFORE, AFTER = RATE // 2, round(1.5 * RATE)  # of the room alone, around a clip
CLIPS_FOR_EACH_WEARER = 15


def told(stages: Stages, name: str, sound: np.ndarray) -> Iterator[tuple[object, float]]:
    """Each message, and when it would arrive if the session had one core to itself."""
    session = Session(stages, Hello(token="", audio=AUDIO, wearer=Wearer(names=[name])))
    now = 0.0
    for first in range(0, len(sound), MESSAGE_SAMPLES):
        audio = Audio(first / RATE, sound[first : first + MESSAGE_SAMPLES])
        now, began = max(now, audio.end), time.process_time()
        for message in session.tell(session.feed(audio), None):
            yield message, now + time.process_time() - began
        now += time.process_time() - began


def count_cues(stages: Stages, recogniser: Recogniser, clips: list[Clip], room: Room) -> None:
    kinds, delays = Counter(), []
    for clip in clips:
        turns = []
        for message, arrived in told(stages, clip.name, room.around(clip, (BEFORE, AFTER))):
            if isinstance(message, Turn):
                turns.append(message.text)
            elif isinstance(message, Cue):
                kinds[message.kind] += 1
                if (end := _end_of_name(recogniser, clip, room)) is not None:
                    delays.append(arrived - BEFORE / RATE - end)
                break
        else:
            print(f"No cue for {clip.label}: {turns}", flush=True)
    print(f"Cued: {share(kinds.total(), len(clips))}, {dict(kinds)}")
    if delays:
        print(f"End of the name to its cue: median {median(delays):.2f} s, over {len(delays)} cues")


def _end_of_name(recogniser: Recogniser, clip: Clip, room: Room) -> float | None:
    """In seconds into the clip, by Whisper's alignment."""
    names = WearerNames([clip.name])
    for word in recogniser.words(room.around(clip), True, names):
        if names.mark(word.text) != word.text:
            return min(word.end - speech.LEAD / RATE, len(clip.sound) / RATE)
    return None


def count_false_cues(stages: Stages, clips: list[Clip], room: Room) -> None:
    """The clips play one after another, and the wearer's name changes every so often."""
    count, seconds, names = 0, 0.0, material.LISTENERS
    for i, first in enumerate(range(0, len(clips), CLIPS_FOR_EACH_WEARER)):
        name, batch = names[i % len(names)], clips[first : first + CLIPS_FOR_EACH_WEARER]
        sound = np.concatenate([room.around(clip) for clip in batch if not is_named(clip, name)])
        seconds += len(sound) / RATE
        for message, _ in told(stages, name, sound):
            if isinstance(message, Cue) and (message.kind == "name" or _cites_name(message)):
                count += 1
                print(f"{name} after {batch[0].label}: {message.text} at {message.start:.1f} s")
    print(f"False name cues: {rate(count, seconds / 3600)}")


def _cites_name(cue: Cue) -> bool:
    return any("your name" in reason for reason in cue.reasons)
