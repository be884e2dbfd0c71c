"""The real models, through a real server, at batch pace so that speed plays no part."""

import json
import subprocess
import sys
from itertools import takewhile

import numpy as np
import pytest
from media import write_recording

from sidecue_backend.cli import main
from sidecue_backend.cli.commands.demo import SCENE
from sidecue_bridge.recording import Recording


@pytest.fixture
def replay(start_server, stages, capsys):
    url, token = start_server(stages)

    def run(path, *options):
        arguments = [path, "--json", "--fast", "--url", url, "--token", token, *options]
        assert main(["replay", *map(str, arguments)]) == 0
        messages = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
        return [[m for m in messages if m["type"] == kind] for kind in ("turn", "cue")]

    return run


def test_the_demo_cues_both_questions_to_the_wearer_and_nothing_else(replay):
    turns, cues = replay(SCENE, "--name", "Sam")
    said = {turn["id"]: turn["text"] for turn in turns}
    assert [(cue["speaker"], cue["direction"]) for cue in cues] == [
        ("Player1", "left"),
        ("Player3", "right"),
    ]
    assert "Saturday" in said[cues[0]["turn"]]
    assert "drive" in said[cues[1]["turn"]]
    assert [turn["speaker"] for turn in turns if "pick everyone" in turn["text"]] == ["Player0"]


def test_a_server_hears_sees_and_decides_without_the_training_libraries(stages, tmp_path):
    scene = Recording(SCENE)
    pcm = b"".join(sound.pcm for sound in takewhile(lambda sound: sound.time < 4, scene.sound()))
    pictures = [next(scene.pictures(1)).image] * 50
    path = write_recording(
        tmp_path / "start.mkv", np.frombuffer(pcm, "<i2") / 2**15, pictures=pictures
    )
    program = """
import sys
from sidecue_backend.cli import main
main(["replay", sys.argv[1], "--json", "--fast", "--fps", "2", "--name", "Sam"])
print({"torch", "transformers", "peft", "pyannote", "sklearn", "matplotlib"} & {*sys.modules})
"""
    printed = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    *messages, loaded = printed.splitlines()
    assert "turn" in [json.loads(message)["type"] for message in messages]
    assert loaded == "set()"


def test_a_real_meeting_gives_words_and_several_speakers(replay, data):
    turns, _ = replay(data / "audio" / "ES2004a-excerpt.wav")
    speakers = {turn["speaker"] for turn in turns} - {None}
    assert len(speakers) >= 3
    assert "Player0" not in speakers
    assert "fashionable" in " ".join(turn["text"] for turn in turns)


def test_noise_and_chords_give_no_turn_with_the_wearers_name_set(replay, tmp_path):
    times = np.arange(8 * 16000) / 16000
    chords = sum(np.sin(2 * np.pi * pitch * times) for pitch in (220, 277, 330)) * (times % 1) / 10
    noise = np.random.default_rng(0).normal(0, 0.05, len(times))
    path = write_recording(tmp_path / "noise.wav", np.concatenate([noise, 0 * noise, chords]))
    assert replay(path, "--name", "Sam") == [[], []]
