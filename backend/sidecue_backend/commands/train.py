"""sidecue train"""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from sidecue_backend.errors import UsageError
from sidecue_bridge.recording import Recording
from sidecue_models.settings import ModelSettings


def run(options: Namespace) -> None:
    names = (options.meetings or "").replace(",", " ").split()
    if bool(options.ami) != bool(names):
        raise UsageError("--ami and --meetings go together.")
    if options.start_from and not (options.start_from / "adapter_config.json").exists():
        raise UsageError(f"There is no adapter in {options.start_from}.")

    import torch

    from sidecue_models.training.fit import Recipe
    from sidecue_models.training.run import train

    torch.set_num_threads(options.threads)
    meetings = [(options.ami, name) for name in names]
    recipe = Recipe(options.passes, options.seed, options.learning_rate, options.start_from)
    train(ModelSettings(), options.scenes, _pictures, meetings, options.out, recipe)
    print(f"To use the adapter, set SIDECUE_ADAPTER={options.out.resolve()}", file=sys.stderr)


def _pictures(path: Path) -> Iterator[tuple[float, Image.Image]]:
    return ((picture.time, picture.image) for picture in Recording(path).pictures(fps=10))
