import os
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from sidecue_models.settings import ModelSettings
from sidecue_models.stages import Stages

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# Halo's libraries are not installed on Windows.
collect_ignore_glob = ["*test_halo*.py"] if sys.platform == "win32" else []


def pytest_itemcollected(item):
    if "stages" in item.fixturenames or item.path.parent.name == "models":
        item.add_marker("models")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SIDECUE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("SIDECUE_DATABASE", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the data in ../shared")
    return folder


@pytest.fixture(scope="session")
def stages():
    """The real models. The first run downloads them."""
    with closing(Stages.load(ModelSettings())) as loaded:
        yield loaded
