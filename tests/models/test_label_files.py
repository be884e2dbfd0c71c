"""A damaged label file is named with its cause, and is never read on."""

import pytest

from sidecue_models.datasets.recordings import read_labels
from sidecue_models.errors import DataError

HEAD, ROW = "start,end,speaker,to,text\n", "3,4,left,wearer,Hello\n"


def read(folder, text, name="a.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return read_labels(folder / "a.mp4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + '1,2,left,,"Well\n' + ROW, "line 2: a quote"),
        (HEAD + ROW + '5,6,left,,"Well', "line 3: a quote"),
        (HEAD + '1,2,left,,"Well\n' + ROW * 10_000, "line 2: a quote"),
        (HEAD + '1,2,left,,"Well\n' + ROW + '5,6,left,,"Yes"\n', "line 2: a quote"),
        (HEAD + '1,2,left,,"Well\n3,4,left,,It is 5"\n', "line 2: a quote"),
        (HEAD + "1,2,left,,Well, yes\n", "line 2: .*the row has more cells"),
        ("start,end,speaker,to,text,\n1,2,left,,Well, yes\n", "line 2: .*the row has more cells"),
        ("A title\nstart,end,speaker,addressee,text\n" + ROW, 'line 2: there is no "to" column'),
        ("start,end,speaker,to,text,To\n" + ROW, 'line 1: there are two "to" columns'),
    ],
    ids=range(9),
)
def test_the_cause_and_its_line_are_named(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, text)


def test_json_that_never_says_to_whom_is_refused(tmp_path):
    text = '{"turns": [{"start": 1, "end": 2, "speaker": "left", "text": "Hi", "for": "wearer"}]}'
    with pytest.raises(DataError, match='no turn has a "to"'):
        read(tmp_path, text, "a.json")


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('"Well,\nyes"', "Well,\nyes"),
        (' "Well, yes",,', "Well, yes"),
        ('It is 5"', 'It is 5"'),
        ("Are\xa0you?", "Are you?"),
        ("You\u2019re up", "You're up"),
    ],
)
def test_text_is_read_as_it_was_meant(tmp_path, cell, text):
    turns = read(tmp_path, f"{HEAD}1,2,left,,{cell}\n{ROW}")
    assert [turn.text for turn in turns] == [text, "Hello"]
