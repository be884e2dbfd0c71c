"""`replay` with a trace, a draft label file, and the wearer's settings."""

import csv
import gzip
import json

import fakes
import pytest
from fakes import ANSWER, QUESTION, REMARK, fake_stages, talk
from media import write_recording
from PIL import Image

from sidecue_backend.cli import main
from sidecue_backend.cli.draft_labels import DraftLabels
from sidecue_bridge.protocol import Merge, People, Person, Turn
from sidecue_models.cue.model import CueModel
from sidecue_models.datasets.recordings import read_labels
from sidecue_models.errors import DataError
from sidecue_models.referent.model import Referent
from sidecue_models.stages import Stages


@pytest.fixture(autouse=True)
def models(monkeypatch):
    """The stages to use in place of the fakes, by name."""
    others = {}
    monkeypatch.setattr(Stages, "load", lambda settings: fake_stages(**others))
    return others


@pytest.fixture
def recording(tmp_path):
    sound = talk(0.2, (ANSWER, 1.6), 0.5, (REMARK, 1.6), 0.5, (QUESTION, 1.6), 2)
    pictures = [Image.new("RGB", (64, 48), "teal")] * 25
    return write_recording(tmp_path / "talk.mkv", sound, pictures=pictures)


@pytest.fixture
def replay(capsys):
    def run(*arguments, kinds=("turn", "cue", "merge", "suggestion")):
        assert main(["replay", "--fast", "--json", *map(str, arguments)]) == 0
        messages = map(json.loads, capsys.readouterr().out.splitlines())
        return [without_number(message) for message in messages if message["type"] in kinds]

    return run


def without_number(message):
    """The socket numbers what it sends, statuses too."""
    return {key: value for key, value in message.items() if key != "seq"}


@pytest.fixture
def refusal(capsys):
    def run(*arguments):
        assert main(["replay", "--fast", *map(str, arguments)]) == 1
        return capsys.readouterr().err.splitlines()[-1]

    return run


@pytest.mark.parametrize("has_cue_model", [False, pytest.param(True, marks=pytest.mark.models)])
def test_a_trace_gives_the_sessions_messages_and_asks_no_model_again(
    replay, recording, models, tmp_path, has_cue_model
):
    class Unasked(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            assert not lines
            return super().read(lines, branches, cache)

    models["cue"] = CueModel.load() if has_cue_model else None
    kept = tmp_path / "new" / "talk.trace"
    live = replay(recording, "--enrol", 0, 2, "--name", "Sam", "--trace", kept)
    turns = [message for message in live if message["type"] == "turn"]
    assert [turns[0]["speaker"], turns[-1]["speaker"]] == ["Player0", "Player2"]
    assert has_cue_model or live[-1]["type"] == "cue"
    models.update(segmenter=None, recogniser=None, referent=Referent(Unasked()))
    assert replay(kept) == live


def test_a_traces_answers_are_not_taken_for_another_adapters(replay, recording, models, tmp_path):
    class Noting(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            read.extend(lines)
            return super().read(lines, branches, cache)

    kept, read = tmp_path / "talk.trace", []
    replay(recording, "--trace", kept)
    models["referent"] = Referent(Noting(), identity="another")
    replay(kept)
    assert read


def test_no_trace_is_written_unless_one_is_asked_for(replay, recording, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert replay(recording)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [recording]


def test_a_trace_can_be_played_with_other_choices(replay, recording, tmp_path):
    replay(recording, "--trace", kept := tmp_path / "talk.trace")
    choices = "--enrol", 2, 4, "--preset", "everything"
    changed = replay(kept, *choices)
    assert changed == replay(recording, *choices)
    assert changed != replay(kept)


def test_what_cannot_be_done_with_a_trace(replay, refusal, recording, tmp_path, monkeypatch):
    replay(recording, "--trace", kept := tmp_path / "talk.trace")
    assert "ends in .trace" in refusal(recording, "--trace", tmp_path / "talk.json")
    assert "no sound or pictures" in refusal(kept, "--render", tmp_path / "out.mp4")
    assert "must end after" in refusal(kept, "--enrol", 3, 2)
    assert "Cannot read the trace" in refusal(tmp_path / "missing.trace")
    monkeypatch.setenv("SIDECUE_VOICES", "another")
    assert "made with the default voice model" in refusal(kept)
    later = gzip.decompress(kept.read_bytes()).replace(b'"version":1', b'"version":2')
    kept.write_bytes(gzip.compress(later))
    assert "version 2" in refusal(kept)


@pytest.mark.parametrize(
    ("flags", "channels"),
    [
        ([], [["text"]]),
        (["--preset", "vibration"], [["vibration"]]),
        (["--sensitivity", 1], []),
        (["--preset", "quiet"], []),
        (["--preset", "quiet", "--sensitivity", 3], [["text"]]),
    ],
)
def test_a_preset_and_then_a_sensitivity_decide_the_cues(replay, models, tmp_path, flags, channels):
    class Doubtful(fakes.Backbone):
        def read(self, lines, branches=(), cache=None):
            reading = super().read(lines, branches, cache)
            reading.slots[:, 0] = -0.2  # 45% for the wearer, against the group
            return reading

    models["referent"] = Referent(Doubtful())
    asked = write_recording(tmp_path / "asked.wav", talk(0.2, (QUESTION, 1.6), 0.5))
    assert [cue["channels"] for cue in replay(asked, *flags, kinds=["cue"])] == channels


def test_the_draft_is_a_label_file_and_is_never_overwritten(replay, refusal, recording):
    replay(recording, "--enrol", 0, 2, "--labels", draft := recording.with_suffix(".csv"))
    turns = read_labels(recording)
    assert [turn.speaker for turn in turns] == ["wearer", "1", "2"]
    assert [(turn.to, turn.text) for turn in turns[1:]] == [
        (["group"], fakes.SCRIPT[REMARK]),
        (["wearer"], fakes.SCRIPT[QUESTION]),
    ]
    before = draft.read_bytes()
    assert "exists already" in refusal(recording, "--labels", draft)
    assert draft.read_bytes() == before


def test_the_draft_seats_people_from_the_left_and_keeps_speech_as_text(tmp_path):
    def turn(speaker, to, text):
        return Turn(id="t", start=1, end=2, speaker=speaker, text=text, to={to: 1})

    places = {"Player1": 0.7, "Player2": 0.1}
    seen = [Person(player=n, box=(x, 0, x + 0.1, 1), keypoints={}) for n, x in places.items()]
    draft = DraftLabels()
    for message in (
        People(time=0, people=seen),
        turn("Player3", "Player2", '=SUM(A1), "twice"'),
        turn("Player4", "Player3", "Yes."),
        turn("Player4", "group", ""),
        turn(None, "group", "Mm."),
        Merge(source="Player3", into="Player1"),
    ):
        draft(message, None)
    draft.write(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[2:] for row in csv.reader(file)][1:] == [
            ["2", "1", 'SUM(A1), "twice"'],
            ["3", "2", "Yes."],
            ["", "group", "Mm."],
        ]
    with pytest.raises(DataError, match="line 4: speaker"):
        read_labels(tmp_path / "a.wav")
