import json
import re
import signal
import socket
import ssl
import subprocess
import sys
import webbrowser
from pathlib import Path
from threading import main_thread
from urllib.parse import urlsplit

import av
import httpx
import pytest
from fakes import QUESTION, REMARK, fake_stages, talk
from media import write_recording
from PIL import Image
from sqlalchemy import select

from sidecue_backend.cli import main
from sidecue_backend.cli.commands import demo
from sidecue_backend.database import tables
from sidecue_backend.stream.tokens import Tokens
from sidecue_models.errors import ModelError
from sidecue_models.stages import Stages


@pytest.fixture
def recording(tmp_path):
    sound = talk(0.2, (REMARK, 1.2), 0.5, (QUESTION, 1.2), 0.4)
    pictures = [Image.new("RGB", (64, 48), "teal")] * 85
    return str(write_recording(tmp_path / "talk.mp4", sound, codec="aac", pictures=pictures))


@pytest.fixture
def faked(monkeypatch):
    monkeypatch.setattr(Stages, "load", lambda settings: fake_stages())


def refusal(capsys, *arguments):
    assert main(list(map(str, arguments))) == 1
    out, err = capsys.readouterr()
    progress = ("Loading the models", "This scene is", "The models get")
    [line] = [line for line in err.splitlines() if not line.startswith(progress)]
    assert out == ""
    return line


def test_a_token_is_printed_alone_and_stored_hashed(capsys, home, database):
    assert main(["token", "create", "Sam"]) == main(["token", "create", "Sam"]) == 0
    first, second = capsys.readouterr().out.splitlines()
    tokens = Tokens(database)
    assert [tokens.device_of(token) for token in (first, second, "guess")] == [1, 2, None]
    assert first.encode() not in (home / "sidecue.db").read_bytes()


def test_replay_prints_json_with_arrival_times(capsys, recording, start_server):
    url, token = start_server()
    assert main(["replay", recording, "--json", "--url", url, "--token", token]) == 0
    messages = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    turns = [message for message in messages if message["type"] == "turn"]
    assert len(turns) == 2
    assert all(turn["received"] > turn["end"] for turn in turns)


@pytest.mark.usefixtures("faked")
def test_a_fast_replay_has_no_arrival_times_and_leaves_no_state(capsys, recording, home):
    assert main(["replay", recording, "--json", "--fast"]) == 0
    out = capsys.readouterr().out
    assert '"cue"' in out
    assert "received" not in out
    assert not home.exists()


@pytest.mark.usefixtures("faked")
def test_replay_saves_frames_and_a_video(capsys, recording, tmp_path):
    frames, video = tmp_path / "frames", tmp_path / "new" / "out.mp4"
    assert main(["replay", recording, "--fast", f"--frames={frames}", f"--render={video}"]) == 0
    assert ">>> Someone asked you a question" in capsys.readouterr().out
    assert [Image.open(path).size for path in frames.glob("*.png")] == [(320, 192)] * 2
    assert "Someone: What do you think?" in (frames / "prompt.txt").read_text()
    with av.open(str(video)) as container:
        assert container.streams.audio
        pictures = [frame.to_image() for frame in container.decode(video=0)]
    behind_cue = [picture.getpixel((480, 452))[1] for picture in (pictures[5], pictures[-1])]
    assert behind_cue[0] > 100 > behind_cue[1]


@pytest.mark.usefixtures("faked")
def test_the_demo_leaves_a_session_with_its_words(capsys, recording, database, monkeypatch):
    monkeypatch.setattr(demo, "SCENE", Path(recording))
    monkeypatch.setenv("UV_RUN_RECURSION_DEPTH", "1")
    assert main(["demo", "--fast", "--json"]) == 0
    out, err = capsys.readouterr()
    assert err.endswith("make your account:\n  uv run sidecue serve --open\n")
    ready = json.loads(out.splitlines()[0])
    with database.begin() as tx:
        assert tx.get(tables.Session, ready["session"]).is_complete
        assert "What do you think?" in tx.scalars(select(tables.Turn.words)).all()
        assert tx.scalars(select(tables.Device)).all() == []


