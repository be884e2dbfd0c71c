import faster_whisper
import pytest

from sidecue_models.errors import ModelError
from sidecue_models.hearing.whisper import Whisper
from sidecue_models.settings import ModelSettings


def test_a_folder_without_its_tokenizer_is_refused_before_the_hub_is_asked(tmp_path, monkeypatch):
    monkeypatch.delattr(faster_whisper.WhisperModel, "__init__")
    (tmp_path / "model.bin").touch()
    with pytest.raises(ModelError, match=r"tokenizer\.json is missing"):
        Whisper(ModelSettings(cache=tmp_path / "cache", whisper=str(tmp_path)))
