"""Words from a few seconds of speech, with whisperx's model."""

import hashlib
import warnings
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from sidecue_models.files.cache import build_once, loading
from sidecue_models.files.hub import model_folder
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.tape import RATE, Samples
from sidecue_models.settings import ModelSettings

LONGEST_SAMPLES = 15 * RATE
MEL_HOP = 160
TOKENS_PER_SECOND = 8  # twice the rate of fast speech; the cap ends a loop
LOOP_WORDS = 3  # the same word so many times running, with no comma between
ECHO_WORDS, ECHO_WORDS_PER_SECOND = 4, 11  # nobody says so many so fast
# Whisper's own defaults for "this was not speech", and a floor under which words are guesses.
NO_SPEECH, UNSURE_LOGPROB, GARBLED_LOGPROB = 0.6, -1.0, -1.8
ON_NOISE = "you"  # what it writes, with confidence and no capital, when there is nothing to hear
# How much less likely than its own reading Whisper may find one with the wearer's name, in nats.
# A lone word has no sentence to vouch for it: "gosh" is 4.5 from "Josh".
NAME_COST, LONE_NAME_COST = 7.0, 3.0
# The same for a comma. It costs under 2 in "Where did you park Sam?", and 7 in "Did you call Sam?".
COMMA_COST = 2.0
# Speech has about three words a second. Under one, Whisper gave up at somebody else's "yeah", or
# there was no speech.
SPARSE_AFTER_SECONDS, FEWEST_WORDS_PER_SECOND, SKIPPED_SECONDS = 2.5, 1.0, 0.8
SENTENCE_ENDS = (".", "?", "!")


@dataclass(frozen=True)
class Word:
    text: str  # with its punctuation
    start: float  # seconds into the samples
    end: float


