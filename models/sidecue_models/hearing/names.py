"""The wearer's names: how each may be said, and where a text has one."""

import re
from collections.abc import Iterator, Mapping, Sequence

from jellyfish import metaphone

from sidecue_models.hearing.lexicon import log_probability, romanised
from sidecue_models.hearing.name_candidates import SENTENCE_ENDS, Transcript
from sidecue_models.hearing.name_forms import forms_of, is_pronounceable
from sidecue_models.hearing.name_spotting import hint_for
from sidecue_models.people.players import WEARER, label

WORD = re.compile(r"[^\W\d_]+")
# At the start of a sentence a capital proves nothing, so "Will you" and "Mark the" are no names.
ALSO_WORDS = frozenset("art bill drew grace hope jack mark may pat ray rob rose sue will".split())
_RUNS_ON = re.compile(r" (I|you|he|she|it|we|they|me|us|the|a|an|my|your|this|that|there)\b")
# These are for other spellings of a name, in text that did not come from the recogniser.
LIKE_SOUND = 0.6  # one minus the edit distance for each phoneme
SAME_SOUND, COMMON_LOGPROB = 0.85, -9.5  # "Catherine" is "Katherine", but "You" is not "Hugh"
TELLING_CONSONANTS = 4  # vowels tell Tim from Tom, but not Muhammad from Mohammed


class WearerNames:
    def __init__(
        self, names: Sequence[str], taught: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """`taught` has, for any name, what the recogniser wrote when the wearer said it."""
        sayings = {name: (taught or {}).get(name, ()) for name in names}
        self.forms = [form for name in sayings for form in forms_of(name, sayings[name])]
        self.unpronounceable = [n for n in sayings if not is_pronounceable(n, sayings[n])]
        self.hint = " ".join(hint_for(name.strip()) for name in names)
        written = sorted({form.written for form in self.forms}, key=len, reverse=True)
        self._consonants = {metaphone(romanised(name)) for name in written}
        spellings = (re.sub(r"\\[ -]", "[ -]", re.escape(name)) for name in written)
        whole_word = r"(?<![\w-])(?<!\w['\u2019])(?:{})(?!-?\w|['\u2019](?!s\b)\w)"
        self._pattern = re.compile(whole_word.format("|".join([*spellings, r"(\w+)"])))

    def mark(self, text: str) -> str:
        """The text with "Player0" for each of the wearer's names, as the model knows them.

        A word in lower case is never one. That is how the recogniser leaves an ordinary word.
        """
        for start, end in reversed([*self.spans(text)]):
            text = text[:start] + label(WEARER) + text[end:]
        return text

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the names that `mark` replaces start and end."""
        for match in self._pattern.finditer(text):
            is_name = match[1] is None or self._is_respelt(match[1])
            if is_name and not is_opening_verb(
                text[: match.start()], match[0], text[match.end() :]
            ):
                yield match.span()

    def as_call(self, text: str) -> str | None:
        """The text with a comma before a name that closes a sentence, if one has none."""
        for start, end in self.spans(text):
            before = text[:start].rstrip()
            if before[-1:].isalnum() and text[end : end + 1] in ("", *SENTENCE_ENDS):
                return f"{before}, {text[start:]}"
        return None

    def were_misheard(self, plain: str, hinted: str) -> bool:
        """Whether the hinted reading has a name, and the plain one has a like sound."""
        return self.mark(hinted) != hinted and self._likeness(plain) >= LIKE_SOUND

    def _is_respelt(self, word: str) -> bool:
        if not word[0].isupper() or (sounds := metaphone(romanised(word))) not in self._consonants:
            return False
        is_rare = log_probability(romanised(word)) < COMMON_LOGPROB
        least = LIKE_SOUND if len(sounds) >= TELLING_CONSONANTS else SAME_SOUND
        return is_rare and self._likeness(word) >= least

    def _likeness(self, text: str) -> float:
        transcript = Transcript(text.split(), 0)
        found = (candidate for form in self.forms for candidate in transcript.candidates(form))
        return 1 - min((each.evidence["distance_in_english"] for each in found), default=1)


def is_opening_verb(before: str, word: str, after: str) -> bool:
    opens = not before.strip() or before.rstrip().endswith(SENTENCE_ENDS)
    return opens and word.lower() in ALSO_WORDS and bool(_RUNS_ON.match(after))
