"""Players are numbers. Everything that shows one takes its label and colour from here."""

WEARER = 0
MOST_PLAYERS = 10  # the referent model answers with one digit
GROUP = "group"

# The paper's colours for Player0 to Player5. Later players share white.
COLOURS = {
    "red": (230, 30, 30),
    "blue": (30, 90, 255),
    "green": (0, 170, 50),
    "yellow": (255, 220, 0),
    "purple": (150, 40, 200),
    "orange": (255, 140, 0),
}


def label(player: int) -> str:
    return f"Player{player}"


def number(name: str) -> int:
    return int(name.removeprefix("Player"))


def colour(player: int) -> tuple[int, int, int]:
    return list(COLOURS.values())[player] if player < len(COLOURS) else (255, 255, 255)
