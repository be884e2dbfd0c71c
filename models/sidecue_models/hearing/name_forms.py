"""The forms of a name that people may call, and the ways that each may be said."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

from sidecue_models.hearing.lexicon import (
    LONGEST_INITIALS,
    as_latin,
    listed,
    pronunciations,
    romanised,
    spelt_out,
    without_digits,
)
from sidecue_models.hearing.phonemes import Phonemes, has_vowel

MOST_LETTERS = 64  # of a name or a taught saying; the rest is not listened for
MOST_VARIANTS, MOST_TAUGHT = 4, 8
VOWELLESS_SCRIPTS = ("ARABIC", "HEBREW", "SYRIAC")
PARTS = re.compile(r"[\s\-\u2010-\u2014.,]+")


@dataclass(frozen=True)
class Saying:
    spelling: str  # as Whisper might write it
    phonemes: Phonemes
    is_foreign: bool = False  # read by the Latin letters' usual values, and not as English


@dataclass(frozen=True)
class Form:
    written: str  # as the wearer spelt it, with a capital
    sayings: tuple[Saying, ...]
    has_digits: bool = False  # in what was taught, so numbers that are heard may be the name


def forms_of(name: str, taught: Sequence[str] = ()) -> list[Form]:
    """People who give a full name are mostly called by its first word. A hyphen joins one word."""
    words = unicodedata.normalize("NFC", name).split()
    lessons = taught[-MOST_TAUGHT:]
    own = [saying for text in lessons for saying in _english(without_digits(text))]
    has_digits = any(map(str.isdecimal, "".join(lessons)))
    forms = []
    for text in dict.fromkeys([" ".join(words), *words[:1]]):
        written = _capitalised(text.strip(".,!?;:\"'"))
        if written and (sayings := (*own, *_english(written), *_foreign(written))):
            forms.append(Form(written, sayings, has_digits))
    return forms


def is_pronounceable(name: str, taught: Sequence[str] = ()) -> bool:
    """Whether its letters say how it sounds, or the wearer has."""
    if any(romanised(without_digits(text)) for text in taught):
        return True
    if any(c.isdigit() or unicodedata.name(c, "").startswith(VOWELLESS_SCRIPTS) for c in name):
        return False
    return any(has_vowel(saying.phonemes) for saying in _foreign(name)) or (
        bool(listed(romanised(name))) or 0 < len(romanised(name)) <= LONGEST_INITIALS
    )


def _parts(text: str) -> list[str]:
    return [part for part in map(romanised, PARTS.split(text[:MOST_LETTERS])) if part]


def _spelling(text: str) -> str:
    text = text[:MOST_LETTERS].strip(" .,!?")
    is_plain = re.fullmatch(r"[A-Za-z' -]+", text)
    return _capitalised(text if is_plain else " ".join(_parts(text)))


def _english(text: str) -> Iterator[Saying]:
    if not (parts := _parts(text)):
        return
    ways = [sum(way, ()) for way in islice(product(*map(pronunciations, parts)), MOST_VARIANTS)]
    if text.isupper() and len(parts[0]) <= LONGEST_INITIALS and len(parts) == 1:
        ways.append(spelt_out(parts[0]))
    yield from (Saying(_spelling(text), phonemes) for phonemes in dict.fromkeys(ways))


def _foreign(text: str) -> Iterator[Saying]:
    if phonemes := sum(map(as_latin, _parts(text)), ()):
        yield Saying(_spelling(text), phonemes, is_foreign=True)


def _capitalised(text: str) -> str:
    """An ordinary word then differs from the name, once it is put in lower case."""
    return (
        " ".join(word[:1].upper() + word[1:] for word in text.split()) if text.islower() else text
    )
