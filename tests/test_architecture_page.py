"""docs/architecture.md stays true of the tree."""

import re
from pathlib import Path

import fakes
import uvicorn
from fastapi.testclient import TestClient

from sidecue_models.stages import Stages

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
PACKAGES = sorted(ROOT.glob("*/sidecue_*"))


def test_every_file_and_folder_that_it_names_is_there():
    named = re.findall(r"`([\w.][\w./]*(?:\.py|\.toml|\.json|/))`", PAGE)
    assert len(named) > 50
    assert [
        name for name in named if not any((at / name).exists() for at in [ROOT, *PACKAGES])
    ] == []


def test_the_map_has_every_part_of_the_models_and_the_backend():
    parts = [*ROOT.glob("models/*/*/__init__.py"), *ROOT.glob("backend/*/*/__init__.py")]
    assert len(parts) > 15
    assert [part.parent.name for part in parts if f"`{part.parent.name}/`" not in PAGE] == []


def test_its_program_serves(monkeypatch):
    apps = []
    monkeypatch.setattr(Stages, "load", lambda settings: fakes.fake_stages())
    monkeypatch.setattr(uvicorn.Server, "run", lambda server: apps.append(server.config.app))
    [program] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(program, {})
    with TestClient(apps[0]) as client:
        assert client.get("/healthz").status_code == 200
