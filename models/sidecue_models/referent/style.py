"""How a conversation is put to the model. An adapter keeps the style that it was trained in."""

from typing import Literal

from pydantic import BaseModel, Field

Marks = Literal["raw", "boxes", "keypoints", "both", "blank"]
Layout = Literal["turn", "video", "grid"]


class Style(BaseModel, frozen=True):
    marks: Marks = "both"
    """What is drawn beside the labels. "blank" gives black frames, as a control."""
    layout: Layout = "turn"
    """One frame for each turn, one for each second of it, or six recent ones in a 3 by 2 grid."""
    direction: bool = True
    """Whether the measured head directions are given."""
    window: int = Field(default=10, ge=1, le=50)
    """Past turns. To keep its cache the model reads on to twice as many, and then starts again."""
    forecast: int = Field(default=4, ge=0, le=16)
    """Turns to forecast."""