def test_files_that_cannot_be_replayed(capsys, tmp_path):
    mute = write_recording(tmp_path / "mute.mp4", pictures=[Image.new("RGB", (64, 48))] * 3)
    (tmp_path / "notes.mp4").write_text("not a video")
    assert "no file" in refusal(capsys, "replay", tmp_path / "missing.mp4")
    assert "no sound" in refusal(capsys, "replay", mute)
    assert "Cannot read" in refusal(capsys, "replay", tmp_path / "notes.mp4")
    assert "Cannot read" in refusal(capsys, "replay", tmp_path)


def test_options_that_cannot_be_met(capsys, recording, monkeypatch):
    assert "overwrite" in refusal(capsys, "replay", recording, "--render", recording)
    assert "--token" in refusal(capsys, "replay", recording, "--url", "ws://127.0.0.1:1")
    assert "name" in refusal(capsys, "token", "create", " ")
    assert "database" in refusal(capsys, "token", "create", "Sam", "--database", "nonsense")
    remote = ["--url=ws://127.0.0.1:1", "--token=x"]
    assert "chooses the model" in refusal(capsys, "replay", recording, *remote, "--four-bit")
    assert "--no-video" in refusal(capsys, "demo", "--open", "--no-video")
    assert "a phone would type" in refusal(capsys, "serve", "--port=0", "--lan", "0.0.0.0")
    monkeypatch.setenv("SIDECUE_SESSIONS", "many")
    assert "sessions" in refusal(capsys, "serve")


def test_a_wrong_token(capsys, recording, start_server):
    url, _ = start_server()
    assert "token" in refusal(capsys, "replay", recording, "--url", url, "--token", "wrong")


def test_a_port_that_is_taken_and_has_no_server(capsys, recording):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        address = f"127.0.0.1:{port}"
        assert "Cannot reach" in refusal(capsys, "replay", recording, "--url", address, "--token=x")
        taken.listen()
        assert "give another --port" in refusal(capsys, "serve", "--port", port)
    assert "no http://" in refusal(capsys, "serve", "--port=0", "--host=ü..")


@pytest.mark.parametrize("command", [["demo", "--json"], ["serve", "--port=0"]])
def test_a_model_that_cannot_be_fetched(capsys, monkeypatch, command):
    def unreachable(settings):
        raise ModelError("Cannot load the face model.")

    monkeypatch.setattr(Stages, "load", unreachable)
    assert refusal(capsys, *command) == "sidecue: Cannot load the face model."


def test_a_missing_system_library(capsys, recording, monkeypatch):
    monkeypatch.setitem(sys.modules, "mediapipe", None)  # importing it raises, as without libGL
    assert "apt-get install" in refusal(capsys, "replay", recording)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
@pytest.mark.usefixtures("faked")
def test_one_ctrl_c_stops_both_listeners(monkeypatch, home):
    def visit(link):
        try:
            port = urlsplit(link).port
            trust = ssl.create_default_context(cafile=home / "tls/127.0.0.2/authority.pem")
            with httpx.Client(verify=trust, trust_env=False, timeout=60) as client:
                for origin in ("http://127.0.0.1", "https://127.0.0.2"):
                    answers.append(client.get(f"{origin}:{port}/healthz").status_code)
        finally:
            signal.pthread_kill(main_thread().ident, signal.SIGINT)

    answers = []
    monkeypatch.setattr(webbrowser, "open", visit)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    try:
        assert main(["serve", "--open", "--port=0", "--lan=127.0.0.2"]) == 130
    finally:
        signal.signal(signal.SIGINT, before)
    assert answers == [200, 200]


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sidecue_backend", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "replay" in done.stdout
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "argparse" in loaded
    assert not loaded & {"av", "cryptography", "fastapi", "numpy", "pydantic", "ray", "sqlalchemy"}
