"""Whisper's passes on ONNX Runtime, or on CTranslate2 for a model that comes in its format.

Both have the same methods. `window` gives the seconds to which some speech is padded. `write` gives
the likeliest tokens, their log probability with that of the end, and the chance that there was no
speech. `chances` gives the probability of each of some tokens, after some earlier ones. `align`
gives those too, and the second at which each token begins and the last one ends.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import softmax

from sidecue_models.files.sessions import run, session

Floats = NDArray[np.float32]

UNREPEATED_TOKENS = 5  # no run of so many is written twice
POSITION_SECONDS, SMOOTHED_POSITIONS = 0.02, 7  # the encoder has a position for two mel frames
MULTILINGUAL_TOKENS = 51_865  # an English-only model has fewer
# The exported model has the silence of a whole window built in, and needs little more.
SHORTEST_SECONDS, MARGIN_SECONDS = 2.5, 0.5
SILENCE_SECONDS = 3.5  # with less, a converted model may miss the end and say a sentence again
UNTIMED_FRAMES = 8  # CTranslate2 scores a text only by aligning it, at a cost for each frame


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

    def encode(self, mel: Floats) -> list[Floats]:
        return run(self._encoder, mel[None])

    def write(self, encoded: list[Floats], most: int) -> tuple[list[int], float, float]:
        logits, _, past = self._decode(encoded, self._prompt)
        end, no_speech = self.tokenizer.eot, float(softmax(logits[0])[self.tokenizer.no_speech])
        tokens: list[int] = []
        logprob = 0.0
        while len(tokens) < most:
            scores = logits[-1, : end + 1]
            scores[self._never + (repeats(tokens) if tokens else self._never_first)] = -np.inf
            best = int(scores.argmax())
            logprob -= float(np.log(np.exp(scores - scores[best]).sum()))
            if best == end:
                break
            tokens.append(best)
            logits, _, past = self._decode(encoded, [best], past)
        return tokens, logprob, no_speech

    def chances(self, encoded: list[Floats], earlier: list[int], tokens: list[int]) -> list[float]:
        return self._follow(encoded, earlier, tokens)[0]

    def align(
        self, encoded: list[Floats], tokens: list[int], frames: int
    ) -> tuple[list[float], list[float]]:
        chances, scores = self._follow(encoded, [], tokens)
        weights = softmax(scores[:, :, : max(frames // 2, 1)], axis=-1)  # (head, token, position)
        weights = (weights - weights.mean(1, keepdims=True)) / (
            weights.std(1, keepdims=True) + 1e-9
        )
        half = SMOOTHED_POSITIONS // 2
        padded = np.pad(weights[:, -len(tokens) - 1 :], ((0, 0), (0, 0), (half, half)), "reflect")
        medians = np.sort(sliding_window_view(padded, SMOOTHED_POSITIONS, axis=-1))[..., half]
        return chances, [POSITION_SECONDS * at for at in onsets(-medians.mean(axis=0))]

    def _follow(
        self, encoded: list[Floats], earlier: list[int], tokens: list[int]
    ) -> tuple[list[float], Floats]:
        logits, scores, _ = self._decode(encoded, [*earlier, *self._prompt, *tokens])
        chances = softmax(logits[-len(tokens) - 1 : -1, : self.tokenizer.eot], axis=-1)
        return chances[np.arange(len(tokens)), tokens].tolist(), scores

    def _decode(
        self, encoded: list[Floats], tokens: list[int], past: Floats | None = None
    ) -> list[Floats]:
        if past is None:
            heads, width, _ = encoded[0].shape
            past = np.zeros((len(encoded), heads, 0, width), np.float32)
        first, last = past.shape[2], past.shape[2] + len(tokens)
        states = self._tokens[tokens] + self._positions[first:last]
        mask = np.triu(np.full((len(tokens), last), -1e9, np.float32), first + 1)
        return run(self._decoder, states, mask, past, *encoded)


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


class ConvertedWhisper:
    def __init__(self, folder: Path, shortest_seconds: float) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

        whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1)
        self._model, self.encode = whisper.model, whisper.encode
        self.tokenizer = Tokenizer(
            whisper.hf_tokenizer, self._model.is_multilingual, "transcribe", "en"
        )
        self.bands: int = self._model.n_mels
        self._shortest_seconds = shortest_seconds

    def window(self, seconds: float) -> float:
        return max(self._shortest_seconds, seconds + SILENCE_SECONDS)

    def write(self, encoded: Any, most: int) -> tuple[list[int], float, float]:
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
