"""Speaks the conversation with Piper, and mixes it as the glasses would hear it."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import soxr
from conversation import Line, Seat, Turn
from huggingface_hub import hf_hub_download
from mesh import Array
from piper import PiperConfig, PiperVoice, SynthesisConfig

RATE = 16_000
# (Piper voice, pitch factor, duration factor). The wearer is one of the three, lowered.
VOICES: dict[Seat, tuple[str, float, float]] = {
    "left": ("en_US-ljspeech-medium", 1.0, 1.0),
    "middle": ("en_US-john-medium", 1.0, 1.05),
    "right": ("en_GB-cori-high", 1.0, 1.08),
    "wearer": ("en_US-ljspeech-medium", 0.72, 1.05),
}
LEAD_SECONDS, TAIL_SECONDS = 1.2, 2.0
GAP_SECONDS = (0.7, 0.9)
SPEECH_RMS = 0.035
WEARER_DB = 6


@cache
def load_voice(name: str) -> PiperVoice:
    region, speaker, quality = name.split("-")
    stem = f"en/{region}/{speaker}/{quality}/{name}.onnx"
    config = json.loads(Path(hf_hub_download("rhasspy/piper-voices", f"{stem}.json")).read_bytes())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download("rhasspy/piper-voices", stem), options)
    return PiperVoice(session=session, config=PiperConfig.from_dict(config))


def speak(line: Line) -> Array:
    name, pitch, duration = VOICES[line.speaker]
    voice = load_voice(name)
    chunks = voice.synthesize(line.text, SynthesisConfig(length_scale=duration * pitch))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    samples = soxr.resample(samples[loud[0] : loud[-1]], voice.config.sample_rate * pitch, RATE)
    return samples * SPEECH_RMS / samples.std()


def record(lines: Iterable[Line], rng: np.random.Generator) -> tuple[list[Turn], dict[Seat, Array]]:
    """Return the turns, and one dry track for each seat. Tracks last whole seconds."""
    # Piper draws its noise inside the ONNX graph.
    onnxruntime.set_seed(int(rng.integers(2**31)))
    turns, clips = [], []
    start = LEAD_SECONDS
    for line in lines:
        clips.append(speak(line))
        turns.append(Turn(line, round(start, 2), round(start + len(clips[-1]) / RATE, 2)))
        start = turns[-1].end + rng.uniform(*GAP_SECONDS)
    tracks = {seat: np.zeros(round(turns[-1].end + TAIL_SECONDS) * RATE) for seat in VOICES}
    for turn, clip in zip(turns, clips, strict=True):
        at = round(turn.start * RATE)
        tracks[turn.line.speaker][at : at + len(clip)] = clip
    return turns, tracks


def mix(tracks: dict[Seat, Array], rng: np.random.Generator) -> Array:
    """The wearer is close and dry; the others are in a small room."""
    echo = RATE * 3 // 10
    room = rng.normal(size=echo) * np.exp(-np.linspace(0, 6.9, echo))  # 60 dB down at its end
    room *= 0.3 / np.linalg.norm(room)
    room[0] = 1
    far = np.sum([track for seat, track in tracks.items() if seat != "wearer"], axis=0)
    size = len(far) + echo
    far = np.fft.irfft(np.fft.rfft(far, size) * np.fft.rfft(room, size), size)[: len(far)]
    return 10 ** (WEARER_DB / 20) * tracks["wearer"] + far + rng.normal(0, 0.0007, len(far))


def loudness(track: Array, time: float) -> float:
    """Level of the 50 ms around `time`; 1 is the mean of speech."""
    at, half = round(time * RATE), RATE // 40
    return float(track[max(at - half, 0) : at + half].std()) / SPEECH_RMS
