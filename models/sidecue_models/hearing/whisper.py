"""Whisper in CTranslate2, pass by pass: encode, decode, time the words, score another reading."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sidecue_models.files.cache import announce, build_once, loading
from sidecue_models.files.child_process import in_child_process
from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.audio_buffer import RATE, Samples
from sidecue_models.settings import ModelSettings

MEL_HOP, MEL_SPAN = 160, 400  # samples
TOKENS_PER_SECOND = 8  # twice the rate of fast speech; the cap ends a loop
# Whisper's own defaults for "this was not speech", and a floor under which words are guesses.
NO_SPEECH, UNSURE_LOGPROB, GARBLED_LOGPROB = 0.6, -1.0, -1.8
ON_NOISE = "you"  # what it writes, with confidence and no capital, when there is nothing to hear
# With less silence after the speech, Whisper may miss the end and say a sentence again.
SILENCE_SAMPLES = round(3.5 * RATE)
UNTIMED_FRAMES = 8  # CTranslate2 scores a text only by aligning it, at a cost for each frame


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
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

        with loading(f"the speech model {settings.whisper}", "SIDECUE_WHISPER"):
            folder = converted(settings)
            self._whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1)
        multilingual = self._whisper.model.is_multilingual
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", "en")
        self._suppressed = [-1, *self._tokenizer.non_speech_tokens]
        self._window = settings.whisper_seconds * RATE

    def read(self, samples: Samples) -> Reading:
        """It is given no text to go on: on noise, Whisper repeats whatever it is given."""
        seconds, encoded = len(samples) / RATE, self._whisper.encode(self._log_mel(samples))
        prompt = self._whisper.get_prompt(self._tokenizer, [], without_timestamps=True)
        [result] = self._whisper.model.generate(
            encoded,
            [prompt],
            beam_size=1,
            # CTranslate2 writes at most half of this.
            max_length=min(2 * (len(prompt) + 6 + round(TOKENS_PER_SECOND * seconds)), 448),
            no_repeat_ngram_size=5,
            suppress_tokens=self._suppressed,
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < self._tokenizer.eot]
        text, logprob = self._tokenizer.decode(tokens), result.scores[0] * len(tokens)
        floor = UNSURE_LOGPROB if result.no_speech_prob > NO_SPEECH else GARBLED_LOGPROB
        if logprob / (len(tokens) + 1) <= floor or text.strip() == ON_NOISE:
            return Reading(encoded, seconds, [], [], 0.0)
        return Reading(encoded, seconds, tokens, text.split(), logprob)

    def timed(self, reading: Reading) -> list[Word]:
        frames = round(reading.seconds * RATE) // MEL_HOP
        [pieces] = self._whisper.find_alignment(
            self._tokenizer, [reading.tokens], reading.encoded, frames
        )
        words: list[Word] = []
        for piece in pieces:
            start, end, chance = (float(piece[key]) for key in ("start", "end", "probability"))
            if words and not piece["word"].startswith(" "):  # punctuation, or the rest of a word
                last = words[-1]
                words[-1] = Word(last.text + piece["word"], last.start, last.end, last.chance)
            else:
                words.append(Word(piece["word"].strip(), start, end, chance))
        return words

    def score(self, reading: Reading, hint: str, parts: list[str]) -> list[list[float]]:
        """Each token's log probability in each part of another text for the same sound.

        It is one pass of the decoder. The hint is read as earlier text, which teaches a spelling.
        """
        tokenizer, tokens = self._tokenizer, [self._tokenizer.encode(part) for part in parts]
        start = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}"), *tokenizer.sot_sequence]
        text = [token for part in tokens for token in part]
        [result] = self._whisper.model.align(reading.encoded, start, [text], UNTIMED_FRAMES)
        logprobs = iter(np.log(np.add(result.text_token_probs, 1e-12)).tolist())
        return [[next(logprobs) for _ in part] for part in tokens]

    def _log_mel(self, samples: Samples) -> Samples:  # (mel bands, frames)
        levelled = samples * (0.5 / max(float(np.abs(samples).max(initial=0)), 1e-3))
        mel = self._whisper.feature_extractor(levelled, padding=MEL_SPAN)
        frames = max(self._window, len(samples) + SILENCE_SAMPLES) // MEL_HOP
        silence = max(mel.max() - 2, -1.5)  # what Whisper's clipping and scaling make of zeros
        return np.pad(mel, ((0, 0), (0, frames - mel.shape[1])), constant_values=silence)


def converted(settings: ModelSettings) -> Path:
    """The model in CTranslate2's format. Any other is converted the first time that it is used."""
    name = hashlib.sha256(settings.whisper.encode()).hexdigest()[:12]
    if (target := settings.cache / f"whisper-{name}").exists():
        return target
    with model_folder(settings.whisper, settings.cache) as source:
        if (source / "model.bin").exists():
            return source
        return build_once(target, partial(in_child_process, _convert, source))


def _convert(source: Path, target: Path) -> None:
    announce("Preparing the speech model for this processor")
    from ctranslate2.converters import TransformersConverter

    extras = ["tokenizer.json", "preprocessor_config.json"]
    TransformersConverter(str(source), copy_files=extras).convert(str(target), quantization="int8")
