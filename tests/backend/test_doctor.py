import sys

import pytest
from fakes import QUESTION, fake_stages, talk
from media import write_recording

from sidecue_backend.cli import main
from sidecue_backend.cli.commands import doctor
from sidecue_models.errors import ModelError
from sidecue_models.stages import Stages


@pytest.fixture
def examine(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(Stages, "load", lambda settings: fake_stages())

    def run(*options, seconds=(1,), sound=(1.0, (QUESTION, 2), 1.0)):
        """Each play of the scene, which is 4 s long, takes the next of `seconds`."""
        monkeypatch.setattr(doctor, "SCENE", write_recording(tmp_path / "a.wav", talk(*sound)))
        times = iter([time for took in seconds for time in (0, took)])
        monkeypatch.setattr(doctor, "monotonic", times.__next__)
        return main(["doctor", *options]), capsys.readouterr().out.splitlines()

    return run


def test_a_sound_machine_passes_each_check(examine):
    code, lines = examine()
    assert (code, [line.split()[0] for line in lines]) == (0, ["ok"] * 4)
    assert "25%" in lines[-1]


@pytest.mark.parametrize(
    ("seconds", "advice"),
    [((6, 2), "150% of its own length, and 50% without pictures. Leave"), ((6, 5), "faster")],
)
def test_a_slow_machine_is_told_what_to_do(examine, seconds, advice):
    code, lines = examine(seconds=seconds)
    assert code == 1
    assert advice in lines[-1]


def test_models_that_give_no_cue_fail(examine):
    assert "gave no cue" in examine(sound=[4.0])[1][-1]


def test_a_bad_database_does_not_hide_a_missing_model(examine, monkeypatch, tmp_path):
    def load(settings):
        raise ModelError("Cannot fetch whisper.")

    monkeypatch.setattr(Stages, "load", load)
    code, lines = examine("--database", f"sqlite:///{tmp_path}/no/such.db")
    assert (code, [line.split()[0] for line in lines]) == (1, ["FAILED", "ok", "FAILED"])
    assert lines[-1].endswith("Cannot fetch whisper.")


def test_a_library_that_does_not_load_is_named(examine, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    code, lines = examine()
    assert code == 1
    assert lines[-1].startswith("FAILED Libraries: ctranslate2 does not load")
