"""What the cue's trees are told: the features that can only raise an answer, or only lower it."""

Names = tuple[str, ...]
PARTS = ("during", "ending", "after")
AWAY = ("yaw", "head yaw", "yaw to others", "askew", "least askew", "lowered", "share of turn")
QUESTION = ("asks", "asks in remark", "question mark")
QUESTION += ("asks in a meeting", "asks in a meeting in remark")


def _signs(raising: Names, lowering: Names = (), either: Names = ()) -> dict[str, int]:
    return dict.fromkeys(raising, 1) | dict.fromkeys(lowering, -1) | dict.fromkeys(either, 0)


EVERYDAY = _signs(
    raising=(
        *("calls", "calls in remark", "name set off", "own calls", "silence"),
        *("follows wearer", "answers wearer", "echoes wearer", "asks again"),
        *(f"{name} {part}" for name in ("facing", "attention") for part in PARTS),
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
# Meetings have few cases. Given every feature, their trees fit noise, so they read only these.
MEETING = _signs(
    raising=(
        *QUESTION,
        *("question mark in remark", "says you", "says you in remark", "silence", "asks again"),
        *("follows wearer", "answers wearer", "echoes wearer"),
        *("wearer's turns", "wearer replied", "answered by wearer", "wearer share"),
        *("own facing during", "turned in"),
        *(f"{name} {part}" for name in ("attention", "others facing") for part in PARTS),
    ),
    lowering=(
        *("to several", "to several in remark", "to several lately", "calls another"),
        *("wearer chance", "people", "voices", "since wearer", "echoes other", "answered by other"),
        *("turned to other", "other turned to them"),
        *(f"{n} {part}" for n in ("yaw to others", "lowered", "off centre") for part in PARTS[:2]),
    ),
    either=(
        *("gap", "since other", "since own", "follows self"),
        *("under way", "is followed", "ends", "rise"),
        *(f"others turned to speaker {part}" for part in PARTS),
    ),
)
WAITS = _signs((*QUESTION, "rise", "silence"))
# All that tells a meeting from everyday talk.
MANNER = ("overlap share", "unfinished share", "question share", "usual remark")
SO_FAR = tuple(f"{name} so far" for name in (*MANNER, "opener share", "turns"))
DISCUSSION = tuple(f"discussion {span}" for span in ("now", "lately", "so far", "evidence"))
# The other trees would take these for signs of whom a turn is for.
ONLY_FOR_SETTING = (*SO_FAR, *DISCUSSION, "discusses", "discusses in remark")
SETTING = (
    *MANNER,
    *SO_FAR,
    *DISCUSSION,
    *(
        "busy",
        "own share",
        "asking share",
        "voices",
        "people",
        "gap",
        "since other",
        "since wearer",
    ),
    *("seconds", "remark seconds", "is followed", "overlapped", "words in remark", "ends"),
)
