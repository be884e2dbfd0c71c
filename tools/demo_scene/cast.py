"""How the three companions look, and where they sit. Colours are sRGB; lengths are metres."""

from dataclasses import dataclass
from typing import Literal

from conversation import Seat

TABLE_Y = -0.42  # the wearer's eyes are the origin


@dataclass(frozen=True)
class Look:
    eyes_at: tuple[float, float, float]
    targets: dict[str, float]  # MakeHuman modelling targets
    skin: str
    lips: str
    iris: str
    hair: str
    hairstyle: Literal["curls", "short", "bob"]
    brow_width: float
    beard: bool
    top: str
    trim: str
    neckline: float  # how far it dips at the front
    sleeve: float  # share of the forearm that is covered
    # Own left and right, inwards from straight ahead; None puts the hand in the lap.
    forearm_degrees: tuple[float | None, float | None]


SHARED = {
    "eyes/l-eye-scale-incr": 0.4,
    "eyes/r-eye-scale-incr": 0.4,
    "eyes/l-eye-bag-decr": 0.5,
    "eyes/r-eye-bag-decr": 0.5,
    "mouth/mouth-angles-up": 0.45,
    "breast/nipple-point-decr": 1,
    "breast/nipple-size-decr": 1,
}

CAST: dict[Seat, Look] = {
    "left": Look(
        eyes_at=(-0.465, -0.035, -1.33),
        targets={
            **SHARED,
            "macrodetails/african-female-young": 0.8,
            "macrodetails/caucasian-female-young": 0.2,
            "macrodetails/universal-female-young-averagemuscle-maxweight": 0.35,
            "head/head-oval": 0.4,
        },
        skin="9c6a4c",
        lips="96554e",
        iris="4a2c18",
        hair="2e211c",
        hairstyle="curls",
        brow_width=0.0026,
        beard=False,
        top="dca43c",
        trim="c48c2c",
        neckline=0.05,
        sleeve=0.55,
        forearm_degrees=(None, 62),
    ),
    "middle": Look(
        eyes_at=(0.0, 0.005, -1.39),
        targets={
            **SHARED,
            "macrodetails/caucasian-male-young": 0.8,
            "macrodetails/asian-male-young": 0.2,
            "head/head-oval": 0.3,
            "mouth/mouth-lowerlip-height-incr": 0.3,
        },
        skin="e2b094",
        lips="ba7068",
        iris="4c6c7c",
        hair="684730",
        hairstyle="short",
        brow_width=0.0036,
        beard=True,
        top="3f6f80",
        trim="335c6b",
        neckline=0.022,
        sleeve=0.85,
        forearm_degrees=(None, 56),
    ),
    "right": Look(
        eyes_at=(0.455, -0.03, -1.3),
        targets={
            **SHARED,
            "macrodetails/asian-female-young": 0.55,
            "macrodetails/caucasian-female-young": 0.45,
            "head/head-oval": 0.3,
            "head/head-scale-horiz-incr": 0.1,
        },
        skin="e0b28e",
        lips="c46a66",
        iris="553820",
        hair="42291f",
        hairstyle="bob",
        brow_width=0.0024,
        beard=False,
        top="b4554f",
        trim="efe2d0",
        neckline=0.032,
        sleeve=0.7,
        forearm_degrees=(62, None),
    ),
}
