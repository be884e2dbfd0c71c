import json
import shutil
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from sidecue_backend.cli.commands.demo import SCENE
from sidecue_backend.cli.commands.labelled import pictures
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.friends import read_friends
from sidecue_models.datasets.mmsi import MmsiFiles, read_mmsi
from sidecue_models.datasets.online_mmsi import read_online_mmsi
from sidecue_models.datasets.recordings import Dropout, read_labels, read_recording
from sidecue_models.datasets.samples import Sample, answer_index
from sidecue_models.datasets.watching import Watcher
from sidecue_models.datasets.werewolf import read_games
from sidecue_models.errors import DataError
from sidecue_models.people.players import colour
from sidecue_models.referent.prompt import Line, Query
from sidecue_models.referent.style import Style
from sidecue_models.settings import ModelSettings

CLEAN = (
    "start,end,speaker,to,text\n1.2,3.9,left,middle,Café?\n11.4,13.4,left,wearer,Are you free?\n"
)
TURN = {"start": 1.2, "end": 3.9, "speaker": "left", "text": "Hello."}


def labels(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_labels((folder / name).with_suffix(".mp4"))


def samples(dialogues):
    return [sample for dialogue in dialogues for sample in dialogue.samples]


def opened(picture):
    return Image.open(BytesIO(picture))


@pytest.mark.parametrize(("to", "index"), [(None, None), ({2}, 1), ({0, 2}, 2), ({7}, None)])
def test_an_unlabelled_turn_is_no_negative_and_two_addressees_are_the_group(to, index):
    assert answer_index(Sample(Line(1, "Well?"), to and frozenset(to)), [0, 2]) == index


def test_each_corpus_gives_its_known_count_of_samples(data):
    acts = samples(read_meeting(data / "ami", f"is1008{part}") for part in "abcd")
    assert (sum(bool(act.to) for act in acts), sum(len(act.yous) for act in acts)) == (1364, 153)
    assert sum(len(s.asked) for s in samples(read_games(data / "werewolf" / "dev.jsonl"))) == 381
    said = samples(read_friends(next((data / "friends").glob("*.json"))))
    assert (sum(len(s.yous) for s in said), sum(len(s.asked) for s in said)) == (1030, 194)


def test_a_missing_or_damaged_meeting_is_named(data, tmp_path):
    with pytest.raises(DataError, match="XX9999"):
        read_meeting(data / "ami", "XX9999")
    (tmp_path / "words").mkdir()
    (tmp_path / "words" / "AB1a.A.words.xml").write_text("<a>\n<b></a>")
    with pytest.raises(DataError, match=r"AB1a.A.words.xml.*line 2"):
        read_meeting(tmp_path, "AB1a")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (CLEAN.replace(",", "\t").replace("11.4", "0:11.4"), "utf-8"),
        (
            "Sunday lunch\n\n"
            + CLEAN.replace("start", " Start").replace("left", "LEFT")
            + ",,,,\n",
            "utf-8",
        ),
    ],
)
def test_labels_as_people_save_them_read_the_same(tmp_path, text, encoding):
    assert labels(tmp_path, "a.CSV", text, encoding) == labels(tmp_path, "b.csv", CLEAN)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "{\n\noops", "line 3: not valid JSON"),
        (
            "a.json",
            json.dumps({"turns": [TURN, TURN | {"speaker": "cat"}]}, indent=1),
            "line 9: speaker",
        ),
        ("a.json", "[" * 10**5, "nested too deeply"),
        ("a.csv", CLEAN.replace("13.4", "2"), "line 3: the turn ends before"),
        ("a.csv", CLEAN.replace("Are", "Well, are"), "line 3: text that holds"),
        ("a.csv", "from,until\n1,2", "line 1: no row names the columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_in_the_labels_is_named_with_its_file_and_line(tmp_path, name, text, cause):
    with pytest.raises(DataError, match=f"{name}, .*{cause}"):
        labels(tmp_path, name, text)


def test_a_recording_gives_measured_directions_and_each_layouts_frames(tmp_path):
    shutil.copy(SCENE, video := tmp_path / "lake.mp4")
    (tmp_path / "lake.csv").write_text(CLEAN, "utf-8")
    watcher = Watcher(ModelSettings(), pictures, tmp_path / "seen")

    def asked(dropout=Dropout(), **style):  # noqa: B008
        return read_recording(video, watcher, Style(**style), dropout).samples[1]

    def inked(sample):
        return (np.asarray(opened(sample.pictures[0])) == colour(sample.line.speaker)).all(-1).sum()

    assert (asked().line.facing[1], asked().to, len(asked().pictures)) == ("Player0", {0}, 1)
    assert len(asked(layout="video").pictures) == 2
    assert [opened(each).size for each in asked(layout="grid").pictures] == [(960, 384)]
    both, boxes, points, raw = (
        inked(asked(marks=m)) for m in ("both", "boxes", "keypoints", "raw")
    )
    assert both > boxes > raw
    assert both > points > raw
    assert (inked(asked(Dropout(keypoints=1))), inked(asked(Dropout(tracks=1)))) == (boxes, 0)


def test_a_seat_past_those_in_view_is_somebody_who_was_never_seen(tmp_path):
    shutil.copy(SCENE, video := tmp_path / "lake.mp4")
    watcher = Watcher(ModelSettings(), pictures, tmp_path / "seen")

    def read(seen, unseen):
        rows = f"11.4,13.4,{seen},wearer,Are you free?\n14,16,{unseen},{seen},I am."
        (tmp_path / "lake.csv").write_text(f"start,end,speaker,to,text\n{rows}", "utf-8")
        return read_recording(video, watcher, Style(), Dropout())

    dialogue = read("1", "4")
    asked, answered = dialogue.samples
    assert len(dialogue.players) == 5
    assert (asked.line.facing[1], answered.to) == ("Player0", {asked.line.speaker})
    assert answered.line.speaker not in dict(answered.line.looks)
    with pytest.raises(DataError, match="shows 3 people at once"):
        read("left", "4")


def test_werewolf_names_give_masks_and_weak_labels(tmp_path):
    said = [
        (1, "Player2, are you sure, Player2?"),
        (2, "Yes."),
        (1, "Player2 is lying."),
        (1, "I am Player1."),
    ]
    game = {
        "id": "a",
        "players": 3,
        "turns": [{"speaker": f"Player{n}", "text": t} for n, t in said],
    }
    (path := tmp_path / "a.jsonl").write_text(json.dumps(game))
    call, _, talk, own = samples(read_games(path))
    assert (call.to, call.asked) == (None, ((Query("mpp", "[MASK], are you sure, [MASK]?"), 2),))
    assert (len(talk.asked), own.asked) == (1, ())
    call, _, talk, _ = samples(read_games(path, weak_labels=True))
    assert (call.to, talk.asked[1]) == ({2}, (Query("pcr", "He is lying.", "he"), 2))
    path.write_text("\n" + json.dumps(game | {"players": 2}))
    with pytest.raises(DataError, match=r"a.jsonl, line 2: a game of 2 has no Player2"):
        read_games(path)


def test_the_papers_release_gives_each_task(tmp_path):
    rows = [
        'a.mp4,"Who is addressed?\n[Player1]: Hi.\n[Player2]: Are you? (To [MASK])",'
        '"Player1\n[Player1]: No."',
        'a.mp4,"Resolve the pronoun.\n[Player2]: [Player3] knows, he does.",Player3',
        'a.mp4,"Who is named?\n[Player2]: I trust [MASK].",Player4',
    ]
    (tmp_path / "metadata.csv").write_text("\n".join(["video_name,user,assistant", *rows]))

    def read():
        return read_online_mmsi(tmp_path, lambda _: [(0, Image.new("RGB", (8, 8)))], Style())

    with pytest.raises(DataError, match=r"metadata.csv, line \d: there is no a.mp4"):
        read()
    (tmp_path / "a.mp4").touch()
    _, you, future, pronoun, name = samples(read())
    assert (you.line.text, you.yous, len(you.pictures), future.line.text) == (
        "Are you?",
        (1,),
        1,
        "No.",
    )
    assert pronoun.asked == ((Query("pcr", "Player3 knows, he does.", "he"), 3),)
    assert name.asked == ((Query("mpp", "I trust [MASK]."), 4),)


def test_the_files_of_lee_et_al_give_each_task_and_pickles_wait_for_a_flag(tmp_path):
    plain = "[Player0] (00:01): Do you think he is [Player1]\n\n[Host] (01:02): Vote.\n"
    copies = {
        "plain": plain,
        "sti": plain.replace("]\n\n", "] [To Player2]\n"),
        "pcr": plain.replace(" he ", " [Player1] "),
    }
    for name, text in copies.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "v_Game1.txt").write_text(text)
    (tmp_path / "v.json").write_text(json.dumps({"Game1": {"playerNames": ["a", "b", "c"]}}))
    (split := tmp_path / "split.json").write_text(json.dumps({"train": [], "test": ["v_Game1"]}))
    person = {"idx": 1, "keypoints": list(range(51))}
    np.save(tmp_path / "v_Game1.npy", np.array([[person], []] * 3, dtype=object)[::2])
    files = MmsiFiles("sti", split, tmp_path / "plain", tmp_path / "sti", tmp_path)

    def first(**changes):
        return samples(read_mmsi(replace(files, **changes), "test", Style()))[0]

    assert (first().yous, first().pictures, first(labelled=files.transcripts).yous) == (
        (2,),
        (),
        (),
    )
    assert first(task="mpp").asked == ((Query("mpp", "Do you think he is [MASK]"), 1),)
    assert [(q.word, n) for q, n in first(task="pcr", labelled=tmp_path / "pcr").asked] == [
        ("he", 1)
    ]
    assert (np.asarray(opened(first(keypoints=tmp_path).pictures[0])) == colour(1)).all(-1).any()
    (tmp_path / "plain" / "v_Game1.txt").write_text(plain + "oops")
    with pytest.raises(DataError, match=r"v_Game1.txt, line 4"):
        first()
