"""Permanent ids. A merge frees a label for somebody new, and an id is never given twice."""

from collections import Counter

from sidecue_accessibility.heard import WEARER
from sidecue_bridge import protocol
from sidecue_bridge.protocol import ServerMessage

REMEMBERED_MERGES = 256


class PersonIds:
    """An id is a label's number, and how many people have held that label before."""

    def __init__(self) -> None:
        self._freed = Counter[str]()
        self._merged: dict[str, str] = {}  # from an id to the label that its person has now

    def of(self, player: str) -> str:
        return f"p{player.removeprefix('Player')}-{self._freed[player]}"

    def player(self, whom: str) -> str | None:
        """The present label for a label or an id. None for the wearer, or for an unknown id."""
        if whom.startswith("Player"):
            return whom
        label = f"Player{int(whom[1:].partition('-')[0])}"
        found = label if self.of(label) == whom else self._merged.get(whom)
        return None if found == WEARER else found

    def merge(self, source: str, into: str) -> protocol.Merge:
        gone = self.of(source)
        self._freed[source] += 1
        newest = [*self._merged.items(), (gone, into)][-REMEMBERED_MERGES:]
        self._merged = {old: into if now == source else now for old, now in newest}
        return protocol.Merge(source=source, into=into, from_person=gone, into_person=self.of(into))

    def stamped(self, message: ServerMessage) -> ServerMessage:
        spoken = protocol.Turn | protocol.Cue | protocol.Speaking | protocol.Caption
        if isinstance(message, spoken) and message.speaker:
            return message.model_copy(update={"person": self.of(message.speaker)})
        return message
