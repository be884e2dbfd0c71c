"""The training meetings of the ICSI Meeting Recorder Dialog Act corpus (MRDA)."""

from collections.abc import Iterator
from typing import NamedTuple

from tools.scenes import DATA

NEEDS_NO_ANSWER = {"qh", "bh", "fh", "fg", "f"}  # rhetorical questions, "Really?" and so on


class Act(NamedTuple):
    """The three tags go from coarse to fine."""

    speaker: str
    text: str
    basic: str
    general: str
    full: str

    @property
    def is_question(self) -> bool:
        return self.basic == "Q"

    @property
    def waits(self) -> bool:
        return self.general.startswith("q") and not {self.general, self.full} & NEEDS_NO_ANSWER


def meetings() -> Iterator[list[Act]]:
    for path in sorted((DATA / "mrda/train").iterdir()):
        yield [Act(*row.split("|")) for row in path.read_text().splitlines()]
