"""SmolVLM as it serves on a CPU: two ONNX models, a table of tokens and a tokenizer.

Nothing here imports PyTorch, transformers or peft. They are needed once, to make these files.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from sidecue_models.errors import ModelError
from sidecue_models.files.cache import announce, build_once
from sidecue_models.files.sessions import run, session
from sidecue_models.referent import smolvlm
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.sequence import (
    ANSWERS,
    TRAITS_NO,
    TRAITS_YES,
    BaseBackbone,
    Branch,
    Ids,
    Reading,
    keep_no_words,
)
from sidecue_models.settings import ModelSettings

VERSION = 4  # raise it when what is exported changes
Floats = NDArray[np.float32]
Digests = dict[str, bytes]  # of an adapter's files, by name and in order


def can_be_exported(folder: Path, settings: ModelSettings) -> bool:
    config = json.loads((folder / "config.json").read_bytes())
    is_on_cpu = settings.device in (None, "cpu") and not settings.four_bit
    return is_on_cpu and config.get("model_type") == "smolvlm"


def exported_folder(
    folder: Path, adapter: Path | None, digests: Digests, settings: ModelSettings
) -> Path:
    """Another process makes it, so that this one never holds the libraries that it takes."""

    def build(target: Path) -> None:
        announce("Preparing the referent model for this processor")
        command = [sys.executable, "-m", "sidecue_models.referent.exporting", target]
        fetched = settings.model_copy(update={"backbone": str(folder)})
        given = fetched.model_dump_json(include={"cache", "backbone", "adapter"})
        arguments = [*command, given, *filter(None, [adapter])]
        done = subprocess.run(list(map(str, arguments)), stdout=subprocess.PIPE, check=False)
        if done.returncode:
            stopped = "Preparing the referent model stopped. It needs 3.5 GB of free memory, once."
            raise ModelError(done.stdout.decode(errors="replace").strip() or stopped)

    digest = hashlib.sha256()
    for path in sorted([folder / "config.json", *folder.glob("*.safetensors")]):
        digest.update(f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime}".encode())
    digest.update(b"".join(each for file, each in digests.items() if file.startswith("adapter_")))
    name = f"referent-{VERSION}-{digest.hexdigest()[:16]}"
    return build_once(settings.cache / "onnx" / name, build)


@dataclass
class _Cache:
    past: list[Floats]  # each layer's keys and then its values: (1, head, token, width)
    length: int = 0  # later tokens are a branch's


class ExportedBackbone(BaseBackbone):
    """Any number of threads may use it at once, each with its own cache."""

    OPENING, AROUND_FRAME = smolvlm.OPENING, smolvlm.AROUND_FRAME

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._sizes = json.loads((folder / "sizes.json").read_bytes())
        with ThreadPoolExecutor(1) as beside:
            language = beside.submit(session, folder / "language.onnx", is_urgent=True)
            self._vision = session(folder / "vision.onnx")
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._language = language.result()
        keep_no_words(self.tokenizer)
        self.answer_ids = [self.tokenizer.token_to_id(answer) for answer in ANSWERS]
        # Mapped, so that only the rows of words that are said take up memory.
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._head = np.load(folder / "head.npy", mmap_mode="r")
        self._answer_rows = np.array(self._head[self.answer_ids])
        yes, no = ([*map(self.tokenizer.token_to_id, each)] for each in (TRAITS_YES, TRAITS_NO))
        self._trait_rows = self._head[yes] - self._head[no]
        self._opening = self._empty_cache()  # every conversation starts alike, so it is read once
        self.read([], cache=self._opening)

    def encode(self, frame: Image.Image) -> Floats:
        patch, side = self._sizes["patch"], self._sizes["side"]
        positions = smolvlm.patch_positions(frame.height // patch, frame.width // patch, side)
        [tokens] = run(self._vision, smolvlm.pixels_of(frame), positions)
        return tokens

    def read(
        self, lines: Sequence[Line], branches: Sequence[Branch] = (), cache: Any = None
    ) -> Reading:
        cache = cache or self.new_cache()
        layout = self._layout(lines, branches, cache.length)
        if not layout.pieces:
            return Reading(np.empty(0, np.float32), ())
        embedded = np.concatenate([self._embed(piece) for piece in layout.pieces])
        mask = np.where(layout.sees, np.float32(0), np.finfo(np.float32).min)
        past = (part[:, :, : cache.length] for part in cache.past)
        given = embedded[None, -len(mask) :], mask[None, None], layout.positions[:1]
        hidden, *cache.past = run(self._language, *given, *past)
        cache.length = layout.kept
        return layout.reading(hidden[0])

    def answers(self, hidden: Floats) -> Floats:
        return np.asarray(hidden @ self._answer_rows.T)

    def traits(self, hidden: Floats) -> Floats:
        return np.asarray(hidden @ self._trait_rows.T)

    def likeliest_token(self, hidden: Floats) -> int:
        return int((self._head @ hidden).argmax())

    def new_cache(self) -> _Cache:
        return _Cache(self._opening.past, self._opening.length)

    def _empty_cache(self) -> _Cache:
        shape = 1, self._sizes["heads"], 0, self._sizes["width"]
        return _Cache([np.zeros(shape, np.float32)] * 2 * self._sizes["layers"])

    def _embed(self, piece: Ids | Floats) -> Floats:
        rows = self._embeddings[list(piece)] if isinstance(piece, tuple) else piece
        return np.asarray(rows, np.float32).reshape(-1, self._embeddings.shape[1])

    def _encode_markup(self, text: str) -> Ids:
        return tuple(self.tokenizer.encode(text, add_special_tokens=False).ids)
