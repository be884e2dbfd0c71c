"""How unlike two pronunciations are, by the articulation of their ARPAbet phonemes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Phonemes = tuple[str, ...]

# Height and backness where the vowel starts, the same where it ends, and rounding.
VOWELS = {
    "IY": (3, 0, 3, 0, 0),
    "IH": (2.3, 0.4, 2.3, 0.4, 0),
    "EY": (1.8, 0, 2.6, 0.2, 0),
    "EH": (1.3, 0.2, 1.3, 0.2, 0),
    "AE": (0.4, 0.3, 0.4, 0.3, 0),
    "AH": (1.2, 1, 1.2, 1, 0),
    "ER": (1.5, 1, 1.5, 1, 0.5),
    "AA": (0, 1.4, 0, 1.4, 0),
    "AO": (0.7, 2, 0.7, 2, 0.6),
    "OW": (1.7, 1.7, 2.4, 2, 1),
    "UH": (2.3, 1.6, 2.3, 1.6, 0.7),
    "UW": (3, 1.8, 3, 2, 1),
    "AY": (0, 1, 2.4, 0.3, 0),
    "AW": (0, 1, 2.2, 1.8, 0.5),
    "OY": (1.2, 2, 2.4, 0.3, 0.7),
}
# Place from the lips back, manner from a stop to a glide, voicing, and nasality.
CONSONANTS = {
    "P": (0, 0, 0, 0),
    "B": (0, 0, 1, 0),
    "M": (0, 2, 1, 1),
    "F": (0.3, 1, 0, 0),
    "V": (0.3, 1, 1, 0),
    "W": (0, 3, 1, 0),
    "TH": (0.7, 1, 0, 0),
    "DH": (0.7, 1, 1, 0),
    "T": (1, 0, 0, 0),
    "D": (1, 0, 1, 0),
    "N": (1, 2, 1, 1),
    "S": (1.2, 1.2, 0, 0),
    "Z": (1.2, 1.2, 1, 0),
    "L": (1, 2.6, 1, 0),
    "R": (1.4, 3, 1, 0),
    "CH": (1.7, 0.5, 0, 0),
    "JH": (1.7, 0.5, 1, 0),
    "SH": (1.7, 1.2, 0, 0),
    "ZH": (1.7, 1.2, 1, 0),
    "Y": (2.1, 3, 1, 0),
    "K": (2.2, 0, 0, 0),
    "G": (2.2, 0, 1, 0),
    "NG": (1.8, 2, 1, 1),
    "HH": (2.4, 1.4, 0, 0),
}
GLIDES = {frozenset(pair.split()) for pair in ("Y IY", "Y IH", "W UW", "W UH", "R ER", "L OW")}
FAINT = frozenset("AH IH HH Y W R".split())  # often added or dropped
LEAST, FAINT_GAP, GAP = 0.2, 0.5, 0.85


def substitution(one: str, other: str) -> float:
    """From 0 for the same phoneme, through LEAST for near neighbours, to 1."""
    if one == other:
        return 0.0
    for table, scale in (VOWELS, 0.1), (CONSONANTS, 0.22):
        if one in table and other in table:
            apart = sum(abs(a - b) for a, b in zip(table[one], table[other], strict=True))
            return min(LEAST + scale * apart, 1.0)
    return FAINT_GAP if {one, other} in GLIDES else 1.0


_INDEX = {phoneme: i for i, phoneme in enumerate([*VOWELS, *CONSONANTS])}
_SUBSTITUTIONS = np.array([[substitution(one, other) for other in _INDEX] for one in _INDEX])
_GAPS = np.array([FAINT_GAP if phoneme in FAINT else GAP for phoneme in _INDEX])


class Pronunciations:
    """Many pronunciations, laid out so that one more is compared with them all at once."""

    def __init__(self, each: Sequence[Phonemes]) -> None:
        self._lengths = np.array([len(phonemes) for phonemes in each], int)
        self._codes = np.zeros((len(each), self._lengths.max(initial=0)), int)
        for row, phonemes in zip(self._codes, each, strict=True):
            row[: len(phonemes)] = [_INDEX[phoneme] for phoneme in phonemes]
        self._inserted = np.pad(_GAPS[self._codes].cumsum(axis=1), ((0, 0), (1, 0)))

    def edit_distances(self, phonemes: Phonemes) -> NDArray[np.float64]:
        costs = self._inserted  # (pronunciations, their phonemes so far)
        for code in map(_INDEX.__getitem__, phonemes):
            swapped = costs[:, :-1] + _SUBSTITUTIONS[code][self._codes]
            costs = costs + _GAPS[code]
            np.minimum(costs[:, 1:], swapped, out=costs[:, 1:])
            costs = np.minimum.accumulate(costs - self._inserted, axis=1) + self._inserted
        return np.asarray(costs[np.arange(len(costs)), self._lengths].round(6))


def has_vowel(phonemes: Phonemes) -> bool:
    return any(phoneme in VOWELS for phoneme in phonemes)
