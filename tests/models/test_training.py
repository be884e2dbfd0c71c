import json
import random
import shutil

import pytest
import torch
from safetensors.torch import load_file

from sidecue_backend.cli import main
from sidecue_backend.commands.demo import SCENE
from sidecue_models.errors import DataError
from sidecue_models.referent.backbone import Backbone
from sidecue_models.referent.prompt import MOST_TURNS, Line
from sidecue_models.settings import ModelSettings
from sidecue_models.training import fit as fitting
from sidecue_models.training.ami import read_meeting
from sidecue_models.training.packs import plan
from sidecue_models.training.roughen import roughen
from sidecue_models.training.samples import Dialogue, Sample, answer_index
from sidecue_models.training.scenes import read_labels

TURNS = [
    {"start": 1.2, "end": 3.9, "speaker": "left", "text": "To the lake?", "to": ["middle"]},
    {"start": 11.4, "end": 13.4, "speaker": "left", "text": "Are you free?", "to": ["wearer"]},
]


def sample(text, to):
    return Sample(Line(1, (), text), 0, 1, to and frozenset(to))


def test_train_watches_a_scene_and_writes_an_adapter_that_loads(tmp_path):
    shutil.copy(SCENE, tmp_path / "lake.mp4")
    (tmp_path / "lake.json").write_text(json.dumps({"turns": TURNS}))
    out = tmp_path / "adapter"
    assert main(["train", str(tmp_path), "--out", str(out), "--passes", "1"]) == 0
    [kept] = (out / "work" / "scenes").glob("?" * 16)
    aside, asked = (s.line for s in torch.load(kept, weights_only=False).samples)
    assert (aside.facing[1][:6], asked.facing[1], asked.frame.shape) == (
        "Player",
        "Player0",
        (15, 576),
    )
    config = json.loads((out / "adapter_config.json").read_text())
    assert config["base_model_name_or_path"] == ModelSettings().backbone
    plain = Backbone.load(ModelSettings(), adapted=False).read([asked])
    assert not torch.equal(Backbone.load(ModelSettings(adapter=str(out))).read([asked]), plain)


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    packs = [Dialogue((0, 1, 2), (sample(f"Item {i}?", {i % 2 * 2}),)) for i in range(2)]
    monkeypatch.setattr(fitting, "CHECKPOINT_STEPS", 1)
    monkeypatch.setattr(fitting, "PACKS_PER_STEP", 1)
    losses, read = fitting.losses, []

    def fit(name):
        backbone = Backbone.load(ModelSettings(), adapted=False)
        fitting.fit(
            backbone, "x", packs, tmp_path / name, tmp_path / f"{name}.pt", fitting.Recipe()
        )
        return load_file(tmp_path / name / "adapter_model.safetensors")

    def interrupted_once(backbone, pack):
        read.append(packs.index(pack))
        if len(read) == 2:
            raise KeyboardInterrupt
        return losses(backbone, pack)

    unbroken = fit("unbroken")
    monkeypatch.setattr(fitting, "losses", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fit("broken")
    torch.testing.assert_close(fit("broken"), unbroken)
    assert read == [0, 1, 1]


@pytest.mark.parametrize(("to", "index"), [(None, None), ({2}, 1), ({0, 2}, 2), ({7}, None)])
def test_an_unlabelled_turn_is_no_negative_and_two_addressees_are_the_group(to, index):
    assert answer_index(sample("Well?", to), [0, 2]) == index


def test_roughening_drops_hesitations_and_keeps_contractions():
    dialogue = Dialogue((0, 1), (sample("uh it's th um, w we'd go,", None),))
    assert roughen(dialogue, random.Random(0), False)[0].line.text == "It's th we'd go."


def test_the_ami_reader_finds_the_corpus_count_of_addressed_acts(data):
    acts = [act for part in "abcd" for act in read_meeting(data / "ami", f"IS1008{part}")]
    assert sum(bool(act.to) for act in acts) == 1364


def test_a_plan_is_seeded_and_its_packs_fit_the_live_window(data):
    meetings = [read_meeting(data / "ami", "IS1001a")]
    packs = plan(meetings, [], passes=2, seed=1)
    assert packs == plan(meetings, [], passes=2, seed=1) != plan(meetings, [], passes=2, seed=2)
    assert max(len(pack.samples) for pack in packs) <= MOST_TURNS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_may_be_saved_in_any_unicode(tmp_path, encoding):
    (path := tmp_path / "a.json").write_text(json.dumps({"turns": TURNS}), encoding)
    assert [turn.to for turn in read_labels(path)] == [["middle"], ["wearer"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n\noops", "line 3"),
        (json.dumps({"turns": [TURNS[0] | {"speaker": "cat"}]}), "turns.0.speaker"),
        (json.dumps({"turns": [TURNS[0] | {"end": 0}]}), "ends before"),
    ],
)
def test_a_fault_in_the_labels_is_named_with_its_file(tmp_path, text, cause):
    (path := tmp_path / "a.json").write_text(text)
    with pytest.raises(DataError, match=f"a.json.*{cause}"):
        read_labels(path)


def test_a_missing_meeting_is_named(data):
    with pytest.raises(DataError, match="XX9999"):
        read_meeting(data / "ami", "XX9999")
