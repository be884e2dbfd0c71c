"""Whisper, pass by pass: encode, decode, time the words, score another reading."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from sidecue_models.files.cache import announce, build_once, loading
from sidecue_models.files.child_process import in_child_process
from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.hearing.whisper_engines import ConvertedWhisper, ExportedWhisper
from sidecue_models.settings import ModelSettings

MEL_HOP, MEL_SPAN = 160, 400  # samples
TOKENS_PER_SECOND = 8  # twice the rate of fast speech; the cap ends a loop
SPARE_TOKENS, MOST_TOKENS = 8, 224
# Whisper's own defaults for "this was not speech", and a floor under which words are guesses.
NO_SPEECH, UNSURE_LOGPROB, GARBLED_LOGPROB = 0.6, -1.0, -1.8
ON_NOISE = "you"  # what it writes, with confidence and no capital, when there is nothing to hear
EXPORT_VERSION = 1  # raise it when what is exported changes


@dataclass(frozen=True)
class Word:
    text: str  # with its punctuation
    start: float  # seconds into the samples
    end: float
    # Whisper's probability for the word if it was timed, and else the mean for its reading.
    # For the wearer's name, the fitted chance that it was said.
    chance: float = 1.0


@dataclass(frozen=True)
class Reading:
    """What Whisper made of some sound, with no earlier text and no hint."""

    encoded: Any
    seconds: float
    tokens: list[int]  # none, if it was not speech
    texts: list[str]  # the words
    logprob: float  # of all the tokens

    @property
    def mean_logprob(self) -> float:
        return self.logprob / max(len(self.tokens), 1)


class Whisper:
    def __init__(self, settings: ModelSettings) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        with loading(f"the speech model {settings.whisper}", "SIDECUE_WHISPER"):
            self._engine = _engine(settings)
        self._tokenizer, self._mel = self._engine.tokenizer, FeatureExtractor(self._engine.bands)

    def read(self, samples: Samples, draft: str = "") -> Reading:
        """It is given no text to go on: on noise, Whisper repeats whatever it is given. A draft of
        the words only saves time."""
        seconds, encoded = len(samples) / RATE, self._engine.encode(self._log_mel(samples))
        most = min(SPARE_TOKENS + round(TOKENS_PER_SECOND * seconds), MOST_TOKENS)
        drafted = self._tokenizer.encode(f" {draft}") if draft else []
        tokens, logprob, no_speech = self._engine.write(encoded, most, drafted)
        text = self._tokenizer.decode(tokens)
        floor = UNSURE_LOGPROB if no_speech > NO_SPEECH else GARBLED_LOGPROB
        if logprob / (len(tokens) + 1) <= floor or text.strip() == ON_NOISE:
            return Reading(encoded, seconds, [], [], 0.0)
        return Reading(encoded, seconds, tokens, text.split(), logprob)

    def timed(self, reading: Reading) -> list[Word]:
        frames = round(reading.seconds * RATE) // MEL_HOP
        chances, times = self._engine.align(reading.encoded, reading.tokens, frames)
        words: list[Word] = []
        last = 0
        for text, tokens in zip(*self._tokenizer.split_to_word_tokens(reading.tokens), strict=True):
            first, last = last, last + len(tokens)
            if words and not text.startswith(" "):  # punctuation, or the rest of a word
                words[-1] = replace(words[-1], text=words[-1].text + text)
            else:
                chance = fmean(chances[first:last])
                words.append(Word(text.strip(), times[first], times[last], chance))
        return words

    def score(self, reading: Reading, hint: str, parts: list[str]) -> list[list[float]]:
        """Each token's log probability in each part of another text for the same sound.

        It is one pass of the decoder. The hint is read as earlier text, which teaches a spelling.
        """
        tokenizer, tokens = self._tokenizer, [self._tokenizer.encode(part) for part in parts]
        earlier = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}")] if hint else []
        chances = self._engine.chances(reading.encoded, earlier, [*chain(*tokens)])
        logprobs = iter(np.log(np.add(chances, 1e-12)).tolist())
        return [[next(logprobs) for _ in part] for part in tokens]

    def _log_mel(self, samples: Samples) -> Samples:
        seconds = self._engine.window(len(samples) / RATE)
        return log_mel(self._mel, samples, round(seconds * RATE) // MEL_HOP)


def log_mel(extractor: Any, samples: Samples, frames: int) -> Samples:  # (mel bands, frames)
    levelled = samples * (0.5 / max(float(np.abs(samples).max(initial=0)), 1e-3))
    mel = extractor(levelled, padding=MEL_SPAN)
    silence = max(mel.max() - 2, -1.5)  # what Whisper's clipping and scaling make of zeros
    return np.pad(mel, ((0, 0), (0, frames - mel.shape[1])), constant_values=silence)


def _engine(settings: ModelSettings) -> ConvertedWhisper | ExportedWhisper:
    """A model that comes in CTranslate2's format runs there. Any other is exported, once."""
    target = settings.cache / "onnx" / f"whisper-{EXPORT_VERSION}-{_digest(settings)}"
    if not target.exists():
        with model_folder(settings.whisper, settings.cache) as source:
            if (source / "model.bin").exists():
                return ConvertedWhisper(source, settings.whisper_seconds)
            build_once(target, partial(in_child_process, _export, source))
    return ExportedWhisper(target)


def _digest(settings: ModelSettings) -> str:
    return hashlib.sha256(settings.whisper.encode()).hexdigest()[:12]


def _export(source: Path, target: Path) -> None:
    from sidecue_models.hearing.whisper_exporting import write_exported

    write_exported(source, target)


def converted(settings: ModelSettings) -> Path:
    """The model in CTranslate2's format, for whisperx. Any other is converted, once."""
    if (target := settings.cache / f"whisper-{_digest(settings)}").exists():
        return target
    with model_folder(settings.whisper, settings.cache) as source:
        if (source / "model.bin").exists():
            return source
        return build_once(target, partial(in_child_process, _convert, source))


def _convert(source: Path, target: Path) -> None:
    announce("Converting the speech model for whisperx")
    from ctranslate2.converters import TransformersConverter

    extras = ["tokenizer.json", "preprocessor_config.json"]
    TransformersConverter(str(source), copy_files=extras).convert(str(target), quantization="int8")
