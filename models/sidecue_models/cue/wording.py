"""What a turn's words alone suggest, by logistic regression on their n-grams.

Punctuation is left out, since the recogniser often gets it wrong. The trees weigh it apart.
"""

import re
import zlib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from sidecue_models.fitted.trees import UNKNOWN
from sidecue_models.people.players import WEARER, label

BUCKETS = 2**15
NAME = label(WEARER).lower()
# It waits for a reply or an action, in everyday talk and in a meeting; it is for several people; it
# is for nobody in the room; it is part of a phone call that then goes on; it is worded as in a
# discussion, and not as in everyday talk; and the wearer's name in it calls them, and does not
# speak of them.
HEADS = (
    *("asks", "asks in a meeting", "to several", "to nobody here", "phoning"),
    *("discusses", "calls"),
)


@dataclass(frozen=True)
class Wording:
    weights: NDArray[np.float16]  # (bucket, head)

    @classmethod
    def load(cls, path: Path) -> "Wording":
        return cls(load_file(path)["weights"])

    def __call__(self, text: str) -> dict[str, float]:
        """The log odds of each head. The text has "Player0" for the wearer's name."""
        words = tokens(text)
        odds = self.weights[sentence_grams(words)].sum(axis=0, dtype=float)
        calls = (
            self.weights[name_grams(words, i), -1].sum(dtype=float)
            for i, word in enumerate(words)
            if word == NAME
        )
        return dict(zip(HEADS, [*odds[:-1].tolist(), max(calls, default=UNKNOWN)], strict=True))


def tokens(text: str) -> list[str]:
    return re.findall(r"\w+|'\w+", text.lower().replace("\u2019", "'"))


def sentence_grams(words: list[str]) -> list[int]:
    padded = ["^", *(word for word in words if word != NAME), "$"]
    grams = [*padded, *map(" ".join, pairwise(padded)), " ".join(padded[:3]), " ".join(padded[-3:])]
    # An order or a question shows in its first few words, and a tag in its last few.
    grams += [f"early:{word}" for word in padded[1:5]] + [f"late:{w}" for w in padded[-4:-1]]
    grams += [f"second:{' '.join(padded[2:end])}" for end in (3, 4)]
    grams += [f"first ends:{padded[1][-letters:]}" for letters in (2, 3)]
    return _buckets([*grams, f"#{min(len(padded), 12)}"])


def name_grams(words: list[str], at: int) -> list[int]:
    padded, at = ["^", "^", *words, "$", "$"], at + 2
    windows = ((0, 1), (-1, 1), (0, 2), (-1, 2), (-2, 1), (0, 3))
    grams = [" ".join(padded[at + first : at + last]) for first, last in windows]
    if padded[at + 1] == "$":  # "have you seen Sam" against "have you eaten Sam"
        grams += [f"before:{word}" for word in words[:-1]]
    if padded[at - 1] == "^":
        grams += [f"after:{word}" for word in words[1:5]]
    return _buckets([*grams, f"ending:{padded[at + 1][-2:]}"])


def _buckets(grams: list[str]) -> list[int]:
    return sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})
