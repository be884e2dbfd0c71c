"""How a turn's words point at people: names, calls and pronouns."""

import re
from collections.abc import Iterator

from sidecue_models.referent.prompt import MASK, Query

PLAYER = re.compile(r"Player(\d{1,9})")
YOU = re.compile(r"\b(you|your|yours|yourself)\b", re.IGNORECASE)
PRONOUN = re.compile(r"\b(he|him|his|she|her|hers)\b", re.IGNORECASE)
_OPENERS = "and|but|bye|hello|hey|hi|no|now|oh|ok|okay|right|so|thanks|then|well|yeah|yes"
_BEFORE_CALL = re.compile(rf"(^|[,.?!]|\b({_OPENERS}|you))\s*$", re.IGNORECASE)
_AFTER_CALL = re.compile(r"\s*($|[,.?!]|(you|your|what|why|how|(are|can|did|do|would) you)\b)")
# These stand where a call by name would, with a capital.
_NO_NAMES = re.compile(
    rf"{_OPENERS}|ah|alright|also|anyway|come|cool|dear|everybody|everyone|fine|first|god|good"
    "|great|guys|here|hmm|however|huh|like|listen|look|maybe|mhm|mm|next|nice|ooh|or|otherwise"
    "|perhaps|please|plus|see|sorry|still|sure|there|though|tomorrow|tonight|uh|um|wait|what|why"
    r"|wow|yep|you|\w+day|\w{4,}ly",
    re.IGNORECASE,
)


def is_call(text: str, start: int, end: int) -> bool:
    """Whether the name in that span calls its owner, and does not speak of them."""
    return bool(_BEFORE_CALL.search(text[:start]) and _AFTER_CALL.match(text, end))


def named(text: str) -> list[tuple[int, bool]]:
    """Each player named, in order, and whether as a call."""
    return [(int(name[1]), is_call(text, *name.span())) for name in PLAYER.finditer(text)]


def pronoun_query(text: str) -> Query | None:
    return (found := PRONOUN.search(text)) and Query("pcr", text, found[0].lower())


def name_query(text: str, name: str) -> Query:
    return Query("mpp", re.sub(rf"\b{re.escape(name)}\b", MASK, text))


def called_name(text: str) -> str | None:
    """A name by which the speaker calls somebody whom it does not yet stand for."""
    # Any word that opens a sentence has a capital, so that one needs more proof.
    proven = (word for word in _calls(text) if word.start() > 0 or YOU.search(text))
    return next((word[0] for word in proven), None)


def without_call(text: str) -> str:
    """As it would be said without the first word that may be a call by name."""
    if not (word := next(_calls(text), None)):
        return text
    before, after = text[: word.start()].rstrip(", "), text[word.end() :]
    if before and before[-1] not in ".?!":
        return before + after
    after = after.lstrip(",.?! ")
    return f"{before} {after[:1].upper()}{after[1:]}".strip() or text


def _calls(text: str) -> Iterator[re.Match[str]]:
    for word in re.finditer(r"\b[^\W\d_]{2,20}\b", text):
        is_name = word[0].istitle() and not _NO_NAMES.fullmatch(word[0])
        is_set_off = word.start() > 0 or text.startswith(",", word.end())
        if is_name and is_set_off and is_call(text, *word.span()):
            yield word
