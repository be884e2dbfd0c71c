"""One conversation's decisions. Live use and evaluation both make them here."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sidecue_models.events import NameHeard
from sidecue_models.people.players import GROUP, WEARER, label
from sidecue_models.referent.history import CachedHistory
from sidecue_models.referent.mentions import called_name, name_query, named, pronoun_query
from sidecue_models.referent.model import Referent
from sidecue_models.referent.pooling import Purpose, Scores, as_tensor, log_probabilities
from sidecue_models.referent.prompt import Array, Line, Query
from sidecue_models.referent.signals import PAST_TURNS, measure

# The pronoun task picks among those present, but at a table "he" is often somebody who is not.
# So its answer is discounted, the less if the player was just named. Neither share is measured.
IF_JUST_NAMED, IF_NOT_NAMED, NAMED_TURNS = 0.9, 0.3, 6


@dataclass(frozen=True)
class Verdict:
    """Log probabilities of each player and, where the task allows it, last of the group."""

    players: Sequence[int]
    vlm: Array
    classifier: Array | None
    pooled: Array

    @property
    def chances(self) -> dict[str, float]:
        names = [*map(label, self.players), GROUP]
        return dict(zip(names, np.exp(self.pooled.tolist()).tolist(), strict=False))


@dataclass(frozen=True)
class Meaning:
    prompt: str
    to: dict[str, float]
    about: dict[str, float]
    name: NameHeard | None
    vlm: dict[str, float] = field(default_factory=dict)  # `to`, by the VLM alone
    traits: dict[str, float] = field(default_factory=dict)  # log odds, of those that it has learnt


class ReferentResolver:
    def __init__(self, referent: Referent) -> None:
        self._referent = referent
        self.reader = CachedHistory(referent.backbone, referent.style.window)
        self._lines: deque[Line] = deque(maxlen=PAST_TURNS + 1)

    def add(self, line: Line) -> None:
        line = line if self._referent.style.direction else replace(line, looks={})
        self.reader.add(line)
        self._lines.append(replace(line, frames=()))

    def decide(
        self,
        listeners: Sequence[int],
        queries: Sequence[Query] = (),
        addressee: bool = True,
        purpose: Purpose = "sti",
    ) -> list[Verdict]:
        """Whom the newest line is for, which can be asked once, and then each query's answer.

        The verdicts hold PyTorch's tensors, for training and evaluation.
        """
        verdicts = []
        for each in self._decide(listeners, queries, addressee, purpose):
            plain = None if each.classifier is None else as_tensor(each.classifier)
            verdicts.append(Verdict(listeners, as_tensor(each.vlm), plain, as_tensor(each.pooled)))
        return verdicts

    def _decide(
        self, listeners: Sequence[int], queries: Sequence[Query], addressee: bool, purpose: Purpose
    ) -> list[Verdict]:
        asked: list[Query | None] = [*[None] * addressee, *queries]
        answers = self.reader.logits(queries, addressee)
        return [
            self._verdict(listeners, query, logits, query.task if query else purpose)
            for query, logits in zip(asked, answers, strict=True)
        ]

    def understand(self, line: Line, listeners: Sequence[int]) -> Meaning:
        """Add a live turn, and ask in one pass whichever of the three tasks its words raise."""
        self.add(line)
        pronoun = pronoun_query(line.text) if listeners else None
        name = called_name(line.text) if listeners else None
        queries = [pronoun] if pronoun else []
        queries += [name_query(line.text, name)] if name else []
        is_unheard = all(said.speaker != WEARER for said in self._lines)
        is_quiet = is_unheard and self._lines[-1].facing and "quiet" in self._referent.classifiers
        to, *answers = self._decide(listeners, queries, True, "quiet" if is_quiet else "sti")
        about, owner = {}, None
        if pronoun:
            recent = {n for said in [*self._lines][-NAMED_TURNS:] for n, _ in named(said.text)}
            for player in listeners:
                share = IF_JUST_NAMED if player in recent else IF_NOT_NAMED
                about[label(player)] = share * answers[0].chances[label(player)]
        if name and (player := listeners[int(answers[-1].pooled.argmax())]) != WEARER:
            called = (called_name(said.text) for said in self._lines if said.speaker == player)
            if name not in called:  # nobody calls out their own
                owner = NameHeard(name, player, answers[-1].chances[label(player)])
        alone = replace(to, pooled=to.vlm).chances
        odds = self.reader.traits() if self._referent.traits else {}
        traits = {str(trait): odds[trait] for trait in self._referent.traits}
        return Meaning(self._lines[-1].words, to.chances, about, owner, alone, traits)

    def next_speaker(self, players: Sequence[int]) -> dict[str, float]:
        chances = np.exp(self.reader.next_speaker_scores(players)).tolist()
        return dict(zip(map(label, players), chances, strict=True))

    def rename(self, old: int, new: int) -> None:
        """Two players turned out to be one."""
        self.reader.rename(old, new)
        renamed = (line.renumbered({old: new}) for line in self._lines)
        self._lines = deque(renamed, self._lines.maxlen)

    def _verdict(
        self, players: Sequence[int], query: Query | None, logits: Scores, task: Purpose
    ) -> Verdict:
        vlm = log_probabilities(logits, players, group=not query)
        if task not in self._referent.classifiers or not players:
            return Verdict(players, vlm, None, vlm)
        *past, line = self._lines
        signals = measure(past, line, players, query)
        plain = self._referent.classifiers[task].frozen().log_probabilities(signals, not query)
        return Verdict(
            players, vlm, plain, self._referent.pools[task].pooled(vlm, plain, not query)
        )
