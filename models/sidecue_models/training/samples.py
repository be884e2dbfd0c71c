"""What every source of training data is read into."""

from dataclasses import dataclass

from sidecue_models.referent.prompt import Line


@dataclass(frozen=True)
class Sample:
    line: Line
    start: float
    end: float
    to: frozenset[int] | None  # None: unlabelled, which is not a negative


@dataclass(frozen=True)
class Dialogue:
    """A conversation as one wearer has it."""

    players: tuple[int, ...]  # the wearer too
    samples: tuple[Sample, ...]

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
