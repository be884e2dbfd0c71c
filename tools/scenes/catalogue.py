"""Every set of scenes, by name. A scene and its room are the same each time that they are made."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from tools.scenes import speech
from tools.scenes.conversations import Scene, acted, annotations, meeting, reading, seeded
from tools.scenes.dubbing import murmur
from tools.scenes.faces import HELD_OUT_FACES
from tools.scenes.room import HELD_OUT_NOISES, TRAINING_NOISES, Room
from tools.scenes.script import Script, in_folder

TRAINING_MEETINGS = ("ES2008a", "IS1001a", "IS1001b", "IS1001c", "IS1006b", "IS1006d", "TS3005a")
HELD_OUT_MEETINGS = ("IS1008a", "IS1008b", "IS1008c", "IS1008d")
WINDOW_SECONDS, REAL_WINDOW_SECONDS = 150, 80


@dataclass(frozen=True)
class Entry:
    title: str
    scene: Callable[[], Scene]
    room: Callable[[list[str], np.random.Generator], Room]
    is_read: bool = True  # by Whisper. Where only the voices are fitted on, a stand-in saves time
    faces: list[str] | None = None  # if it is filmed; that takes as long again as to hear it
    is_dubbed: bool = False  # no model hears it
    has_other_seats: bool = False  # it is also recorded with each other person as the wearer


_training_room = partial(Room.any, noises=TRAINING_NOISES)


def is_lively(title: str) -> bool:
    return bool(seeded(title, "manner").random() < 0.5)


def has_noise(title: str) -> bool:
    return bool(seeded(title, "noise").random() < 0.5)


def _scripts(folder: str) -> list[Script]:
    return sorted(in_folder(folder), key=lambda script: seeded(script.title).random())


def _spoken(script: Script, speakers: list[speech.Speaker]) -> Scene:
    cast = script.cast(speakers)
    return acted(script, lambda role, text: cast[role].say(text), is_lively(script.title))


def _read(script: Script, held_out: bool) -> Scene:
    needed = Counter()
    for line in script.lines:
        needed[line.speaker] += len(line.text) / 16
    read = reading(needed, held_out, seeded(script.title))
    return acted(script, lambda role, text: read(role, len(text) / 16), is_lively(script.title))


def everyday(folder: str = "train") -> Iterator[Entry]:
    """The shortest come first, since they have the most questions for their length."""
    for script in sorted(_scripts(folder), key=lambda script: len(script.lines)):
        made = partial(_spoken, script, speech.PIPER)
        yield Entry(script.title, made, _training_room, has_other_seats=True)


def everyday_test(folder: str = "test") -> Iterator[Entry]:
    """Half are lively, in a simulated room. Half have a restaurant 15 dB under them."""
    for script in _scripts(folder):
        kind = Room.simulated if is_lively(script.title) else Room.plain
        noise = HELD_OUT_NOISES[0] if has_noise(script.title) else None
        room = partial(kind, noise=noise, noise_db=15)
        made = partial(_spoken, script, speech.KOKORO_HELD_OUT)
        yield Entry(script.title, made, room, faces=HELD_OUT_FACES)


def unspoken(folder: str = "unspoken") -> Iterator[Entry]:
    for script in _scripts(folder):
        made = partial(acted, script, murmur, is_lively(script.title))
        yield Entry(script.title, made, _training_room, is_dubbed=True)


def _watched_seconds(name: str) -> int:
    return int(min(max(end for _, end, _ in looks) for looks in annotations(name)[1].values()))


def _windows(names: tuple[str, ...], seconds: int) -> list[tuple[str, int, int]]:
    """Each meeting cut into windows, with the number of questions to one or two people in each."""
    found = []
    for name in names:
        turns, _ = annotations(name)
        asked = [t.start for t in turns if (t.act or "")[:3] == "el." and 0 < len(t.to or ()) < 3]
        for start in range(30, _watched_seconds(name) - seconds // 2, seconds):
            found.append((name, start, sum(start <= at < start + seconds - 4 for at in asked)))
    return found


def meetings() -> Iterator[Entry]:
    """The windows with the most questions come first, so that a part of the set is worth having."""
    for name, start, _ in sorted(
        _windows(TRAINING_MEETINGS, WINDOW_SECONDS), key=lambda window: -window[2]
    ):
        room = partial(Room.plain, noise=None, noise_db=0)
        made = partial(meeting, name, start, WINDOW_SECONDS)
        yield Entry(f"{name}-{start}", made, room, has_other_seats=True)


def whole_meetings(is_dubbed: bool = False) -> Iterator[Entry]:
    """As far as their gaze is annotated."""
    for name in HELD_OUT_MEETINGS:
        room = partial(Room.plain, noise=None, noise_db=0)
        made = partial(meeting, name, 0, _watched_seconds(name))
        yield Entry(f"{name}-0", made, room, is_dubbed=is_dubbed, has_other_seats=True)


def real_voices(held_out: bool = False) -> Iterator[Entry]:
    """By turns with a meeting's timing and a script's. Held-out ones all have noise at 10 dB."""
    noisy = partial(Room.simulated, noise=HELD_OUT_NOISES[0], noise_db=10)
    room = noisy if held_out else _training_room
    windows = _windows(HELD_OUT_MEETINGS if held_out else TRAINING_MEETINGS, REAL_WINDOW_SECONDS)
    windows.sort(key=lambda window: seeded(window).random())
    for (name, start, _), script in zip(
        windows, _scripts("test" if held_out else "train"), strict=False
    ):
        made = partial(meeting, name, start, REAL_WINDOW_SECONDS, held_out)
        yield Entry(f"{name}-{start}", made, room, is_read=held_out)
        yield Entry(script.title, partial(_read, script, held_out), room, is_read=held_out)


# Each set, and how many of its scenes are recorded.
SETS: dict[str, tuple[Callable[[], Iterator[Entry]], int]] = {
    "everyday": (everyday, 120),
    "everyday-test": (everyday_test, 36),
    "varied": (partial(everyday, "varied"), 59),
    "varied-test": (partial(everyday_test, "varied-test"), 32),
    "plain-test": (partial(everyday_test, "plain-test"), 44),
    "unspoken": (unspoken, 300),
    "assorted": (partial(unspoken, "assorted"), 1707),
    "pooling": (partial(unspoken, "pooling"), 220),
    "unspoken-test": (partial(unspoken, "unspoken-test"), 200),
    "meetings": (meetings, 54),
    "meetings-test": (whole_meetings, 4),
    "dubbed-meetings-test": (partial(whole_meetings, is_dubbed=True), 4),
    "voices": (real_voices, 90),
    "voices-test": (partial(real_voices, held_out=True), 12),
}


def entries(name: str) -> list[Entry]:
    make, count = SETS[name]
    return list(islice(make(), count))
