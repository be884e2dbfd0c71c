"""Whisper's passes on ONNX Runtime, or on CTranslate2 for a model that comes in its format.

Both have the same methods. `window` gives the seconds to which some speech is padded. `write` gives
the likeliest tokens, their log probability with that of the end, and the chance that there was no
speech. `chances` gives the probability of each of some tokens, after some earlier ones. `align`
gives those of the tokens that were written, and the second at which each begins and the last ends.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import softmax

from sidecue_models.errors import ModelError
from sidecue_models.files.sessions import run, session

Floats = NDArray[np.float32]

UNREPEATED_TOKENS = 5  # no run of so many is written twice
POSITION_SECONDS, SMOOTHED_POSITIONS = 0.02, 7  # the encoder has a position for two mel frames
MULTILINGUAL_TOKENS = 51_865  # an English-only model has fewer
# The exported model has the silence of a whole window built in, and needs little more.
SHORTEST_SECONDS, MARGIN_SECONDS = 2.5, 0.5
SILENCE_SECONDS = 3.5  # with less, a converted model may miss the end and say a sentence again
UNTIMED_FRAMES = 8  # CTranslate2 scores a text only by aligning it, at a cost for each frame
MOST_GUESSES = 8  # from a draft, in one pass; those after a wrong one are wasted


@dataclass
class _Heard:
    """Encoded sound, and what writing its words has left, so that timing them takes no pass."""

    keys_and_values: list[Floats]
    chances: list[float] = field(default_factory=list)
    attention: list[Floats] = field(default_factory=list)  # (head, token, position), in pieces


class ExportedWhisper:
    def __init__(self, folder: Path) -> None:
        from faster_whisper.tokenizer import Tokenizer
        from tokenizers import Tokenizer as Vocabulary

        config = json.loads((folder / "config.json").read_bytes())
        is_multilingual = config["vocab_size"] >= MULTILINGUAL_TOKENS
        vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self.tokenizer = Tokenizer(vocabulary, is_multilingual, "transcribe", "en")
        self.bands: int = config["num_mel_bins"]
        self._encoder = session(folder / "encoder.onnx", is_urgent=True)
        self._decoder = session(folder / "decoder.onnx")  # it waits on memory, and not on a core
        # Mapped, so that only the rows of words that are said take up memory.
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")
        self._positions = np.load(folder / "positions.npy")
        self._prompt = [*self.tokenizer.sot_sequence, self.tokenizer.no_timestamps]
        self._never = list(self.tokenizer.non_speech_tokens)
        self._never_first = [*self.tokenizer.encode(" "), self.tokenizer.eot]

    def window(self, seconds: float) -> float:
        return max(SHORTEST_SECONDS, seconds + MARGIN_SECONDS)

    def encode(self, mel: Floats) -> _Heard:
        return _Heard(run(self._encoder, mel[None]))

    def write(
        self, heard: _Heard, most: int, draft: Sequence[int] = ()
    ) -> tuple[list[int], float, float]:
        """A pass of the decoder costs little more for several tokens than for one. So each pass
        also checks how the draft goes on, and keeps as much of that as it would have written."""
        tokens: list[int] = []
        given, past, logprob, no_speech = self._prompt, None, 0.0, 0.0
        heard.chances, heard.attention = [], []
        while True:
            guesses = continuation(draft, tokens)
            logits, attention, past = self._decode(heard, [*given, *guesses], past)
            if not tokens:
                no_speech = float(softmax(logits[0])[self.tokenizer.no_speech])
            heard.attention.append(attention[:, : len(given)])
            for row, guess in enumerate([*guesses, None], start=len(given) - 1):
                if len(tokens) == most:
                    return tokens, logprob, no_speech
                best, chance = self._choose(logits[row], tokens)
                logprob += math.log(chance)
                if best == self.tokenizer.eot:
                    return tokens, logprob, no_speech
                tokens.append(best)
                heard.chances.append(chance)
                if best != guess:
                    break
                heard.attention.append(attention[:, row + 1 : row + 2])
            given, past = tokens[-1:], past[:, :, : len(self._prompt) + len(tokens) - 1]

    def chances(self, heard: _Heard, earlier: list[int], tokens: list[int]) -> list[float]:
        logits, *_ = self._decode(heard, [*earlier, *self._prompt, *tokens])
        chances = softmax(logits[-len(tokens) - 1 : -1, : self.tokenizer.eot], axis=-1)
        return list(chances[np.arange(len(tokens)), tokens].tolist())

    def align(
        self, heard: _Heard, tokens: list[int], frames: int
    ) -> tuple[list[float], list[float]]:
        scores = np.concatenate(heard.attention, axis=1)
        weights = softmax(scores[:, :, : max(frames // 2, 1)], axis=-1)  # (head, token, position)
        weights = (weights - weights.mean(1, keepdims=True)) / (
            weights.std(1, keepdims=True) + 1e-9
        )
        half = SMOOTHED_POSITIONS // 2
        padded = np.pad(weights[:, -len(tokens) - 1 :], ((0, 0), (0, 0), (half, half)), "reflect")
        medians = np.sort(sliding_window_view(padded, SMOOTHED_POSITIONS, axis=-1))[..., half]
        return heard.chances, [POSITION_SECONDS * at for at in onsets(-medians.mean(axis=0))]

    def _choose(self, logits: Floats, written: list[int]) -> tuple[int, float]:
        """The likeliest token that may come next, and its probability."""
        scores = logits[: self.tokenizer.eot + 1]
        scores[self._never + (repeats(written) if written else self._never_first)] = -np.inf
        best = int(scores.argmax())
        return best, 1 / float(np.exp(scores - scores[best]).sum())

    def _decode(self, heard: _Heard, tokens: list[int], past: Floats | None = None) -> list[Floats]:
        encoded = heard.keys_and_values
        if past is None:
            heads, width, _ = encoded[0].shape
            past = np.zeros((len(encoded), heads, 0, width), np.float32)
        first, last = past.shape[2], past.shape[2] + len(tokens)
        states = self._tokens[tokens] + self._positions[first:last]
        mask = np.triu(np.full((len(tokens), last), -1e9, np.float32), first + 1)
        return run(self._decoder, states, mask, past, *encoded)


def continuation(draft: Sequence[int], written: list[int]) -> list[int]:
    """How the draft goes on from the place that ends as the written tokens do."""
    if not written:  # the prompt's huge activations would leave guesses beside it little precision
        return []
    places = [i + 1 for i, token in enumerate(draft) if token == written[-1]]
    at = min(places, key=lambda place: abs(place - len(written)), default=len(draft))
    return [*draft[at : at + MOST_GUESSES]]


def repeats(tokens: list[int]) -> list[int]:
    """The tokens that would complete a run that has been written already."""
    n = UNREPEATED_TOKENS - 1
    return [tokens[i] for i in range(n, len(tokens)) if tokens[i - n : i] == tokens[-n:]]


def onsets(costs: Floats) -> list[int]:
    """The column at which each row begins, on the cheapest path from corner to corner (dynamic
    time warping). A step goes right, down, or both."""
    best, entered, stepped = np.cumsum(costs[0]), [], []
    columns = np.arange(costs.shape[1])
    for row in costs[1:]:
        diagonal, totals = np.append(np.inf, best[:-1]), np.cumsum(row)
        entering = np.minimum(best, diagonal) - totals + row
        cheapest = np.minimum.accumulate(entering)
        entered.append(np.maximum.accumulate(np.where(entering == cheapest, columns, 0)))
        stepped.append(diagonal <= best)
        best = cheapest + totals
    found, at = [], int(columns[-1])
    for entries, steps in zip(entered[::-1], stepped[::-1], strict=True):
        found.append(at := int(entries[at]))
        at -= int(steps[at])
    return [0, *found[::-1]]


def offline_path(folder: Path) -> str:
    """For faster-whisper, which would ask the hub for a tokenizer that the folder lacks."""
    if not (vocabulary := folder / "tokenizer.json").is_file():
        raise ModelError(
            f"Cannot load the speech model: {vocabulary} is missing. Copy it from the model that "
            "this one was converted from."
        )
    return str(folder)


class ConvertedWhisper:
    def __init__(self, folder: Path, shortest_seconds: float) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

        whisper = WhisperModel(offline_path(folder), "cpu", compute_type="int8", cpu_threads=1)
        self._model, self.encode = whisper.model, whisper.encode
        self.tokenizer = Tokenizer(
            whisper.hf_tokenizer, self._model.is_multilingual, "transcribe", "en"
        )
        self.bands: int = self._model.n_mels
        self._shortest_seconds = shortest_seconds

    def window(self, seconds: float) -> float:
        return max(self._shortest_seconds, seconds + SILENCE_SECONDS)

    def write(
        self, encoded: Any, most: int, draft: Sequence[int] = ()
    ) -> tuple[list[int], float, float]:
        """CTranslate2 has no use for a draft."""
        [result] = self._model.generate(
            encoded,
            [[*self.tokenizer.sot_sequence, self.tokenizer.no_timestamps]],
            beam_size=1,
            max_length=2 * most,  # it writes at most half of this
            no_repeat_ngram_size=UNREPEATED_TOKENS,
            suppress_tokens=[-1, *self.tokenizer.non_speech_tokens],
            return_scores=True,
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < self.tokenizer.eot]
        return tokens, result.scores[0] * len(tokens), result.no_speech_prob

    def chances(self, encoded: Any, earlier: list[int], tokens: list[int]) -> list[float]:
        start = [*earlier, *self.tokenizer.sot_sequence]
        [result] = self._model.align(encoded, start, [tokens], UNTIMED_FRAMES)
        return list(result.text_token_probs)

    def align(
        self, encoded: Any, tokens: list[int], frames: int
    ) -> tuple[list[float], list[float]]:
        [result] = self._model.align(encoded, self.tokenizer.sot_sequence, [tokens], frames)
        began = dict(reversed(result.alignments))
        times = [POSITION_SECONDS * began[token] for token in range(len(tokens) + 1)]
        return list(result.text_token_probs), times
