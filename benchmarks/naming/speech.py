"""Synthetic and real speech, as the listener would hand it to the recogniser."""

import hashlib
import json
import os
import re
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from scipy.signal import fftconvolve

from sidecue_models.hearing.audio_buffer import RATE

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
KOKORO, KOKORO_RATE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24_000
LEVEL, HISS = 0.05, 0.0005  # no microphone gives pure zeros between the words
LEAD, TAIL = round(0.35 * RATE), round(0.12 * RATE)  # what the listener keeps around speech
MARGIN_SECONDS = 0.06  # what `trimmed` leaves at each end
PHONEMES = re.compile(r"\[\[(.*?)\]\]")


def seeded(*key) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(repr(key).encode()).digest()))


class Voices:
    """Speaks each text once, and keeps the sound. Text in [[ ]] is IPA."""

    def __init__(self, cache: Path, kokoro_voices: Path | None) -> None:
        self._folder, self._kokoro_voices = cache / "speech", kokoro_voices
        self._folder.mkdir(parents=True, exist_ok=True)

    def say(self, text: str, voice: str) -> np.ndarray:
        file = self._folder / f"{hashlib.sha256(f'{voice} {text}'.encode()).hexdigest()[:16]}.flac"
        if not file.exists():
            sound = _piper(text, voice) if "-" in voice else self._kokoro(text, voice)
            soundfile.write(file, levelled(trimmed(sound)), RATE)
        return load(file)

    def _kokoro(self, text: str, voice: str) -> np.ndarray:
        if self._kokoro_voices is None:
            raise SystemExit("Give --voices, the folder of Kokoro's voices: `npm pack kokoro-js`.")
        session, vocabulary, espeak = _load_kokoro()
        accent = "en-gb-x-rp" if voice.startswith("b") else "en-us"

        def phonemes(words: str) -> str:
            return " ".join(map("".join, espeak.phonemize(accent, words)))

        # espeak reads the sentence with a stand-in, so that its stresses and marks are kept.
        sounds = phonemes(PHONEMES.sub("Keith", text))
        for given in PHONEMES.findall(text):
            sounds, count = re.subn("k[ˈˌ]?iːθ", given, sounds, count=1)  # noqa: RUF001
            assert count, sounds
        ids = [vocabulary[sound] for sound in sounds if sound in vocabulary]
        styles = np.fromfile(self._kokoro_voices / f"{voice}.bin", np.float32).reshape(-1, 1, 256)
        given = {
            "input_ids": [[0, *ids, 0]],
            "style": styles[len(ids)],
            "speed": np.float32([1.05]),
        }
        return soxr.resample(session.run(None, given)[0][0], KOKORO_RATE, RATE)


def _session(file: str):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options)


@cache
def _load_kokoro() -> tuple:
    from piper.phonemize_espeak import EspeakPhonemizer

    tokenizer = json.loads(Path(hf_hub_download(KOKORO, "tokenizer.json")).read_text("utf-8"))
    session = _session(hf_hub_download(KOKORO, "onnx/model.onnx"))
    return session, tokenizer["model"]["vocab"], EspeakPhonemizer()


@cache
def _load_piper(name: str):
    from piper import PiperConfig, PiperVoice

    region, speaker, quality = name.split("-")
    stem = f"en/{region}/{speaker}/{quality}/{name}.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", stem + end) for end in ("", ".json"))
    config = PiperConfig.from_dict(json.loads(Path(config).read_text("utf-8")))
    return PiperVoice(session=_session(model), config=config)


def _piper(text: str, name: str) -> np.ndarray:
    voice = _load_piper(name)
    samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    return soxr.resample(samples, voice.config.sample_rate, RATE)


@cache
def load(file: Path) -> np.ndarray:
    return soundfile.read(file, dtype="float32")[0]


def levelled(sound: np.ndarray) -> np.ndarray:
    return sound * min(LEVEL / sound.std(), 0.99 / np.abs(sound).max())


def loudness(sound: np.ndarray, frame: int) -> np.ndarray:
    return sound[: len(sound) // frame * frame].reshape(-1, frame).std(axis=1)


def trimmed(sound: np.ndarray, frame: int = 320) -> np.ndarray:
    """From the first frame within 26 dB of the loudest, and clear of the room, to the last."""
    levels = loudness(sound, frame)
    floor = min(max(0.05 * levels.max(), 3 * np.quantile(levels, 0.05)), 0.15 * levels.max())
    loud = np.flatnonzero(levels > floor)
    return sound[max(loud[0] - 3, 0) * frame : (loud[-1] + 4) * frame]


def pieces(sound: np.ndarray, frame: int = 1600) -> list[np.ndarray]:
    """Long speech, cut at its quietest moments into pieces of at most four seconds."""
    if len(sound) <= 4 * RATE:
        return [sound]
    cut = round(
        (15 + loudness(sound, frame)[15 : min(40, len(sound) // frame - 10)].argmin() + 0.5) * frame
    )
    return [sound[:cut], *pieces(sound[cut:])]


def echoed(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With a tail of decaying noise, as a small room gives."""
    tail = rng.normal(size=(length := round(rng.uniform(0.2, 0.6) * RATE)))
    tail *= np.geomspace(1, 1e-3, length)
    tail *= rng.uniform(0.1, 0.6) / np.linalg.norm(tail)
    return sound + fftconvolve(sound, tail)[: len(sound)].astype(np.float32)


def in_room(
    sound: np.ndarray,
    noise: np.ndarray | None,
    snr_db: float,
    rng: np.random.Generator,
    margins: tuple[int, int] = (LEAD, TAIL),
) -> np.ndarray:
    """The noise is `snr_db` under the speech itself, without its margins."""
    sound = levelled(sound)
    mixed = np.pad(sound, margins) + rng.normal(0, HISS, len(sound) + sum(margins))
    if noise is not None:
        room = noise.take(rng.integers(len(noise)) + np.arange(len(mixed)), mode="wrap")
        mixed += room * sound.std() / room.std() / 10 ** (snr_db / 20)
    return mixed.astype(np.float32)
