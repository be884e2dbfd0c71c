"""What the cue's trees are told: the features that can only raise an answer, or only lower it."""

PARTS = ("during", "ending", "after")
AWAY = ("yaw", "head yaw", "yaw to others", "askew", "least askew", "lowered", "share of turn")
QUESTION = ("asks", "asks in remark", "question mark")
QUESTION += ("asks in a meeting", "asks in a meeting in remark")


def _signs(raising: tuple[str, ...], lowering: tuple[str, ...] = ()) -> dict[str, int]:
    return dict.fromkeys(raising, 1) | dict.fromkeys(lowering, -1)


EVERYDAY = _signs(
    raising=(
        *("calls", "calls in remark", "name set off", "own calls", "silence"),
        *("follows wearer", "answers wearer", "echoes wearer", "asks again"),
        *(f"facing {part}" for part in PARTS),
    ),
    lowering=(
        *("to several", "to several in remark", "calls another"),
        *("to nobody here", "to nobody here in remark", "own to nobody here"),
        *("to nobody here lately", "most to nobody here", "to nobody here alone"),
        *("phoning", "phoning in remark", "phoning lately"),
        *("last phoning", "most phoning", "phoning alone"),
        *("wearer chance", "people", "voices", "echoes other", "turned to other"),
        *(f"{name} {part}" for name in AWAY for part in PARTS),
    ),
)
# There are far fewer cases from meetings, so their trees are told more.
MEETING = EVERYDAY | _signs(
    raising=(
        *QUESTION,
        *("question mark in remark", "says you", "says you in remark"),
        *("wearer's turns", "wearer replied", "answered by wearer", "wearer share"),
        *("facing during lately", "own facing during", "turned in"),
        *(f"others facing {part}" for part in PARTS),
    ),
    lowering=(
        *("since wearer", "answered by other", "to several lately"),
        *("askew during lately", "other turned to them", "off centre during", "off centre ending"),
    ),
)
WAITS = _signs((*QUESTION, "rise", "silence"))
# All that tells a meeting from everyday talk. No meeting has the wearer's name in it, so a turn
# with the name goes to the trees that know names.
SETTING = (
    *("busy", "own share", "asking share", "overlap share", "unfinished share", "question share"),
    *("usual remark", "voices", "people", "gap", "since other", "since wearer"),
    *("seconds", "remark seconds", "is followed", "overlapped", "words in remark", "ends"),
    "names in remark",
)
