"""Who looks where and when: head turns, lips, blinks, and the wearer's own head."""

from dataclasses import dataclass

import numpy as np
from cast import CAST
from conversation import Seat, Turn
from mesh import Array, ramp
from voices import RATE, loudness

# Degrees from the line of sight to the wearer, positive towards the right of the picture.
YAW: dict[Seat, dict[Seat, float]] = {
    "left": {"wearer": 0, "middle": 42, "right": 37},
    "middle": {"wearer": 0, "left": -41, "right": 43},
    "right": {"wearer": 0, "left": -39, "middle": -42},
}
PAN: dict[Seat, float] = {"left": 2.6, "middle": 0, "right": -2.6}
TURN_SECONDS, PAN_SECONDS, BLINK_SECONDS = 0.55, 1.4, 0.11


@dataclass(frozen=True)
class Pose:
    head: tuple[float, float, float]  # degrees of yaw, pitch (down) and roll
    shapes: dict[str, float]


def eased(moves: list[tuple[float, float]], time: float, seconds: float) -> float:
    """A value that sets out for each (start, goal) in turn, and takes `seconds` to arrive."""
    value = moves[0][1]
    for start, goal in moves[1:]:
        value += (goal - value) * float(ramp(time, start, start + seconds))
    return value


class Drift:
    """Slow wandering of three angles, each within -1 and 1."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rates, self._phases = rng.uniform(0.4, 1.7, (3, 3)), rng.uniform(0, 6.3, (3, 3))

    def at(self, time: float) -> Array:
        return np.sin(self._rates * time + self._phases).mean(axis=1)


class Companion:
    def __init__(
        self, seat: Seat, turns: list[Turn], track: Array, rng: np.random.Generator
    ) -> None:
        self._track, self._drift = track, Drift(rng)
        self._own = [turn for turn in turns if turn.line.speaker == seat]
        # Speakers turn just before they begin; listeners, just after.
        self._moves = [
            (turn.start - TURN_SECONDS, YAW[seat][turn.line.addressee])
            if turn.line.speaker == seat
            else (turn.start + rng.uniform(0.05, 0.35), YAW[seat][turn.line.speaker])
            for turn in turns
        ]
        self._blinks = np.cumsum(rng.uniform(2, 4.5, len(track) // RATE))

    def pose(self, time: float) -> Pose:
        def during(turn: Turn) -> float:
            return float(
                ramp(time, turn.start - 0.3, turn.start) * ramp(time, turn.end + 0.5, turn.end)
            )

        yaw = eased(self._moves, time, TURN_SECONDS)
        sway = self._drift.at(time) * (2, 2, 3)
        nod = 1.3 * np.sin(5.5 * time) * sum(map(during, self._own))
        # The eyes get there before the head, and go a little further.
        glance = np.clip(
            1.25 * eased(self._moves, time + 0.15, TURN_SECONDS) - yaw - sway[0], -16, 16
        )
        shapes = {
            "speak": float(np.tanh(0.85 * max(loudness(self._track, time) - 0.1, 0))),
            "blink": float(ramp(abs(self._blinks - time).min(), BLINK_SECONDS, 0.03)),
            "ask": sum(during(turn) for turn in self._own if turn.line.text.endswith("?")),
            "glance": float(np.radians(glance)),
        }
        return Pose((yaw + sway[0], nod + sway[1], sway[2]), shapes)


class Wearer:
    def __init__(self, turns: list[Turn], rng: np.random.Generator) -> None:
        self._drift = Drift(rng)
        self._moves = [(0.0, 0.0)] + [
            (turn.start + 0.2, PAN[turn.line.speaker])
            for turn in turns
            if turn.line.speaker in CAST
        ]

    def head(self, time: float) -> tuple[float, float, float]:
        """Degrees of yaw (left), pitch (up) and roll."""
        yaw, pitch, roll = self._drift.at(time) * (0.6, 0.5, 0.6)
        return yaw + eased(self._moves, time, PAN_SECONDS), pitch - 8.5, roll
