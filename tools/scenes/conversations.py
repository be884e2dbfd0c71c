"""Conversations with their truth and each speaker's dry sound: everyday ones, and meetings."""

import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import reenact
from reenact import SEATS, Turn
from tools.scenes import DATA
from tools.scenes.real_voices import readers
from tools.scenes.script import Line, Script
from tools.scenes.speech import PIPER
from tools.scenes.table_talk import in_any_tone, through_one_microphone

from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.referent.mentions import called_name

EVERYONE = ["wearer", "group", "everyone"]  # the scorer takes three addressees for the group
Say = Callable[[str, str], Samples]  # from a role and its words


def seeded(*keys: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(keys).encode()))


@dataclass(frozen=True)
class Scene:
    title: str
    seconds: float
    turns: list[Turn]
    tracks: dict[str, Samples]
    seats: list[str]  # of those who are in view
    name: str | None = None
    gaze: dict[str, list[tuple]] = field(default_factory=dict)  # a meeting's own

    @property
    def names(self) -> list[str]:
        return [self.name] if self.name else []

    def seen_by(self, wearer: str, rng: np.random.Generator) -> "Scene":
        """The same talk through the glasses of whoever sat in another seat."""
        others = [role for role in ("wearer", *self.seats) if role != wearer]
        moved = dict(zip(rng.permutation(others).tolist(), self.seats, strict=True))
        moved = {role: role for role in self.tracks} | moved | {wearer: "wearer"}

        def addressees(to: list[str] | None) -> list[str] | None:
            return to if to in (None, EVERYONE) else [moved.get(role, role) for role in to]

        turns = [replace(t, speaker=moved[t.speaker], to=addressees(t.to)) for t in self.turns]
        calls = (called_name(turn.text) for turn in turns if turn.to == ["wearer"] and self.name)
        name = next(filter(None, calls), None)
        gaze = {
            moved[role]: [(start, end, moved.get(at, at)) for start, end, at in looks]
            for role, looks in self.gaze.items()
        }
        tracks = {moved[role]: track for role, track in self.tracks.items()}
        return replace(self, turns=turns, tracks=tracks, gaze=gaze, name=name)


def acted(script: Script, say: Say, is_lively: bool) -> Scene:
    """People who are lively overlap, hesitate in mid-sentence, and are slow to answer."""
    rng, spoken, now = seeded(script.title, "timing"), [], 1.0
    for line in script.lines:
        sound, now = say(line.speaker, line.text), now + line.pause
        if is_lively and spoken and not line.pause and spoken[-1][0].speaker != line.speaker:
            shift = rng.choice(
                [0, -rng.uniform(0.3, 0.9), rng.uniform(0.3, 1.1)], p=[0.6, 0.2, 0.2]
            )
            now = max(now + shift, spoken[-1][0].start + 0.4)
        if is_lively and len(sound) > 1.5 * RATE and rng.random() < 0.2:
            sound = _hesitating(sound, rng)
        end = round(now + len(sound) / RATE, 2)
        act = "el.inf" if line.asks else "inf"
        spoken.append((Turn(round(now, 2), end, line.speaker, line.text, act, _to(line)), sound))
        now = end + rng.uniform(0.1, 0.7)
    seconds = int(now) + 4
    roles = {"wearer", *script.seats, *(line.speaker for line in script.lines)}
    tracks = _tracks(sorted(roles), spoken, seconds)
    return Scene(script.title, seconds, [t for t, _ in spoken], tracks, script.seats, script.name)


def meeting(name: str, start: float, seconds: float, real: bool | None = None) -> Scene:
    """A stretch of an AMI meeting in Piper's voices or, if `real` is given, in those of real
    readers, held out or not. They keep the meeting's timing, and say what they read."""
    title = f"{name}-{start:.0f}"
    rng, (all_turns, all_gaze) = seeded(title), annotations(name)
    turns = [
        replace(turn, start=round(turn.start - start, 2), end=round(turn.end - start, 2))
        for turn in all_turns
        if turn.start >= start and turn.end <= start + seconds - 2
    ]
    gaze = {
        role: [
            (a - start, b - start, at) for a, b, at in looks if b > start and a < start + seconds
        ]
        for role, looks in all_gaze.items()
    }
    roles = ["wearer", *SEATS]
    if real is None:
        spoken = _synthetic(turns, dict(zip(roles, rng.permutation(PIPER), strict=False)))
    else:
        needed = Counter()
        for turn in turns:
            needed[turn.speaker] += turn.end - turn.start
        read = reading(needed, real, rng)
        spoken = [(turn, read(turn.speaker, turn.end - turn.start)) for turn in turns]
    return Scene(title, seconds, turns, _tracks(roles, spoken, seconds), list(SEATS), gaze=gaze)


@cache
def annotations(name: str) -> tuple[list[Turn], dict[str, list[tuple]]]:
    seat_of = dict(zip("ABCD", ("wearer", *SEATS), strict=True))
    ami = DATA / "ami"
    return reenact.read_turns(ami, name, seat_of), reenact.read_gaze(ami, name, seat_of)


def reading(
    needed: dict[str, float], held_out: bool, rng: np.random.Generator
) -> Callable[[str, float], Samples]:
    """Casts a real reader for each role, by the seconds that it needs, and gives their speech.
    Held-out readers are left as they were recorded."""
    free, left = list(rng.permutation(readers(held_out))), {}
    for role, seconds in needed.items():
        free.remove(reader := next(each for each in free if each.has_much or seconds < 16))
        left[role] = replace(reader, speed=1 if held_out else rng.uniform(0.9, 1.1)).speech()
    left = left if held_out or not left else through_one_microphone(left, rng)
    liveliness = 0 if held_out else rng.uniform(0.1, 1.1)

    def read(role: str, seconds: float) -> Samples:
        count = max(round(seconds * RATE), 320)
        said, left[role] = np.resize(left[role], count), np.roll(left[role], -count)
        said = said if held_out else in_any_tone(said, rng, liveliness)
        return said * np.minimum(1, np.minimum(np.arange(count), np.arange(count)[::-1]) / 320)

    return read


def _synthetic(turns: list[Turn], cast: dict) -> list[tuple[Turn, Samples]]:
    """Speaks each turn, and moves its times to what was spoken."""
    free_at, spoken = dict.fromkeys(cast, 0.0), []
    for turn in turns:
        pace = round(float(np.clip((turn.end - turn.start) / (len(turn.text) / 15), 0.75, 1.15)), 1)
        sound = cast[turn.speaker].say(turn.text, pace)
        turn.start = round(max(turn.start, free_at[turn.speaker]), 2)
        turn.end = free_at[turn.speaker] = round(turn.start + len(sound) / RATE, 2)
        spoken.append((turn, sound))
    return spoken


def _tracks(roles: list[str], spoken: list[tuple], seconds: float) -> dict[str, Samples]:
    tracks = {role: np.zeros(int((seconds + 1) * RATE), np.float32) for role in roles}
    for turn, sound in spoken:
        place = tracks[turn.speaker][int(turn.start * RATE) :][: len(sound)]
        place += sound[: len(place)]
    return tracks


def _to(line: Line) -> list[str] | None:
    return {"group": EVERYONE, "nobody": None}.get(line.to, [line.to])


def _hesitating(sound: Samples, rng: np.random.Generator) -> Samples:
    """With a pause at the quietest moment of its middle, which is nearly always between words."""
    third = len(sound) // 3
    at = third + np.convolve(np.abs(sound[third : 2 * third]), np.ones(480), "valid").argmin() + 240
    return np.insert(sound, at, np.zeros(int(rng.uniform(0.25, 0.6) * RATE)))
