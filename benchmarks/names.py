"""How often a call by name is cued, and how often talk about the wearer is taken for one.

    uv run --with piper-tts benchmarks/names.py

Each sentence is spoken by Piper after a remark in another voice, in a session of its own, with the
wearer's name set and no camera. The sentences are model-written.
"""

from contextlib import closing
from itertools import cycle

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from sidecue_backend.session.core import Session
from sidecue_backend.session.pcm import Audio
from sidecue_bridge.protocol import Cue, Hello, Turn, Wearer
from sidecue_bridge.recording import AUDIO
from sidecue_models.settings import ModelSettings
from sidecue_models.stages import Stages

NAMES = """Amara Henry Lin Pavel Rose Carlos Samira Liam Keiko Declan Nadia Kofi Holly Arjun Lucia
Ezra Megan Rafael Astrid Hassan Molly Viktor Imani Jack""".split()
VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
HISS = 0.002  # no microphone gives pure zeros between the words
REMARK = "The bus was late again this morning."
SENTENCES = {
    "Calls cued": [
        "{}, did you bring the charger?",
        "What time do you finish, {}?",
        "Hey {}, come and look at this.",
        "Could you pass the water, {}?",
    ],
    "Talk about the wearer cued": [
        "I saw {} at the station yesterday.",
        "{} said it would rain all week.",
        "Has anyone asked {} about the tickets?",
        "Have you seen {}?",
    ],
}


def load_voice(name: str) -> PiperVoice:
    region, speaker, quality = name.split("-")
    stem = f"en/{region}/{speaker}/{quality}/{name}.onnx"
    files = (hf_hub_download("rhasspy/piper-voices", stem + end) for end in ("", ".json"))
    return PiperVoice.load(*files)


def spoken(voice: PiperVoice, text: str) -> np.ndarray:
    """With a second of silence after it."""
    samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    return np.pad(soxr.resample(samples / 4, voice.config.sample_rate, AUDIO.rate), (0, AUDIO.rate))


def heard(stages: Stages, name: str, sound: np.ndarray) -> tuple[bool, list[tuple[str, float]]]:
    """Whether it was cued, and each turn after the remark, with its chance for the wearer."""
    session = Session(stages, Hello(token="", audio=AUDIO, wearer=Wearer(names=[name])))
    sound = sound + np.random.default_rng(0).normal(0, HISS, len(sound)).astype(np.float32)
    told = list(session.tell(session.feed(Audio(0, sound)), None))
    turns = [(turn.text, turn.to.get("Player0", 0)) for turn in told if isinstance(turn, Turn)]
    return any(isinstance(message, Cue) for message in told), turns[1:]


def main() -> None:
    voices = [load_voice(name) for name in VOICES]
    remarks = [spoken(voice, REMARK) for voice in (*voices[1:], voices[0])]
    with closing(Stages.load(ModelSettings())) as stages:
        for figure, forms in SENTENCES.items():
            count, speakers = 0, cycle(zip(voices, remarks, strict=True))
            for name, form, (voice, remark) in zip(NAMES, cycle(forms), speakers):
                text = form.format(name)
                cued, turns = heard(stages, name, np.concatenate([remark, spoken(voice, text)]))
                print("cued" if cued else "    ", text, turns, flush=True)
                count += cued
            print(f"{figure}: {count} of {len(NAMES)}\n")


if __name__ == "__main__":
    main()
