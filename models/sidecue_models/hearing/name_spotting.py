"""The fitted chance that a run of heard words was the wearer's name.

One logistic regression weighs the words. Where it is in doubt, Whisper scores the reading with
the name put in, and a second one weighs that too. A third says whether a name that Whisper wrote
without commas was a call all the same. `benchmarks/names.py fit` fits them.
"""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from sidecue_models.hearing.name_candidates import Candidate, Evidence, Transcript
from sidecue_models.hearing.name_forms import Form

WEIGHTS_FILE = Path(__file__).with_name("name_spotting.json")
# Between these chances by the words alone, a pass of Whisper's decoder is worth its time.
DOUBTFUL, SURE = 0.01, 0.9
MOST_PASSES = 2  # for one reading
SAID = 0.5
CALLED = 0.65  # more than even, since a wrong cue is worse than none

# Takes a hint and the parts of a text, and gives each part's tokens' log probabilities.
Scorer = Callable[[str, list[str]], list[list[float]]]


@dataclass(frozen=True)
class Spotter:
    by_words: Mapping[str, float]
    by_sound: Mapping[str, float]
    as_call: Mapping[str, float] = field(default_factory=dict)

    def shortlist(self, found: Iterable[Candidate]) -> list[tuple[Candidate, float]]:
        """The runs worth a thought, likeliest first and none overlapping, with their chances."""
        weighed = [(candidate, chance(self.by_words, candidate.evidence)) for candidate in found]
        kept: list[tuple[Candidate, float]] = []
        # Of a full name and its first word, both clearly heard, the full name is taken.
        for one in sorted(
            weighed, key=lambda w: (-min(w[1], SURE), -len(w[0].form.written), -w[1])
        ):
            if one[1] >= DOUBTFUL and not any(one[0].overlaps(other) for other, _ in kept):
                kept.append(one)
        return kept

    def spot(
        self, transcript: Transcript, forms: Iterable[Form], logprob: float, score: Scorer
    ) -> list[tuple[Candidate, float]]:
        """The runs that were a name. `logprob` is Whisper's for the whole of its own reading."""
        found = (candidate for form in forms for candidate in transcript.candidates(form))
        said, passes = [], 0
        for candidate, likelihood in self.shortlist(found):
            if likelihood < SURE and passes < MOST_PASSES:
                passes += 1
                evidence = with_sound(transcript, candidate, logprob, score)
                likelihood = chance(self.by_sound, evidence)
            if likelihood >= SAID and not is_word(transcript, candidate, logprob, score):
                said.append((candidate, likelihood))
        return said

    def lacks_commas(self, transcript: Transcript, name: Candidate, score: Scorer) -> bool:
        """Whisper often leaves out those that set a call off, as in "I need the ladder Priya"."""
        evidence = with_commas(transcript, name, score)
        return evidence is not None and chance(self.as_call, evidence) >= CALLED


def is_word(transcript: Transcript, candidate: Candidate, logprob: float, score: Scorer) -> bool:
    """Whisper may write "ten minutes max" as a call. The ordinary word is taken if it is the
    likelier reading once the language model has its say."""
    parts, fit = transcript.as_word(candidate)
    if fit <= 0 or not (candidate.evidence["same_letters"] and candidate.evidence["words"] == 1):
        return False
    return sum(map(sum, score("", parts))) + fit > logprob


def with_commas(transcript: Transcript, candidate: Candidate, score: Scorer) -> Evidence | None:
    """How well the sound and the grammar bear commas round the name. None if it has them."""
    before, name, after = plain = transcript.around(candidate)
    set_off = [before + "," * before[-1:].isalnum(), name, "," * after.startswith(" ") + after]
    if set_off == plain or after.startswith(("'", "\u2019")):
        return None
    hint = hint_for(candidate.spelling)
    with_them, without = (sum(map(sum, score(hint, parts))) for parts in (set_off, plain))
    return {"comma_gain": max(with_them - without, -10), "opens": not before}


def with_sound(
    transcript: Transcript, candidate: Candidate, logprob: float, score: Scorer
) -> Evidence:
    before, name, after = score(hint_for(candidate.spelling), transcript.around(candidate))
    gain = sum(before) + sum(name) + sum(after) - logprob
    return candidate.evidence | {
        "name_surprise": math.log1p(-sum(name)),
        "name_logprob": max(sum(name), -20),
        "next_surprise": math.log1p(-sum(after[:1])),
        "gain_over_reading": math.asinh(gain),
    }


def hint_for(name: str) -> str:
    """Given a bare name, Whisper takes it as already said, and doubts a call that opens speech."""
    return f"Thanks, {name}."


def chance(weights: Mapping[str, float], evidence: Evidence) -> float:
    odds = weights["bias"] + sum(weights[key] * value for key, value in evidence.items())
    return 0.5 + 0.5 * math.tanh(odds / 2)


@cache
def fitted() -> Spotter:
    return Spotter(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
