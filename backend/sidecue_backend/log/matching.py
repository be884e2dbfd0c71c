"""When a typed word is in a text. Case, accents and the shape of an apostrophe do not count."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, SQLColumnExpression

from sidecue_backend.database.columns import BeyondAscii

SHORTEST_PREFIX = 4  # "picnic" finds "picnics", and "Ann" does not find "annual"
EXCERPT_MARGIN = 50  # characters
# These patterns mean the same to Python and to PostgreSQL.
ACCENTS = "\u0300-\u036f"
# Of the scripts that put spaces between words. Chinese, for one, has no word edges to look for.
WORD_LETTER = f"[0-9A-Za-z\u00c0-\u06ff\u1e00-\u1fff{ACCENTS}]"
# What Unicode does not take apart. Phones curl the apostrophe, and the recogniser does not.
PLAIN = str.maketrans("øłđ\u0131ς\u2019", "oldi\u03c3'")


def fold(text: str) -> str:
    bare = re.sub(f"[{ACCENTS}]", "", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", bare).translate(PLAIN)


def _spellings() -> dict[str, str]:
    found: defaultdict[str, str] = defaultdict(str)
    for letter in map(chr, range(0x20, 0x2020)):
        found[fold(letter)] += letter
    return dict(found)


SPELLINGS = _spellings()


class Term:
    """A long one matches the start of a word, and a short one only a whole word."""

    def __init__(self, typed: str) -> None:
        self._folded = folded = fold(typed) or typed
        spellings = (re.escape(SPELLINGS.get(letter, letter)) for letter in folded)
        self.pattern = "".join(f"[{letters}][{ACCENTS}]*" for letters in spellings)
        if re.match(WORD_LETTER, folded):
            self.pattern = f"(?<!{WORD_LETTER}){self.pattern}"
        if len(folded) < SHORTEST_PREFIX and re.match(WORD_LETTER, folded[-1]):
            self.pattern += f"(?!{WORD_LETTER})"

    def search(self, text: str) -> re.Match[str] | None:
        return re.search(self.pattern, text)

    def is_in(self, column: SQLColumnExpression[str | None]) -> ColumnElement[bool]:
        # SQLite calls Python for each row that a pattern is tried on, so most are ruled out first.
        is_near = column.icontains(self._folded, autoescape=True) | BeyondAscii(column)
        return is_near & column.regexp_match(self.pattern)


def excerpt(text: str, terms: Sequence[Term]) -> list[str]:
    """The text around the terms, cut so that the second part and every other after it matched."""
    any_term = "|".join(term.pattern for term in terms)
    hits = [hit for term in terms if (hit := term.search(text))]
    start = max(0, min((hit.start() for hit in hits), default=0) - EXCERPT_MARGIN)
    end = max((hit.end() for hit in hits), default=0) + EXCERPT_MARGIN
    start, end = text.rfind(" ", 0, start + 1) + 1, (text + " ").find(" ", min(end, len(text)))
    return re.split(f"({any_term})", "…" * (start > 0) + text[start:end] + "…" * (end < len(text)))
