"""Runs the small models on ONNX Runtime. PyTorch is needed only to export each one, once."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from sidecue_models.files.cache import build_once
from sidecue_models.files.child_process import in_child_process
from sidecue_models.files.sessions import session


class OnnxModel:
    """One input and one output. Any number of threads may call it at once."""

    def __init__(self, path: Path) -> None:
        self._session = session(path)

    @classmethod
    def exported(
        cls, source: str, cache: Path, export: Callable[[Path], Path], variant: str = ""
    ) -> "OnnxModel":
        """`export` works in the folder that it is given, in another process. It runs again if
        `source` is a file that has changed, and for each `variant`."""

        def build(target: Path) -> None:
            with TemporaryDirectory() as folder:
                shutil.copy(in_child_process(export, Path(folder)), target)

        content = Path(source).read_bytes() if Path(source).is_file() else source.encode()
        name = f"hearing-{hashlib.sha256(content + variant.encode()).hexdigest()[:16]}.onnx"
        return cls(build_once(cache / "onnx" / name, build))

    def __call__(self, given: NDArray[np.float32 | np.int64]) -> NDArray[np.float32]:
        name = self._session.get_inputs()[0].name
        typed = given if given.dtype == np.int64 else given.astype(np.float32)
        return np.asarray(self._session.run(None, {name: typed})[0])
