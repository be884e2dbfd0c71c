"""The words that the referent model reads. Training and live use both take them from here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from sidecue_models.people.facing import Looks, in_words
from sidecue_models.people.players import COLOURS, label

SYSTEM = (
    ", ".join(f"{label(player)} is {name}" for player, name in enumerate(COLOURS))
    + ". Player0 wears the camera. The speaker has a thick box."
)
INSTRUCTION = "Identify which player each speaker is talking to."
# Every line ends here. The next token would be the answer: a digit, or the "s" of "Players".
# It is read from the logits and never written, so no later line can lean on it.
ANSWER_SLOT = " => Player"
GROUP_TOKEN = "s"
# Two more things are read at that slot, each as one token's logit less another's: whether the turn
# waits for a reply or an action, and whether it is for nobody who is there, as on the phone.
Trait = Literal["waits", "nobody"]
TRAIT_TOKENS: dict[Trait, tuple[str, str]] = {"waits": ("?", "."), "nobody": ("N", "P")}
MASK = "[MASK]"
FORECAST = "\nNext speakers: "  # a digit for each follows, and then what each says

# The paper's tasks: whom the speaker talks to, whom a pronoun means, and who is named.
Task = Literal["sti", "pcr", "mpp"]
Array: TypeAlias = Any  # a backbone's own: a PyTorch tensor, or a NumPy array if it is exported


@dataclass(frozen=True)
class Line:
    """One turn: all that the models may know of it. Without times, `start` equals `end`."""

    speaker: int | None
    text: str
    start: float = 0.0
    end: float = 0.0
    looks: Mapping[int, Looks] = field(default_factory=dict)  # of each player who was seen
    frames: tuple[Array, ...] = ()  # from `Backbone.encode`

    @property
    def facing(self) -> tuple[str, ...]:
        return () if self.speaker is None else in_words(self.looks.get(self.speaker, ()))

    @property
    def words(self) -> str:
        facing = f" facing {' '.join(self.facing)}" if self.facing else ""
        return f"{heading(self.speaker)}{facing}: {' '.join(self.text.split())}{ANSWER_SLOT}"

    def renumbered(self, numbers: Mapping[int, int]) -> "Line":
        """Frames keep the labels that they were drawn with."""
        looks = {
            numbers.get(player, player): tuple(
                {renumbered(target, numbers): share for target, share in part.items()}
                for part in parts
            )
            for player, parts in self.looks.items()
        }
        speaker = None if self.speaker is None else numbers.get(self.speaker, self.speaker)
        return replace(self, speaker=speaker, text=renumbered(self.text, numbers), looks=looks)


@dataclass(frozen=True)
class Query:
    """Who is `word`? It is asked of `text`, which stands in for the turn's own words."""

    task: Task
    text: str
    word: str = MASK

    def words(self, line: Line) -> str:
        said = replace(line, text=self.text).words.removesuffix(ANSWER_SLOT)
        return f'{said} Here "{self.word}" is Player'


def heading(speaker: int | None) -> str:
    return f"\n{'Someone' if speaker is None else label(speaker)}"


def renumbered(text: str, numbers: Mapping[int, int]) -> str:
    return re.sub(r"Player(\d+)", lambda name: label(numbers.get(n := int(name[1]), n)), text)
