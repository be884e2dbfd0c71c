"""What a fuzzer found that the dataset readers did not refuse in words."""

import json

import pytest

from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.friends import read_friends
from sidecue_models.datasets.mmsi import MmsiFiles, read_mmsi
from sidecue_models.datasets.online_mmsi import read_online_mmsi
from sidecue_models.datasets.werewolf import read_games
from sidecue_models.errors import DataError
from sidecue_models.referent.style import Style

LONG = "9" * 5000  # more digits than Python makes an integer of
XML = '<?xml version="1.0" encoding="{}"?><a/>'
READERS = {
    "games.jsonl": read_games,
    "friends.json": read_friends,
    "words/AB1a.A.words.xml": lambda path: read_meeting(path.parents[1], "AB1a"),
    "metadata.csv": lambda path: read_online_mmsi(path.parent, None, Style()),
    "v_G.txt": lambda path: read_mmsi(
        MmsiFiles("sti", path.with_name("split.json"), *[path.parent] * 3), "test", Style()
    ),
}


def game(text):
    return json.dumps({"id": "a", "players": 3, "turns": [{"speaker": "Player1", "text": text}]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("games.jsonl", LONG),
        ("games.jsonl", game(f"Player{LONG}")),
        ("friends.json", r'{"episodes": [{"scenes": [{"scene_id": "\ud800", "utterances": []}]}]}'),
        ("words/AB1a.A.words.xml", XML.format("nothing")),
        ("words/AB1a.A.words.xml", XML.format("shift_jis")),
        ("metadata.csv", f"video_name,user,assistant\n{LONG},[Player1]: Hi.,Player2"),
        ("v_G.txt", f"[Player0] ({LONG}:01): Hi."),
        ("v_G.txt", f"[Player0] (00:01): Hi, [Player{LONG}]."),
    ],
    ids=lambda value: value[:20],
)
def test_damage_is_named_with_its_file(tmp_path, name, text):
    (tmp_path / "split.json").write_text('{"train": [], "test": ["v_G"]}')
    (tmp_path / "v.json").write_text('{"G": {"playerNames": ["a", "b"]}}')
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text(text)
    with pytest.raises(DataError, match=path.name):
        READERS[name](path)
