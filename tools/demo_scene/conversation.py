"""What is said, by whom and to whom. Maya sits left, Daniel in the middle and Emily right."""

from dataclasses import dataclass
from typing import Literal

Seat = Literal["wearer", "left", "middle", "right"]


@dataclass(frozen=True)
class Line:
    speaker: Seat
    addressee: Seat
    text: str
    act: str  # as in the AMI corpus: inform, elicit information, suggest, offer, assess


@dataclass(frozen=True)
class Turn:
    """A line as it was spoken. Times are in seconds."""

    line: Line
    start: float
    end: float


LINES = (
    Line("left", "middle", "I was thinking we could go to the lake this weekend.", "sug"),
    # A question by name that is not for the wearer.
    Line("middle", "right", "Could we borrow your tent again, Emily?", "el.inf"),
    Line("right", "middle", "Of course, it's still in the back of my garage.", "inf"),
    # A question to the wearer, by name.
    Line("left", "wearer", "Sam, are you free on Saturday morning?", "el.inf"),
    Line("wearer", "left", "Yes, I'm free all day, and I would love to come.", "inf"),
    # The wearer's name, in a line that is not for the wearer.
    Line("middle", "right", "I think Sam knows a lovely trail up there.", "inf"),
    Line("right", "left", "Then we should leave early and take a picnic.", "sug"),
    Line("left", "right", "Good idea, I can make some sandwiches.", "off"),
    # A question to the wearer that only the turn of the head gives away.
    Line("right", "wearer", "Do you think you could drive us there in your car?", "el.inf"),
    Line("wearer", "right", "No problem, I can pick everyone up at eight.", "off"),
    Line("middle", "left", "That sounds like a very good plan.", "ass"),
)
