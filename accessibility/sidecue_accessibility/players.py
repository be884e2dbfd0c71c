"""What the wearer calls each player. Only the wearer gives a name; Sidecue may suggest one."""

from collections import deque

from sidecue_accessibility import thresholds
from sidecue_accessibility.heard import WEARER

REMEMBERED_SUGGESTIONS = 256


class PlayerNames:
    def __init__(self) -> None:
        self.given: dict[str, str] = {}
        self._suggested: deque[tuple[str, str]] = deque(maxlen=REMEMBERED_SUGGESTIONS)

    def of(self, player: str | None) -> str | None:
        return self.given.get(player, player) if player else None

    def give(self, player: str, name: str | None) -> None:
        if name is None:
            self.given.pop(player, None)
        else:
            self.given[player] = name

    def offer(self, player: str, name: str, chance: float) -> bool:
        """Whether to suggest this name. It is suggested once, and only if both are still free."""
        pair = (player, name.casefold())
        is_taken = player in self.given or pair[1] in map(str.casefold, self.given.values())
        if player == WEARER or is_taken or pair in self._suggested:
            return False
        if is_sure := chance >= thresholds.NAME_SUGGESTION:
            self._suggested.append(pair)
        return is_sure

    def merge(self, source: str, into: str) -> None:
        """The name follows its person, since a freed label may go to somebody new."""
        if (name := self.given.pop(source, None)) and into != WEARER:
            self.given.setdefault(into, name)
        pairs = [(into if player == source else player, n) for player, n in self._suggested]
        self._suggested = deque(pairs, maxlen=REMEMBERED_SUGGESTIONS)
