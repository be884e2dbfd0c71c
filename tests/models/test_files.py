import ctypes
import hashlib
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from huggingface_hub.errors import GatedRepoError
from huggingface_hub.utils import filter_repo_objects

from sidecue_models.errors import ModelError
from sidecue_models.files import hub
from sidecue_models.files.cache import build_once
from sidecue_models.files.child_process import in_child_process
from sidecue_models.files.wheels import Wheel
from sidecue_models.hearing.voices import VoiceEncoder
from sidecue_models.hearing.whisper import converted
from sidecue_models.referent import exported, model
from sidecue_models.referent.loading import load_backbone
from sidecue_models.referent.model import Referent
from sidecue_models.seeing.detectors import Detectors
from sidecue_models.settings import ModelSettings


@pytest.fixture
def index(tmp_path, monkeypatch):
    """pip's only source is a folder with one small wheel."""
    with zipfile.ZipFile(tmp_path / "toy-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("toy/weights.bin", "weights")
        wheel.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0"
        )
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


def test_a_wheels_files_come_from_the_users_index_and_are_checked(index):
    with pytest.raises(ValueError, match="wrong hash"):
        Wheel("toy==1.0", {"toy/weights.bin": "0" * 64}).unpacked(index / "cache")
    wheel = Wheel("toy==1.0", {"toy/weights.bin": hashlib.sha256(b"weights").hexdigest()})
    assert (wheel.unpacked(index / "cache") / "weights.bin").read_text() == "weights"


def test_a_wheel_is_fetched_once_with_one_line_and_again_for_a_file_that_is_missing(index, capfd):
    wheel = Wheel("toy==1.0", {"toy/weights.bin": hashlib.sha256(b"weights").hexdigest()})
    (index / "cache" / "toy-1.0").mkdir(parents=True)
    for _ in range(2):
        assert (wheel.unpacked(index / "cache") / "weights.bin").exists()
    assert capfd.readouterr() == ("", "Fetching the models in toy 1.0. That is done only once.\n")


def test_an_index_without_the_model_gets_one_message(index):
    with pytest.raises(ModelError, match=r"^Cannot load the voice model.*SIDECUE_VOICES.*$"):
        VoiceEncoder(ModelSettings(cache=index / "cache"))


def test_a_hub_that_cannot_be_reached_gets_one_message(tmp_path, monkeypatch):
    def unreachable(*arguments, **options):
        raise ConnectionError("no route\nand more")

    monkeypatch.setattr(hub, "snapshot_download", unreachable)
    with pytest.raises(ModelError, match=r"^Cannot load .*SmolVLM2.*no route.*SIDECUE_BACKBONE.*$"):
        load_backbone(ModelSettings(cache=tmp_path))


@pytest.mark.parametrize("name", ["/no/such/adapter", "./adapter", "~/no-such-adapter"])
def test_a_missing_folder_is_not_sought_on_the_hub(name, tmp_path, capfd):
    with pytest.raises(ModelError, match=r"^Cannot load the adapter .*: there is no such folder"):
        Referent.for_listening(ModelSettings(cache=tmp_path, adapter=name))
    assert capfd.readouterr() == ("", "")


def test_an_adapter_is_read_once_and_is_exported_again_only_for_new_weights(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text('{"model_type": "smolvlm"}')
    (adapter := tmp_path / "adapter").mkdir()
    weights, opened, real_open = adapter / "adapter_model.safetensors", [], Path.open
    monkeypatch.setattr(Path, "open", lambda p, *a, **k: opened.append(p) or real_open(p, *a, **k))
    monkeypatch.setattr(exported, "build_once", lambda target, _: target)
    monkeypatch.setattr(model, "ExportedBackbone", lambda folder: folder)
    settings = ModelSettings(cache=tmp_path, backbone=str(tmp_path), adapter=str(adapter))

    def load_with(path, content):
        path.write_bytes(content)
        opened.clear()
        loaded = Referent.for_listening(settings)
        assert opened.count(weights) == 1
        return loaded

    first, refitted = load_with(weights, b"one"), load_with(adapter / model.CARD, b"{}")
    assert first.identity == hashlib.sha256(hashlib.sha256(b"one").digest()).hexdigest()
    assert refitted.identity != first.identity
    assert first.backbone == refitted.backbone != load_with(weights, b"two").backbone


def test_the_hub_is_asked_until_the_model_has_loaded_once(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(hub, "snapshot_download", lambda n, **_: asked.append(n) or str(tmp_path))
    with pytest.raises(EOFError), hub.model_folder("some/model", tmp_path):
        raise EOFError
    for _ in range(3):
        with hub.model_folder("some/model", tmp_path) as folder:
            assert folder == tmp_path
    assert asked == ["some/model"] * 2


def test_a_hub_model_gets_one_line_and_its_ctranslate2_weights(tmp_path, monkeypatch, capfd):
    def download(name, allow_patterns):
        for file in filter_repo_objects(
            ["model.bin", "tf_model.h5"], allow_patterns=allow_patterns
        ):
            (tmp_path / file).touch()
        return str(tmp_path)

    monkeypatch.setattr(hub, "snapshot_download", download)
    for _ in range(2):
        folder = converted(ModelSettings(cache=tmp_path / "cache", whisper="some/model"))
        assert [path.name for path in folder.glob("*model*")] == ["model.bin"]
    said = "Fetching some/model from the Hugging Face hub. That is done only once.\n"
    assert capfd.readouterr() == ("", said)


def test_a_conversion_runs_in_another_process_and_its_outcome_comes_back(tmp_path, capfd):
    assert in_child_process(os.getpid) != os.getpid()
    assert in_child_process(subprocess.call, ["echo", "chatter"]) == 0
    assert capfd.readouterr() == ("", "chatter\n")
    with pytest.raises(FileNotFoundError, match="absent"):
        in_child_process(Path.read_bytes, tmp_path / "absent")
    with pytest.raises(OSError, match="stopped"):
        in_child_process(os._exit, 9)


def test_an_interrupted_build_leaves_nothing_that_looks_whole(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_once(tmp_path / "model", interrupted)
    assert build_once(tmp_path / "model", lambda p: p.write_text("whole")).read_text() == "whole"


def test_a_missing_system_library_is_named_with_its_package(monkeypatch):
    from mediapipe.tasks.python.core import mediapipe_c_bindings

    def missing(*arguments, **options):
        raise OSError("libEGL.so.1: cannot open shared object file")

    monkeypatch.setattr(mediapipe_c_bindings, "_shared_lib", None)
    monkeypatch.setattr(ctypes, "CDLL", missing)
    with pytest.raises(ModelError, match=r"libEGL\.so\.1.*apt-get install libegl1"):
        Detectors(ModelSettings())


def test_telemetry_is_off():
    from huggingface_hub.constants import HF_HUB_DISABLE_TELEMETRY

    assert HF_HUB_DISABLE_TELEMETRY
    assert (os.environ["PYANNOTE_METRICS_ENABLED"], os.environ["ORT_DISABLE_TELEMETRY"]) == (
        "0",
        "1",
    )


def test_a_gated_model_is_named_with_the_way_in(tmp_path, monkeypatch):
    def gated(*arguments, **options):
        raise GatedRepoError("401 Client Error. Cannot access gated repo")

    monkeypatch.setattr(hub, "snapshot_download", gated)
    with pytest.raises(ModelError, match=r"^Cannot load .*SmolVLM2.*gated.*terms.*HF_TOKEN"):
        load_backbone(ModelSettings(cache=tmp_path))
