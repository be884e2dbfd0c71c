"""Models that the user names: a folder, or a repository on the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import disable_progress_bars

from sidecue_models.files.cache import announce, build_once

WANTED = [
    "*.json",
    "*.txt",
    "*.jinja",  # a chat template
    "tokenizer.model",
    "model*.safetensors",
    "model.bin",  # CTranslate2's weights
    "adapter_model.safetensors",
    "signals.*",
]


@contextmanager
def model_folder(name: str, cache: Path) -> Iterator[Path]:
    """The folder to load the model from. Once that has worked, the hub is not asked again."""
    if (folder := Path(name).expanduser()).is_dir():
        yield folder
        return
    note = cache / "hub" / name.replace("/", "--")
    if not (note.exists() and (folder := Path(note.read_text(encoding="utf-8"))).is_dir()):
        try:
            validate_repo_id(name)
        except HFValidationError:
            raise FileNotFoundError("there is no such folder") from None
        announce(f"Fetching {name} from the Hugging Face hub")
        disable_progress_bars()  # it would draw one for each of a dozen files
        # Without a network this may be half a download, so the note waits until it has loaded.
        folder = Path(snapshot_download(name, allow_patterns=WANTED))
        note.unlink(missing_ok=True)
    yield folder
    build_once(note, lambda draft: draft.write_text(str(folder), encoding="utf-8"))
