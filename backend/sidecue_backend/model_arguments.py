"""The flags of the commands that train and measure the models."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from sidecue_backend.arguments import between


def add_model_commands(command: Callable[[str, str], ArgumentParser]) -> None:
    train = command("train", "Fine-tune an adapter for the referent model.")
    train.add_argument("scenes", type=Path, help="a folder of NAME.mp4, each with its NAME.json")
    train.add_argument("--out", type=Path, required=True, help="a folder for the adapter")
    train.add_argument("--ami", type=Path, metavar="DIR", help="AMI's annotations, as NXT files")
    train.add_argument(
        "--meetings", metavar="A,B", help="which of them to read too, without frames"
    )
    train.add_argument("--start-from", type=Path, metavar="DIR", help="an adapter to train further")
    train.add_argument(
        "--learning-rate", type=between(float, 0, 1), default=8e-4, help="default: 8e-4"
    )
    train.add_argument("--passes", type=between(int, 1, 100), default=3, help="default: 3")
    train.add_argument("--seed", type=between(int, 0, 2**32), default=0, help="default: 0")
    train.add_argument("--threads", type=between(int, 1, 256), default=1, help="default: 1")
