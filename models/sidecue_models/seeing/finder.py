"""What a viewer asks of the models that find faces. `Detectors` is the built-in one."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from PIL import Image

from sidecue_models.seeing.sighting import Box, Crop, Face, Point


class FaceFinder(Protocol):
    """Any number of sessions may call it at once."""

    def faces(self, picture: Image.Image) -> list[Face]: ...

    def body(self, picture: Image.Image, face: Box) -> dict[str, Point]:
        """The upper-body keypoints of the person whose face this is, if any show."""


@runtime_checkable
class FaceFollower(Protocol):
    """A finder that can also do this is spared a search of every frame. Its faces have a `crop`."""

    def search(
        self, picture: Image.Image, areas: Sequence[Box], known: Sequence[Face]
    ) -> list[Face]:
        """The faces in these areas, other than the known ones."""

    def follow(self, picture: Image.Image, crop: Crop) -> Face | None:
        """The face that was in this crop a moment ago, unless it has gone."""

    def eyes(self, picture: Image.Image, face: Face) -> float:
        """Degrees of yaw that the eyes add to the head's, or 0 if they do not show."""
