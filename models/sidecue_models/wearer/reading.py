"""Whether some speech is a given sentence read aloud, allowing for the recogniser's errors."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from jellyfish import metaphone

# Set by hand. Raising either refuses more true readings; lowering it lets other talk pass.
ENOUGH_OF_SENTENCE = 0.6  # the share of its words that must be heard, in their order
ENOUGH_OF_SPEECH = 0.5  # the share of one stretch's words that must be the sentence's
FEWEST_WORDS = 3  # of the sentence, in a stretch; anybody may say "I am"


def parts_read(sentence: str, texts: Sequence[str]) -> list[int]:
    """Which of these texts are parts of the sentence. None is, unless together they are most."""
    wanted, covered, parts = _sounds(sentence), set[int](), []
    for index, text in enumerate(texts):
        heard = _sounds(text)
        blocks = SequenceMatcher(None, wanted, heard, autojunk=False).get_matching_blocks()
        found = {at for block in blocks for at in range(block.a, block.a + block.size)}
        if len(found) >= max(FEWEST_WORDS, ENOUGH_OF_SPEECH * len(heard)):
            covered |= found
            parts.append(index)
    return parts if len(covered) >= ENOUGH_OF_SENTENCE * len(wanted) else []


def _sounds(text: str) -> list[str]:
    """Words that sound alike, such as "read" and "red", are then equal."""
    return [metaphone(word) or word for word in re.findall(r"\w+", text.casefold())]
