"""A sample's frames, which it holds as PNG, and their encodings."""

import hashlib
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import torch
from PIL import Image

from sidecue_models.datasets.samples import Sample
from sidecue_models.files.cache import build_once
from sidecue_models.referent.backbone import Backbone
from sidecue_models.referent.prompt import Array, Line
from sidecue_models.referent.sequence import BaseBackbone


def png(frame: Image.Image) -> bytes:
    frame.save(buffer := BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


class Encoder:
    """The vision encoder is frozen and, on a CPU, slow. So there, each encoding is kept."""

    def __init__(self, backbone: BaseBackbone, kept_in: Path) -> None:
        self._backbone, self._kept_in = backbone, kept_in

    def line(self, sample: Sample) -> Line:
        return replace(sample.line, frames=tuple(map(self._encoded, sample.pictures)))

    def _encoded(self, picture: bytes) -> Array:
        def encode() -> Array:
            return self._backbone.encode(Image.open(BytesIO(picture)))

        if not isinstance(self._backbone, Backbone) or self._backbone.model.device.type != "cpu":
            return encode()
        model = f"{self._backbone.model.name_or_path} {self._backbone.model.dtype}"
        name = hashlib.sha256(picture + model.encode()).hexdigest()[:24]
        return torch.load(build_once(self._kept_in / name, lambda path: torch.save(encode(), path)))
