"""Finds the wearer's names in recognised speech, which spells a name by its sound."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import jellyfish

from sidecue_models.people.players import WEARER, label

WORD = re.compile(r"[^\W\d_]+")
# At the start of a sentence a capital proves nothing, so these need a comma after them.
ALSO_WORDS = frozenset("art bill drew grace hope jack mark may pat ray rob rose sue will".split())
LIKE_SOUND = 0.6  # Jaro similarity


class WearerNames:
    def __init__(self, names: Sequence[str]) -> None:
        # Whisper copies the style of its hint. Given a bare name, it takes that as already said,
        # and leaves out a call that opens the speech.
        self.hint = " ".join(f"Thanks, {name.strip()}." for name in names)
        whole = [WORD.findall(_plain(name)) for name in names]
        # People who give a full name are mostly called by its first part.
        forms = {tuple(parts[:count]) for parts in whole if parts for count in (1, len(parts))}
        self._forms = sorted(forms, key=lambda form: (-len(form), form))

    def mark(self, text: str) -> str:
        """The text with "Player0" for each of the wearer's names, as the model knows them."""
        for start, end in reversed([*self._spans(text)]):
            text = text[:start] + label(WEARER) + text[end:]
        return text

    def as_call(self, text: str) -> str | None:
        """The text with a comma before a name that closes a sentence, if one has none."""
        for start, end in self._spans(text):
            before = text[:start].rstrip()
            if before[-1:].isalnum() and text[end : end + 1] in ("", ".", "?", "!"):
                return f"{before}, {text[start:]}"
        return None

    def were_misheard(self, plain: str, hinted: str) -> bool:
        """Whether the hinted reading has a name where the plain one has a like sound.

        A hint alone is no proof: Whisper writes its hints into any sound that it cannot make out.
        """
        before, after = WORD.findall(_plain(plain)), WORD.findall(_plain(hinted))
        for change, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
            heard, offered = "".join(before[i:j]), "".join(after[k:m])
            if change != "insert" and any((word,) in self._forms for word in after[k:m]):
                sounds = jellyfish.metaphone(heard), jellyfish.metaphone(offered)
                alike = max(jellyfish.jaro_similarity(*pair) for pair in (sounds, (heard, offered)))
                return bool(alike >= LIKE_SOUND)
        return False

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        words, done = list(WORD.finditer(text)), 0
        for i, first in enumerate(words):
            for form in self._forms:
                run = words[i : i + len(form)]
                if first.start() >= done and _is_name(form, run, text):
                    done = run[-1].end()
                    yield first.start(), done


def _is_name(form: tuple[str, ...], run: list[re.Match[str]], text: str) -> bool:
    heard = tuple(_plain(word[0]) for word in run)
    before, after = text[: run[0].start()].rstrip(), text[run[-1].end() :]
    opens = not before or before.endswith((".", "?", "!"))
    stops = not after or after[0] in ",.?!"
    is_proper = run[0][0][0].isupper() and (stops or not opens)
    if heard == form:
        return is_proper or form[0] not in ALSO_WORDS
    return is_proper and list(map(_sound, heard)) == list(map(_sound, form))


def _sound(word: str) -> tuple[str, ...]:
    """Metaphone keeps the consonants only. Vowels tell Tim from Tom, and Mario from Maria."""
    consonants, vowels = jellyfish.metaphone(word), re.findall("[aeiouy]", word)
    first = "".join(vowels[:1]).replace("y", "i") if len(consonants) < 3 else ""
    last = re.sub(r".*?([aeiouy]?)h?$", r"\1", re.sub("(ie|ey|ee|y)$", "i", word), count=1)
    return consonants or word, first, last


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