class Recogniser:
    def __init__(self, settings: ModelSettings) -> None:
        with warnings.catch_warnings(action="ignore"):
            from faster_whisper.tokenizer import Tokenizer
            from whisperx.asr import WhisperModel
            from whisperx.audio import log_mel_spectrogram

        with loading(f"the speech model {settings.whisper}", "SIDECUE_WHISPER"):
            folder = converted(settings)
            self._whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1)
        self._mel, self._window = log_mel_spectrogram, settings.whisper_seconds * RATE
        multilingual = self._whisper.model.is_multilingual
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", "en")
        self._suppressed = [-1, *self._tokenizer.non_speech_tokens]

    def words(self, samples: Samples, timed: bool, names: WearerNames | None = None) -> list[Word]:
        """Unless `timed`, the words of a lone sentence all get the whole span, to save time."""
        samples = samples[:LONGEST_SAMPLES]
        words = self._read(samples, timed, names)
        seconds, text = len(samples) / RATE, " ".join(word.text for word in words)
        fewest = FEWEST_WORDS_PER_SECOND * seconds if seconds >= SPARSE_AFTER_SECONDS else 0
        if not 0 < len(words) < fewest or (names and names.mark(text) != text):
            return words
        later = self._read(samples[round(SKIPPED_SECONDS * RATE) :], timed, names)
        if len(later) > len(words) + 1:
            return [Word(w.text, w.start + SKIPPED_SECONDS, w.end + SKIPPED_SECONDS) for w in later]
        return words if len(words) >= fewest / 2 else []

    def _read(self, samples: Samples, timed: bool, names: WearerNames | None) -> list[Word]:
        seconds = len(samples) / RATE
        levelled = samples * (0.5 / max(float(np.abs(samples).max(initial=0)), 1e-3))
        # With less silence than speech, Whisper may miss the end and say a sentence again.
        padding = max(self._window - len(samples), len(samples))
        mel = self._mel(levelled, self._whisper.model.n_mels, padding)
        encoded = self._whisper.encode(mel.numpy())
        # First with no earlier text and no hint: on noise, Whisper repeats whatever it is given.
        tokens = self._decode(encoded, seconds)
        frames = len(samples) // MEL_HOP
        if tokens and names and names.hint:
            tokens = self._with_names(encoded, frames, tokens, names)
        texts = self._tokenizer.decode(tokens).split()
        if not timed and not any(text.endswith(SENTENCE_ENDS) for text in texts[:-1]):
            return without_loops([Word(text, 0, seconds) for text in texts])
        if not texts:
            return []
        words: list[Word] = []
        for piece in self._whisper.find_alignment(self._tokenizer, [tokens], encoded, frames)[0]:
            if words and not piece["word"].startswith(" "):  # punctuation, or the rest of a word
                words[-1] = Word(words[-1].text + piece["word"], words[-1].start, words[-1].end)
            else:
                words.append(
                    Word(piece["word"].strip(), float(piece["start"]), float(piece["end"]))
                )
        return without_loops(without_echo(words, seconds))

    def _with_names(
        self, encoded: Any, frames: int, tokens: list[int], names: WearerNames
    ) -> list[int]:
        """Put back a misheard name, and the comma that tells a call from talk about its owner."""

        def cost(reading: list[int]) -> float:
            own, other = (
                self._whisper.model.align(encoded, self._tokenizer.sot_sequence, [each], frames)[0]
                for each in (tokens, reading)
            )
            return _surprise(other.text_token_probs) - _surprise(own.text_token_probs)

        if names.mark(plain := self._tokenizer.decode(tokens)) == plain:
            hinted = self._decode(encoded, frames * MEL_HOP / RATE, names.hint)
            text = self._tokenizer.decode(hinted)
            allowed = NAME_COST if len(text.split()) > 1 else LONE_NAME_COST
            if names.were_misheard(plain, text) and cost(hinted) <= allowed:
                tokens = hinted
        if call := names.as_call(self._tokenizer.decode(tokens)):
            called: list[int] = self._tokenizer.encode(call)
            return called if cost(called) <= COMMA_COST else tokens
        return tokens

    def _decode(self, encoded: Any, seconds: float, hint: str | None = None) -> list[int]:
        prompt = self._whisper.get_prompt(self._tokenizer, [], True, hotwords=hint)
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
        logprob = result.scores[0] * len(tokens) / (len(tokens) + 1)
        floor = UNSURE_LOGPROB if result.no_speech_prob > NO_SPEECH else GARBLED_LOGPROB
        is_guess = logprob <= floor or self._tokenizer.decode(tokens).strip() == ON_NOISE
        return [] if is_guess else tokens


def _surprise(chances: list[float]) -> float:
    return float(-np.log(np.add(chances, 1e-12)).sum())


def without_echo(words: list[Word], seconds: float) -> list[Word]:
    """Whisper may reach the end of the sound and say a sentence again, which then has no time."""
    for i in range(1, len(words) - ECHO_WORDS + 1):
        is_too_fast = len(words) - i > ECHO_WORDS_PER_SECOND * (seconds - words[i].start)
        if is_too_fast and words[i - 1].text.endswith(SENTENCE_ENDS):
            return words[:i]
    return words


def without_loops(words: list[Word]) -> list[Word]:
    """Given a lone word, such as a name, Whisper may write it over and over."""
    runs = (list(run) for _, run in groupby(words, lambda word: word.text))
    return [word for run in runs for word in (run[:1] if len(run) >= LOOP_WORDS else run)]


def converted(settings: ModelSettings) -> Path:
    """The model in CTranslate2's format, converted the first time that it is used."""
    if (Path(settings.whisper) / "model.bin").exists():
        return Path(settings.whisper)

    def convert(target: Path) -> None:
        from ctranslate2.converters import TransformersConverter

        extras = ["tokenizer.json", "preprocessor_config.json"]
        with model_folder(settings.whisper, settings.cache) as source:
            converter = TransformersConverter(str(source), copy_files=extras)
            converter.convert(str(target), quantization="int8")

    name = hashlib.sha256(settings.whisper.encode()).hexdigest()[:12]
    return build_once(settings.cache / f"whisper-{name}", convert)
