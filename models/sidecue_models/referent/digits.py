"""The referent model answers with one digit, but a long session may have more than nine people."""

from collections.abc import Mapping

from sidecue_models.people.players import GROUP, MOST_PLAYERS, WEARER, label, number


class Digits:
    """A player's digit is their number while that is free. The least recently used gives way."""

    def __init__(self) -> None:
        self._digits: dict[int, int] = {}  # by number, in the order of their last use

    def of(self, player: int) -> int:
        if player == WEARER:
            return WEARER
        if (digit := self._digits.pop(player, None)) is None:
            free = [n for n in range(1, MOST_PLAYERS) if n not in self._digits.values()]
            if player in free:
                digit = player
            else:
                digit = free[-1] if free else self._digits.pop(next(iter(self._digits)))
        self._digits[player] = digit
        return digit

    def player(self, digit: int) -> int:
        return next((n for n, own in self._digits.items() if own == digit), WEARER)

    def by_label(self, chances: Mapping[str, float]) -> dict[str, float]:
        return {
            name if name == GROUP else label(self.player(number(name))): chance
            for name, chance in chances.items()
        }
