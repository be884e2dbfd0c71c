"""Synthetic voices. Speaking is the slowest step of all, so each line is kept on disk."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig
from piper.phonemize_espeak import EspeakPhonemizer
from tools.scenes import WORK

from sidecue_models.files.cache import build_once
from sidecue_models.hearing.audio_buffer import RATE, Samples

KOKORO, KOKORO_RATE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24_000
KOKORO_STYLES = WORK / "package" / "voices"  # from `npm pack kokoro-js`, unpacked
LEVEL = 0.15
NOISE_VALUES = 2**22  # enough for a sentence of two minutes


@dataclass(frozen=True)
class Speaker:
    name: str  # one of Piper's, such as en_US-john-medium, or of Kokoro's, such as af_sky
    pitch: float = 1.0

    def say(self, text: str, pace: float = 1.0) -> Samples:
        """A higher `pace` is slower."""
        key = hashlib.sha256(f"{self}{pace:.2f}{text}".encode()).hexdigest()[:20]

        def speak(path: Path) -> None:
            engine = _piper if "-" in self.name else _kokoro
            samples, rate = engine(self.name, text, pace * self.pitch)
            loud = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
            samples = soxr.resample(samples[loud[0] : loud[-1] + 1], rate * self.pitch, RATE)
            soundfile.write(path, samples / np.abs(samples).max(), RATE)

        kept = build_once(WORK / "speech" / f"{key}.flac", speak)
        samples = soundfile.read(kept, dtype="float32")[0]
        return samples * LEVEL / samples.std()


# Piper is ten times quicker than Kokoro, so it speaks all that is trained on. Playing it faster
# or slower moves its formants too, which makes several people of each voice.
PIPER = [
    *(Speaker("en_US-john-medium", pitch) for pitch in (0.86, 1.0, 1.17, 1.38)),
    *(Speaker("en_US-ljspeech-medium", pitch) for pitch in (0.72, 0.85, 1.0, 1.16)),
]
KOKORO_TRAINING = [
    Speaker(name)
    for name in "af_alloy af_aoede af_nicole af_river am_adam am_echo bf_lily bm_fable".split()
]
KOKORO_HELD_OUT = [
    Speaker(name)
    for name in "af_bella af_nova af_sarah af_sky am_liam am_michael am_puck am_santa bf_emma "
    "bm_daniel".split()
]


@cache
def _session(repository: str, file: str, draws_noise: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    path = hf_hub_download(repository, file)
    model = _with_fixed_noise(onnx.load(path)).SerializeToString() if draws_noise else path
    return onnxruntime.InferenceSession(model, options)


def _with_fixed_noise(model: onnx.ModelProto) -> onnx.ModelProto:
    """Piper draws noise for its timing and its tone, and cannot be given a seed for each line.
    Here it reads the noise from a table, so that a line is always spoken in the same way."""
    graph, make = model.graph, onnx.helper.make_node
    for at, node in reversed([*enumerate(graph.node)]):
        if node.op_type == "RandomNormalLike":
            table, shape, size, end, flat = (f"noise {at}.{n}" for n in range(5))
            noise = np.random.default_rng(at).standard_normal(NOISE_VALUES, np.float32)
            graph.initializer.append(onnx.numpy_helper.from_array(noise, table))
            steps = (
                make("Shape", node.input, [shape]),
                make("ReduceProd", [shape], [size]),
                make("Add", [size, size], [end]),
                make("Slice", [table, size, end], [flat]),  # another part for each length
                make("Reshape", [flat, shape], node.output),
            )
            del graph.node[at]
            for step in reversed(steps):
                graph.node.insert(at, step)
    return model


@cache
def _json(repository: str, file: str) -> dict:
    return json.loads(Path(hf_hub_download(repository, file)).read_bytes())


def _piper(name: str, text: str, pace: float) -> tuple[Samples, int]:
    region, speaker, quality = name.split("-")
    place = "rhasspy/piper-voices", f"en/{region}/{speaker}/{quality}/{name}.onnx"
    config = PiperConfig.from_dict(_json(place[0], f"{place[1]}.json"))
    chunks = PiperVoice(_session(*place, draws_noise=True), config).synthesize(
        text, SynthesisConfig(length_scale=pace)
    )
    return np.concatenate([chunk.audio_float_array for chunk in chunks]), config.sample_rate


_phonemizer = cache(EspeakPhonemizer)


def _kokoro(name: str, text: str, pace: float) -> tuple[Samples, int]:
    vocabulary = _json(KOKORO, "tokenizer.json")["model"]["vocab"]
    accent = "en-gb-x-rp" if name.startswith("b") else "en-us"
    sounds = " ".join(map("".join, _phonemizer().phonemize(accent, text)))
    ids = [vocabulary[sound] for sound in sounds if sound in vocabulary]
    style = np.fromfile(KOKORO_STYLES / f"{name}.bin", np.float32).reshape(-1, 1, 256)[len(ids)]
    given = {"input_ids": [[0, *ids, 0]], "style": style, "speed": np.float32([1.05 / pace])}
    return _session(KOKORO, "onnx/model.onnx").run(None, given)[0][0], KOKORO_RATE
