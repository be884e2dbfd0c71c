"""Models that the user names: a folder, or a repository on the Hugging Face hub."""

from pathlib import Path

from huggingface_hub import snapshot_download

from sidecue_models.files.cache import build_once

WANTED = ["*.json", "*.txt", "model*.safetensors", "adapter_model.safetensors"]


def model_folder(name: str, cache: Path) -> Path:
    """The model's folder. Once a download is whole, the hub is not asked again."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder

    def download(note: Path) -> None:
        note.write_text(snapshot_download(name, allow_patterns=WANTED), encoding="utf-8")

    note = cache / "hub" / name.replace("/", "--")
    if note.exists() and not Path(note.read_text(encoding="utf-8")).is_dir():
        note.unlink()  # the user has cleared the hub's cache
    return Path(build_once(note, download).read_text(encoding="utf-8"))
