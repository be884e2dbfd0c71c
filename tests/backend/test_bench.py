import json
import subprocess
import sys
from subprocess import PIPE
from unittest.mock import Mock

import fakes
import numpy as np
import pytest
from media import write_recording

from sidecue_backend.cli import main
from sidecue_backend.cli.commands import bench
from sidecue_backend.cli.commands.demo import SCENE
from sidecue_backend.cli.footprint import Footprint
from sidecue_bridge.recording import Recording


class Unplain:
    def __init__(self, settings):
        pass

    def decide(self, speech, past, frames):
        return "Player0"


@pytest.fixture
def figures(monkeypatch, tmp_path, capsys):
    detectors = fakes.Detectors()
    detectors.body = lambda picture, face: {}
    monkeypatch.setattr(bench.Stages, "load", lambda _: fakes.fake_stages(detectors=detectors))
    monkeypatch.setattr(bench, "Plain", Unplain)
    path = write_recording(tmp_path / "a.wav", fakes.talk(0.3, (fakes.QUESTION, 1), 0.7))

    def run(*flags):
        assert main(["bench", str(path), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_bench_times_each_decision_and_stage(figures):
    found = figures()
    assert found["turns"] == 1
    assert min(found[name] for name in ("real_time_factor", "peak_rss_mb", "words_ms_p50")) > 0
    assert {"compute_ms_p50", "plain_ms_p50"} <= found.keys()


def test_bench_counts_the_wearers_that_a_server_turns_away(figures, monkeypatch):
    monkeypatch.setenv("SIDECUE_SESSIONS", "1")
    monkeypatch.setattr("sidecue_backend.cli.commands.measuring.STAGGER_SECONDS", 0)
    monkeypatch.setattr("sidecue_bridge.client.RETRY_SECONDS", (0,))
    found = figures("--sessions", "2")
    assert (found["sessions"], found["refused"], found["delay_p95"].count(None)) == (2, 1, 1)


def test_bench_listens_for_a_name(figures, monkeypatch):
    monkeypatch.setattr(bench, "Session", session := Mock(wraps=bench.Session))
    figures()
    assert session.call_args.args[1].wearer.names == ["Sam"]


def test_a_childs_memory_is_counted():
    alone, together = Footprint(), Footprint()
    alone.sample()
    program = "held = b'x' * 200 * 2**20; print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=PIPE, stdout=PIPE) as child:
        with together.watched():
            child.stdout.readline()
        child.communicate(b"\n")
    assert together.peak_bytes - alone.peak_bytes > 150 * 2**20


def test_only_a_wearer_whose_turns_come_soon_is_in_time():
    quick, slow = ([{"type": "turn", "end": 2, "received": 2 + delay}] for delay in (1.4, 1.6))
    found = bench.delays_of([quick, slow, [{"type": "ready"}], []])
    assert (found["sessions_in_time"], found["refused"]) == (1, 1)


@pytest.mark.models
def test_the_real_bench_prints_nothing_but_its_json(tmp_path):
    sound = b"".join(piece.pcm for piece in Recording(SCENE).sound())
    speech = np.frombuffer(sound, "<i2")[: 4 * 16000] / 2**15
    path = write_recording(tmp_path / "a.wav", np.pad(speech, (0, 16000)))
    command = [sys.executable, "-m", "sidecue_backend", "bench", path, "--json"]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert min(found["compute_ms_p50"], found["plain_ms_p50"]) > 0
