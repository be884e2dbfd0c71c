"""Runs of heard words that sound something like a name, and the evidence about each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import jellyfish
import numpy as np

from sidecue_models.hearing.lexicon import (
    RAREST,
    log_probability,
    pronunciations,
    romanised,
    without_digits,
)
from sidecue_models.hearing.name_forms import MOST_VARIANTS, PARTS, Form
from sidecue_models.hearing.phonemes import Phonemes, Pronunciations

SENTENCE_ENDS = (".", "?", "!")
LONGEST_RUN = 3  # words
FARTHEST = 0.6  # edit distance for each phoneme of the name; nothing farther is weighed
AROUND = re.compile(r"(\W*)(.*?)((?:['\u2019]s)?\W*)", re.DOTALL)

Evidence = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    form: Form
    spelling: str  # of the saying that is nearest
    first: int  # the run is words[first:last]
    last: int
    evidence: Evidence

    def overlaps(self, other: "Candidate") -> bool:
        return self.first < other.last and other.first < self.last


class Transcript:
    """The words of one reading, ready to be compared with any name."""

    def __init__(self, texts: Sequence[str], logprob: float) -> None:
        """`logprob` is Whisper's mean for each token."""
        self.texts, self._logprob = texts, logprob
        split = [match.groups() for text in texts if (match := AROUND.fullmatch(text))]
        self._opening, self._bare, self._closing = ([each[i] for each in split] for i in range(3))
        self._lower = [bare.lower().replace("\u2019", "'") for bare in self._bare]
        ways = [_ways_to_say(word) for word in self._lower]
        self._runs: list[tuple[int, int]] = []
        sounds: list[Phonemes] = []
        for first in range(len(texts)):
            for last in range(first + 1, min(first + LONGEST_RUN, len(texts)) + 1):
                for way in islice(product(*ways[first:last]), MOST_VARIANTS):
                    self._runs.append((first, last))
                    sounds.append(sum(way, ()))
        self._sounds = Pronunciations(sounds)
        self._contexts: dict[tuple[int, int], Evidence] = {}

    def with_name(self, candidate: Candidate, name: str) -> str:
        """The name, inside the punctuation that the run has."""
        return self._opening[candidate.first] + name + self._closing[candidate.last - 1]

    def around(self, candidate: Candidate) -> list[str]:
        """The text before the run, the name in its place, and the text after."""
        first, last = candidate.first, candidate.last
        before, after = (
            "".join(f" {t}" for t in ts) for ts in (self.texts[:first], self.texts[last:])
        )
        return [before, f" {candidate.spelling}", self._closing[last - 1] + after]

    def as_word(self, candidate: Candidate) -> tuple[list[str], float]:
        """As `around`, with the run as an ordinary word that no comma sets off. Also how much
        likelier, as a logarithm, that word is after the one before it than anywhere."""
        (before, _, after), first = self.around(candidate), candidate.first
        word, earlier = self._lower[first], self._lower[first - 1]
        fit = log_probability(word, earlier) - log_probability(word)
        return [before.removesuffix(","), f" {word}", after], fit if before.endswith(",") else 0

    def candidates(self, form: Form) -> Iterator[Candidate]:
        if form.has_digits and (said := [*map(without_digits, self.texts)]) != [*self.texts]:
            yield from Transcript(said, self._logprob).candidates(form)
            return
        lengths = np.array([len(saying.phonemes) for saying in form.sayings])
        edits = np.array([self._sounds.edit_distances(saying.phonemes) for saying in form.sayings])
        distances = edits / lengths[:, None]  # (sayings, ways to say a run)
        english = distances[[not saying.is_foreign for saying in form.sayings]].min(0, initial=1)
        nearest, seen = distances.min(axis=0), set()
        for way in nearest.argsort(kind="stable")[: (nearest <= FARTHEST).sum()].tolist():
            if (run := self._runs[way]) in seen:
                continue
            seen.add(run)
            best, distance = distances[:, way].argmin(), float(nearest[way])
            spelling, context = form.sayings[best].spelling, self._context(*run)
            letters = romanised(spelling), romanised("".join(self._bare[slice(*run)]))
            sound: Evidence = {
                "distance": distance,
                "edits": float(edits[best, way]),
                "distance_in_english": float(english[way]),
                "same_sound": distance == 0,
                "same_letters": letters[0] == letters[1],
                "like_letters": jellyfish.jaro_winkler_similarity(*letters),
                "shortness": 1 / float(lengths[best]),
                "same_letters_in_lower_case": (letters[0] == letters[1]) * context["lower_case"],
                "distance_if_common": distance * context["commonness"],
                "distance_if_alone": distance * context["alone"],
            }
            yield Candidate(form, spelling, run[0], run[1], sound | context)

    def _context(self, first: int, last: int) -> Evidence:
        """What the run is like, whatever name it is compared with."""
        if (first, last) in self._contexts:
            return self._contexts[first, last]
        words, closing = self._lower, self._closing
        opens = first == 0 or closing[first - 1].endswith(SENTENCE_ENDS)
        apart_before = first == 0 or bool(closing[first - 1].removeprefix("'s"))
        apart_after = last == len(words) or bool(closing[last - 1].removeprefix("'s"))
        joins = range(first + apart_before, last + (not apart_after))
        fit = [log_probability(words[i], words[i - 1]) - log_probability(words[i]) for i in joins]
        commonness = 1 - min(map(log_probability, words[first:last])) / RAREST
        self._contexts[first, last] = {
            "commonness": commonness,
            "collocation": max(fit, default=0),
            "capital": not opens
            and self._bare[first].istitle()
            and words[first][:2] not in ("i", "i'"),
            "lower_case": self._bare[first].islower(),
            "common_opening": opens * commonness,
            "common_opening_runs_on": (opens and not apart_after) * commonness,
            "alone": set(words) == set(words[first:last]),  # Whisper may write a lone word twice
            "apart_before": apart_before,
            "apart_after": apart_after,
            "words": last - first,
            "broken": any(closing[first : last - 1]),
            "reading_logprob": self._logprob,
        }
        return self._contexts[first, last]


def _ways_to_say(word: str) -> list[Phonemes]:
    """None for a number, which then ends a run."""
    parts = [p if re.fullmatch("[a-z']+", p) else romanised(p) for p in PARTS.split(word)]
    ways = islice(product(*map(pronunciations, parts)), MOST_VARIANTS)
    return [sum(way, ()) for way in ways]
