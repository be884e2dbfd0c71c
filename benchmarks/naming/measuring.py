"""The clips behind each figure, and what the recogniser makes of them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from naming import material, speech
from scipy.stats import binomtest, chi2

from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.words import Recogniser

TEACHER = "en_US-ljspeech-medium"


@dataclass(frozen=True)
class Clip:
    label: str
    sound: np.ndarray
    name: str = ""  # that is said in it
    text: str = ""


class Room:
    def __init__(self, data: Path, snr_db: float | None) -> None:
        file = data / "noise" / f"{material.NOISE}.opus"
        self._noise, self._snr_db = None if snr_db is None else speech.load(file), snr_db

    def around(
        self, clip: Clip, margins: tuple[int, int] = (speech.LEAD, speech.TAIL)
    ) -> np.ndarray:
        rng = speech.seeded(clip.label)
        return speech.in_room(clip.sound, self._noise, self._snr_db, rng, margins)


def alone(data: Path) -> list[Clip]:
    files = sorted(data.glob("names/alexa-*.opus"))
    return [Clip(f.stem, speech.trimmed(speech.load(f)), "Alexa", "Alexa") for f in files]


def sentences(figure: str, voices: speech.Voices, chosen: slice, rounds: int) -> list[Clip]:
    """Each name once in each round, with another sentence and another voice."""
    forms, speakers = material.TALK if figure == "talk" else material.CALLS, material.VOICES
    clips = []
    for lap, (i, name) in list(product(range(rounds), enumerate(material.NAMES)))[chosen]:
        form, voice = forms[(i + 2 * lap) % len(forms)], speakers[(i + 3 * lap) % len(speakers)]
        sound = voices.say(form.format(f"[[{material.NAMES[name]}]]"), voice)
        clips.append(Clip(f"{form.format(name)} ({voice})", sound, name))
    return clips


def others(data: Path) -> list[Clip]:
    """Read speech from speakers who were not fitted on, meetings, a game, and a restaurant.

    Only a third of the long clips, which have no words, are taken. That still makes an hour.
    """
    files = material.real_speech(data, fitting=False)
    files = [each for each in files if each[1]] + [each for each in files if not each[1]][::3]
    files += [
        (file, "") for file in sorted(data.glob("audio/*")) if file.suffix in (".flac", ".wav")
    ]
    files.append((data / "noise" / f"{material.NOISE}.opus", ""))
    return [Clip(file.stem, speech.load(file), text=text) for file, text in files]


def taught(
    recogniser: Recogniser, clips: list[Clip], voices: speech.Voices
) -> dict[str, list[str]]:
    """What the recogniser writes when a voice of the wearer's own says each name, once."""
    written = {}
    for name in {clip.name for clip in clips} & set(material.NAMES):
        sound = voices.say(f"[[{material.NAMES[name]}.]]", TEACHER)
        words = recogniser.words(speech.in_room(sound, None, 0, speech.seeded(name)), False)
        written[name] = [" ".join(word.text for word in words)]
    return written


def heard(recogniser: Recogniser, sound: np.ndarray, names: WearerNames) -> tuple[bool, str]:
    text = " ".join(word.text for word in recogniser.words(sound, False, names))
    return names.mark(text) != text, text


def count_names(recogniser: Recogniser, clips: list[Clip], room: Room, sayings: dict) -> None:
    count = 0
    for clip in clips:
        is_heard, text = heard(recogniser, room.around(clip), WearerNames([clip.name], sayings))
        count += is_heard
        if not is_heard:
            print(f"Missed {clip.label}: {text}", flush=True)
    print(f"Name heard: {share(count, len(clips))}")


def false_names(recogniser: Recogniser, clips: list[Clip], room: Room) -> tuple[list[Clip], float]:
    """The pieces in which a name was wrongly heard, and the hours of all the wearers together.

    A name that a clip's own words hold is not false. Most long clips come with no words.
    """
    wearers, found = {name: WearerNames([name]) for name in material.LISTENERS}, []
    for clip in clips:
        sound = speech.trimmed(clip.sound) if clip.text else clip.sound
        for piece in [sound] if clip.text else speech.pieces(sound):
            if not piece.any():
                continue
            placed = room.around(Clip(clip.label, piece), (speech.TAIL, speech.TAIL))
            for name, names in wearers.items():
                is_heard, text = heard(recogniser, placed, names)
                if is_heard and not is_named(clip, name):
                    found.append(Clip(clip.label, piece, name))
                    print(f"{name} in {clip.label}: {text}", flush=True)
    hours = sum(len(clip.sound) for clip in clips) / RATE / 3600
    counts = Counter(clip.name for clip in found)
    print(f"{hours:.2f} hours, for each of {len(wearers)} names: {dict(counts.most_common())}")
    print(f"False names: {rate(counts.total(), hours * len(wearers))}")
    print(f"Names with more than one an hour: {sum(n > hours for n in counts.values())}")
    return found, hours * len(wearers)


def is_named(clip: Clip, name: str) -> bool:
    is_word = name in ("Will", "Grace")  # the words are all in capitals, so these count as false
    return not is_word and name.upper() in re.findall(r"\w+", clip.text)


def share(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total}, {count / total:.0%} ({low:.0%} to {high:.0%})"


def rate(count: int, hours: float) -> str:
    """With the exact 95% interval of a Poisson count."""
    low, high = np.nan_to_num(chi2.ppf([0.025, 0.975], [2 * count, 2 * count + 2])) / 2 / hours
    return f"{count} in {hours:.1f} hours, {count / hours:.2f} an hour ({low:.2f} to {high:.2f})"
