"""The training material in parts, so that a fit can be judged on a part that it left out."""

from tools.scenes.conversations import seeded

FOLDS = 4
HELD_OUT_FOLD = 0  # the neural models leave out its spoken scripts, for the pooling
SERIES = ("IS1001", "IS1006", "ES2008", "TS3005")


def fold_of(source: str) -> int:
    """Of a script, a phrase or a meeting. A series has the same people, so it stays together."""
    return SERIES.index(source[:6]) if source[:6] in SERIES else seeded(source, 0).integers(FOLDS)
