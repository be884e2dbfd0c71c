"""What every source of labelled data is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sidecue_models.referent.prompt import Line, Query, Trait, renumbered


@dataclass(frozen=True)
class Sample:
    """A turn and its labels. No model reads anything but `line`, `pictures` and the queries."""

    line: Line
    to: frozenset[int] | None = None  # None: unlabelled, which is not a negative
    asked: tuple[tuple[Query, int], ...] = ()  # each with its answer
    pictures: tuple[bytes, ...] = ()  # prompted frames, as PNG
    is_question: bool = False
    is_to_one: bool = False  # only turns to one person got this label, so it says nothing of groups
    yous: tuple[int, ...] = ()  # whom each sample of the paper's speaking-target task means
    traits: tuple[tuple[Trait, bool], ...] = ()  # those that are labelled

    def renumbered(self, numbers: Mapping[int, int]) -> "Sample":
        return replace(
            self,
            line=self.line.renumbered(numbers),
            to=self.to and frozenset(numbers[player] for player in self.to),
            asked=tuple(
                (replace(query, text=renumbered(query.text, numbers)), numbers[answer])
                for query, answer in self.asked
            ),
            yous=tuple(numbers[player] for player in self.yous),
        )


@dataclass(frozen=True)
class Dialogue:
    name: str
    players: tuple[int, ...]
    samples: tuple[Sample, ...]
    is_measured: bool = False  # its directions and frames come from the wearer's own camera
    is_heard: bool = False  # and its words and speakers from the hearing stage

    @property
    def is_timed(self) -> bool:
        return any(sample.line.end > sample.line.start for sample in self.samples)

    def listeners(self, sample: Sample) -> list[int]:
        return sorted(player for player in self.players if player != sample.line.speaker)


def answer_index(sample: Sample, listeners: list[int]) -> int | None:
    """Its place among the listeners and the group. Two or more addressees are the group."""
    if not sample.to:
        return None
    if len(sample.to) > 1:
        return len(listeners)
    [addressee] = sample.to
    return listeners.index(addressee) if addressee in listeners else None
