"""Whether what was heard may be taught as a name. docs/names.md has the cases behind the limits."""

import re

from sidecue_models.hearing.lexicon import log_probability, without_digits
from sidecue_models.hearing.name_forms import MOST_LETTERS, forms_of
from sidecue_models.hearing.phonemes import Pronunciations

MOST_NAME_WORDS = 4
COMMON_LOGPROB = -9.0  # "hello" is above this, and "John" below. It would be heard all day
TALK_LOGPROB = -7.0  # a word. "I'm hungry" is above this, and "Javed it" below
MOST_DISTANCE = 1 / 3  # a phoneme. "See you on" is 0.32 from Seo-yeon, and "go on" 0.46
HESITATIONS = frozenset("ah eh er hm hmm huh mhm mm uh um".split())
GREETINGS = frozenset(
    """afternoon bye cheers evening goodbye goodnight hello hey hi hiya howdy morning ok okay pardon
    please sorry thanks welcome""".split()
)


def saying_in(text: str, name: str) -> str:
    """The words to teach, or none if they cannot be the name."""
    words = re.findall(r"(?:[^\W_]|')+", text.lower())
    return " ".join(words)[:MOST_LETTERS] if may_be_name(words, name) else ""


def may_be_name(words: list[str], name: str) -> bool:
    """Everyday talk passes only if it sounds as the name is spelt, as "see you on" for Siyuan."""
    if not 0 < len(words) <= MOST_NAME_WORDS or HESITATIONS.issuperset(words):
        return False
    words = re.split("[ -]", without_digits(" ".join(words)))
    logprob = sum(log_probability(word, *words[:i]) for i, word in enumerate(words))
    is_talk = logprob > TALK_LOGPROB * len(words) or not GREETINGS.isdisjoint(words)
    return logprob < COMMON_LOGPROB and (not is_talk or sounds_like(" ".join(words), name))


def sounds_like(text: str, name: str) -> bool:
    spelt = [saying.phonemes for form in forms_of(without_digits(name)) for saying in form.sayings]
    said = [
        s.phonemes
        for form in forms_of(without_digits(text))[:1]
        for s in form.sayings
        if not s.is_foreign
    ]
    return any(
        distance <= MOST_DISTANCE * max(len(one), len(other))
        for one in said
        for other, distance in zip(spelt, Pronunciations(spelt).edit_distances(one), strict=True)
    )
