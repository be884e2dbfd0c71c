"""Files that are made once and kept, and one kind of error for all that can go wrong with them."""

import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from huggingface_hub.errors import GatedRepoError

from sidecue_models.errors import ModelError


def build_once(target: Path, build: Callable[[Path], object]) -> Path:
    """Have `build` write `target` unless it exists. An interrupted build leaves no target."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"), TemporaryDirectory(dir=target.parent) as scratch:
            if not target.exists():
                build(draft := Path(scratch, target.name))
                draft.rename(target)
    return target


def announce(work: str) -> None:
    """The one line that is printed for each model that is fetched or prepared."""
    print(f"{work}. That is done only once.", file=sys.stderr, flush=True)


@contextmanager
def loading(what: str, variable: str) -> Iterator[None]:
    """Report any failure inside as a ModelError that names the model and the way out."""
    try:
        yield
    except ModelError:
        raise
    except GatedRepoError as error:
        raise ModelError(
            f"Cannot load {what}: it is gated. Accept its terms on the Hugging Face hub and set "
            f"HF_TOKEN, or set {variable} to a copy on this machine."
        ) from error
    except Exception as error:  # each library has failures of its own, and none documents them all
        first_sentence = re.split(r"\.\s|\n", str(error).strip())[0] or type(error).__name__
        reason = textwrap.shorten(first_sentence, 200, placeholder="…")
        raise ModelError(
            f"Cannot load {what}: {reason.rstrip('.')}. Check the name and the network "
            f"connection, or set {variable} to a copy on this machine."
        ) from error
