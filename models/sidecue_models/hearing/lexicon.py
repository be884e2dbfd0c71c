"""How any word is said, and how common it is.

The CMU Pronouncing Dictionary and an English language model come with pocketsphinx. A word that
the dictionary lacks is read by letter-to-sound rules, which are fitted to the dictionary.
"""

import gzip
import json
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import pocketsphinx
from anyascii import anyascii

from sidecue_models.hearing.phonemes import Phonemes, has_vowel

RULES_FILE = Path(__file__).with_name("letter_to_sound.json.gz")
# Letters to the left and right that a rule may look at, from the most general rule on.
CONTEXTS = ((0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (2, 3), (3, 3))
LONGEST_INITIALS = 3
RAREST = -17.0  # the log probability given to a word that the language model lacks
# For each word of the 267 calls by name in Werewolf's training games: the median, and a floor
# that over 99% of them pass.
USUAL_LOGPROB, LEAST_ENGLISH_LOGPROB = -5.1, -8.5
LOG_BASE = math.log(1.0001)  # of pocketsphinx's probabilities
UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
# The values that most languages give the Latin letters, with pinyin's "x", "q" and "zh".
LATIN = {
    spelling: tuple(sound.split("+"))
    for spelling, sound in (
        pair.split("=")
        for pair in """sch=SH tch=CH yeo=Y+AH sh=SH ch=CH zh=JH kh=K gh=G ph=F th=T dh=D bh=B sz=SH
        cz=CH ck=K ng=NG+G ai=AY ay=AY ei=EY ey=EY ao=AW au=AW ou=UW oo=UW ee=IY eo=AH ae=EH aa=AA
        ce=S+EH ci=S+IY qu=K+W ya=Y+AA ye=Y+EH yi=IY yo=Y+OW yu=Y+UW a=AA b=B c=K d=D e=EH f=F g=G
        h=HH i=IY j=JH k=K l=L m=M n=N o=OW p=P q=CH r=R s=S t=T u=UW v=V w=W x=SH y=IY
        z=Z""".split()
    )
}
_LATIN = re.compile("|".join(LATIN))
# In India's scripts a consonant with no vowel sign carries an "a", which anyascii leaves out. Their
# Unicode blocks, from Devanagari to Malayalam, all have one layout.
_INDIC_BLOCKS = range(0x900, 0xD80, 0x80)
_INHERENT_VOWEL = re.compile(
    "[{}](?=[{}])".format(
        *(
            "".join(f"{chr(block + first)}-{chr(block + 0x39)}" for block in _INDIC_BLOCKS)
            for first in (0x15, 0x01)  # the consonants, and all that is no vowel sign
        )
    )
)


def romanised(text: str) -> str:
    """Its letters alone, in lower-case ASCII."""
    letters = (c for c in unicodedata.normalize("NFC", text) if unicodedata.category(c)[0] in "LM")
    voiced = _INHERENT_VOWEL.sub(r"\g<0>a", "".join(letters))
    return re.sub("[^a-z]", "", anyascii(voiced).lower())


def without_digits(text: str) -> str:
    """Digits are said in pairs, as they are in a name. "K9!" is "K-nine!"."""

    def said(part: str) -> str:
        if not part.isdecimal():
            return part
        if int(part) < len(UNITS):
            return UNITS[int(part)]
        tens, units = divmod(int(part), 10)
        return TENS[tens - 2] + f"-{UNITS[units]}" * bool(units)

    return re.sub(r"\w+", lambda w: "-".join(map(said, re.findall(r"[1-9]?\d|\D+", w[0]))), text)


@lru_cache(maxsize=4096)
def pronunciations(word: str) -> tuple[Phonemes, ...]:
    """The likely ways to say a romanised word in English. It may have apostrophes."""
    if entries := listed(word):
        return tuple(tuple(each.split()) for each in entries)
    word = word.replace("'", "")
    if has_vowel(guess := by_rule(word, _rules())):
        return (guess,)
    is_initials = len(word) <= LONGEST_INITIALS and not has_vowel(as_latin(word))
    return tuple(filter(None, [spelt_out(word) if is_initials else as_latin(word)]))


def spelt_out(word: str) -> Phonemes:
    """By the names of its letters. The dictionary's last entry for "a" is the letter."""
    return tuple(" ".join(listed(letter)[-1] for letter in word).split())


def as_latin(word: str) -> Phonemes:
    """As a romanised word would be read in Spanish, Swahili or Japanese, near enough."""
    single = re.sub(r"([^aeo])\1", r"\1", word)
    return tuple(phoneme for spelling in _LATIN.findall(single) for phoneme in LATIN[spelling])


def by_rule(word: str, rules: Mapping[str, str]) -> Phonemes:
    """Each letter is read by the narrowest rule that fits it."""
    sounds = (
        next((rules[key] for key in reversed(contexts(word, i)) if key in rules), "")
        for i in range(len(word))
    )
    return tuple(" ".join(sounds).split())


def contexts(word: str, i: int) -> list[str]:
    """Such as "A", "Am", "sAm" and "sAm#" for the middle of "sam"."""
    padded, i = f"###{word}###", i + 3
    letter = padded[i].upper()
    return [
        padded[i - left : i] + letter + padded[i + 1 : i + 1 + right] for left, right in CONTEXTS
    ]


def log_probability(word: str, *before: str) -> float:
    """Of a lower-case word, by itself or after other words."""
    return max(float(_language_model().prob([word, *reversed(before)])) * LOG_BASE, RAREST)


def reads_as_english(text: str, name: str) -> bool:
    """Whether the words around a name make sense. Whisper writes another language as nonsense."""
    return mean_log_probability(text, name) >= LEAST_ENGLISH_LOGPROB


def mean_log_probability(text: str, name: str) -> float:
    """Of each word after the two before it. The name is passed over.

    One usual word is added, so that a lone "cheers" is not taken for nonsense.
    """
    words = [w for w in re.findall(r"[^\W\d_]+(?:'\w+)?", text.lower()) if w != name.lower()]
    each = [log_probability(word, *words[max(0, i - 2) : i]) for i, word in enumerate(words)]
    return (USUAL_LOGPROB + sum(each)) / (1 + len(each))


def listed(word: str) -> list[str]:
    """The dictionary's pronunciations of a word. Its later ones are under "word(2)" and so on."""
    lines, found = _dictionary_lines(), []
    for start in (f"{word} ", f"{word}("):
        entries = lines[bisect_left(lines, start) : bisect_left(lines, f"{start}~")]
        found += [entry.partition(" ")[2] for entry in entries]
    return found


def dictionary() -> dict[str, str]:
    """Every word's pronunciations, with commas between. It is too slow to make for a session."""
    words = {re.split("[ (]", line)[0] for line in _dictionary_lines()}
    return {word: ",".join(listed(word)) for word in sorted(words)}


@cache
def _dictionary_lines() -> list[str]:
    path = Path(pocketsphinx.get_model_path("en-us/cmudict-en-us.dict"))
    return sorted(path.read_text(encoding="utf-8").splitlines())


@cache
def _rules() -> dict[str, str]:
    by_sound = json.loads(gzip.decompress(RULES_FILE.read_bytes()))
    return {key: sound for sound, keys in by_sound.items() for key in keys.split()}


@cache
def _language_model() -> Any:
    return pocketsphinx.NGramModel.readfile(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
