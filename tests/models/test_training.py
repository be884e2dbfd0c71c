import json
import random
import shutil
import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch
from media import write_recording
from safetensors.torch import load_file

from sidecue_backend.cli import main
from sidecue_backend.cli.commands.demo import SCENE
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.evaluation.predict import Prediction
from sidecue_models.referent.loading import load_backbone
from sidecue_models.referent.model import CARD, CLASSIFIERS, Fitted, Referent
from sidecue_models.referent.pooling import Pool
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.resolver import Verdict
from sidecue_models.referent.signals import measure
from sidecue_models.referent.style import Style
from sidecue_models.settings import ModelSettings
from sidecue_models.training import fit as fitting
from sidecue_models.training.augmentation import with_quiet_wearers
from sidecue_models.training.combine import fit_classifiers, fit_pool
from sidecue_models.training.comparison import split
from sidecue_models.training.corruption import roughen
from sidecue_models.training.packs import Pack, plan
from sidecue_models.training.recipe import Recipe
from sidecue_models.training.run import train

LABELS = (
    "start,end,speaker,to,text\n1.2,3.9,left,middle,The lake?\n11.4,13.4,left,wearer,Are you free?"
)


def replies(name, count):
    """Each turn is for whoever spoke before."""
    rng, samples, last = random.Random(name), [], 0
    for _ in range(count):
        speaker = rng.choice([n for n in range(4) if n != last])
        samples.append(Sample(Line(speaker, "I see that."), frozenset({last})))
        last = speaker
    return Dialogue(name, (0, 1, 2, 3), tuple(samples))


def test_train_reads_a_users_recording_and_writes_an_adapter_that_loads(tmp_path, tiny):
    shutil.copy(SCENE, tmp_path / "lake.mp4")
    (tmp_path / "lake.csv").write_text(LABELS)
    out, backbone = tmp_path / "adapter", tiny("smolvlm")
    flags = ["--out", out, "--backbone", backbone, "--marks", "boxes", "--window", 3]
    assert main(["train", "--recordings", *map(str, [tmp_path, *flags])]) == 0
    assert (
        json.loads((out / "adapter_config.json").read_text())["base_model_name_or_path"] == backbone
    )
    assert any((out / "work" / "frames").iterdir())
    trained, plain = (
        Referent.load(ModelSettings(backbone=backbone, adapter=a)) for a in (str(out), "none")
    )
    assert trained.style == Style(marks="boxes", window=3)
    line = Line(1, "Are you free?")
    assert not torch.equal(trained.backbone.read([line]).slots, plain.backbone.read([line]).slots)


def test_sound_alone_trains_and_evaluates_with_the_wearers_name(tmp_path, tiny, capsys):
    write_recording(tmp_path / "lake.wav", np.zeros(16000))
    write_recording(tmp_path / "unlabelled.wav", np.zeros(16000))
    (tmp_path / "lake.csv").write_text(LABELS.replace("Are you free?", "Is Sam free?"))
    flags = ["--name", "Sam", "--backbone", tiny("smolvlm")]
    out, answers = str(tmp_path / "adapter"), tmp_path / "answers.jsonl"
    assert main(["train", "--recordings", str(tmp_path), "--out", out, *flags]) == 0
    flags += ["--adapter", out, "--json", "--predictions", str(answers)]
    assert main(["eval", "recordings", str(tmp_path / "lake.wav"), *flags]) == 0
    assert json.loads(capsys.readouterr().out)["n"] == 2
    assert "Is Player0 free?" in answers.read_text()


@pytest.fixture(scope="module")
def first(tmp_path_factory, tiny):
    """An adapter with a classifier and a pool, and the settings that it was trained with."""
    out, settings = tmp_path_factory.mktemp("first"), ModelSettings(backbone=tiny("smolvlm"))
    recipe = Recipe(Style(window=3), most_steps=1)
    assert train(settings, [replies("a", 100)], [replies("b", 10)], out, recipe) is None
    return out, settings


def test_a_small_set_keeps_the_classifiers_and_pools_that_it_cannot_refit(first, tmp_path, capsys):
    start, settings = first
    write_recording(tmp_path / "lake.wav", np.zeros(16000))
    (tmp_path / "lake.csv").write_text(LABELS + "\n14,15,middle,left,Yes." * 8)
    flags = ["--start-from", start, "--out", tmp_path / "out", "--backbone", settings.backbone]
    assert main(["train", "--recordings", *map(str, [tmp_path, *flags])]) == 0
    assert Fitted.read(start).pools["sti"] != Pool()
    for name in (CARD, CLASSIFIERS):
        assert (tmp_path / "out" / name).read_bytes() == (start / name).read_bytes()
    assert "Of 2 held-out answers" in capsys.readouterr().err


def test_an_adapter_lists_the_traits_that_it_and_its_start_have_learnt(first, tmp_path):
    (start, settings), identities = first, set()
    assert Fitted.read(start).traits == ()
    for trait, learnt in (("waits", ("waits",)), ("nobody", ("nobody", "waits"))):
        samples = (Sample(Line(1, "Hello?"), traits=((trait, True),)),) * 4
        further = [Dialogue("call", (0, 1), samples, is_heard=True)]
        train(
            settings, [], [], tmp_path / trait, Recipe(Style(window=3), start_from=start), further
        )
        start = tmp_path / trait
        loaded = Referent.load(settings.model_copy(update={"adapter": str(start)}))
        assert loaded.traits == learnt
        identities.add(loaded.identity)
    assert len(identities) == 2


@pytest.mark.parametrize(("taught", "verdict"), [(1, "It got worse."), (2, "It got better.")])
def test_further_training_says_whether_it_got_worse(first, tmp_path, monkeypatch, taught, verdict):
    def always_to(player):
        return Dialogue("a", (0, 1, 2), (Sample(Line(0, "Well?"), frozenset({player})),) * 8)

    def load_alone(*given, **named):
        assert not any(copy() for copy in copies)  # a large backbone does not fit twice
        copies.append(weakref.ref((backbone := load_backbone(*given, **named)).model))
        return backbone

    (start, settings), copies = first, []
    monkeypatch.setattr("sidecue_models.training.run.load_backbone", load_alone)
    recipe = Recipe(Style(window=3), 8, learning_rate=0.02, text_passes=8, start_from=start)
    taught = replace(always_to(taught), is_measured=True)  # so that it is not renumbered
    assert str(train(settings, [taught], [always_to(2)], tmp_path, recipe)).endswith(verdict)
    assert len(copies) == 3


def test_held_out_turns_are_never_learnt_from():
    [kept], [held] = split([replies("a", 20)])
    assert (len(kept.samples), [bool(s.to) for s in held.samples]) == (
        16,
        [False] * 10 + [True] * 4,
    )
    kept, held = split([replies(name, 2) for name in "abcdef"])
    assert ([each.name for each in kept], [each.name for each in held]) == ([*"abcdf"], ["e"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "Give some data"),
        (["--meetings", "A"], "go together"),
        (["--mmsi", "a"], "needs --task"),
    ],
)
def test_train_names_what_it_lacks(tmp_path, capsys, flags, cause):
    assert main(["train", "--out", str(tmp_path), *flags]) == 1
    assert cause in capsys.readouterr().err


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch, tiny):
    packs = [Pack(replies(name, 2)) for name in "ab"]
    monkeypatch.setattr(fitting, "CHECKPOINT_STEPS", 1)
    losses, read = fitting.losses, []

    def fit(name):
        backbone = load_backbone(ModelSettings(backbone=tiny("smolvlm")))
        fitting.fit(backbone, "x", packs, tmp_path / name, Recipe(packs_per_step=1, dropout=0.2))
        return load_file(tmp_path / name / "adapter_model.safetensors")

    def interrupted_once(backbone, pack, lines):
        read.append(packs.index(pack))
        if len(read) == 2:
            raise KeyboardInterrupt
        return losses(backbone, pack, lines)

    unbroken = fit("unbroken")
    monkeypatch.setattr(fitting, "losses", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fit("broken")
    torch.testing.assert_close(fit("broken"), unbroken)
    assert read == [0, 1, 1]


def test_a_classifier_learns_a_rule_for_any_number_of_players():
    [(task, classifier)] = fit_classifiers([replies("a", 200)], Recipe()).items()
    past, line = [Line(2, "I see that."), Line(5, "I see that.")], Line(1, "I see that.")
    signals = torch.from_numpy(measure(past, line, [0, 2, 3, 4, 5]))
    assert (task, classifier.answer(signals, group=True).argmax()) == ("sti", 4)


def test_a_quiet_wearer_is_still_addressed_and_never_speaks(data):
    meetings = [read_meeting(data / "ami", name) for name in ("IS1001a", "ES2008b")]
    tellings = with_quiet_wearers(meetings, passes=1, seed=0)
    samples = [sample for telling in tellings for sample in telling.samples]
    assert {telling.name for telling in tellings} == {"IS1001a"}  # the other has no gaze
    assert not any(sample.line.speaker == 0 for sample in samples)
    assert any(sample.to == {0} for sample in samples)


def test_the_pool_trusts_the_model_that_is_right():
    dialogue, predictions = replies("a", 200), []
    for turn, sample in enumerate(dialogue.samples):
        players = dialogue.listeners(sample)
        right = (2 * torch.eye(4)[players.index(*sample.to)]).log_softmax(0)
        noise = torch.randn(4, generator=torch.Generator().manual_seed(turn)).log_softmax(0)
        predictions.append(Prediction(dialogue, turn, Verdict(players, noise, right, noise)))
    pool = fit_pool(predictions)
    assert pool.classifier > 1 > 0.3 > abs(pool.vlm)


def test_roughening_drops_hesitations_and_keeps_contractions():
    dialogue = Dialogue("a", (0, 1), (Sample(Line(1, "uh it's th um, w we'd go,")),))
    assert roughen(dialogue, random.Random(0))[0].line.text == "It's th we'd go."


def test_a_plan_is_seeded_varied_and_fits_the_live_window(data):
    meetings = [read_meeting(data / "ami", "IS1001b")]
    packs = plan(meetings, Recipe(seed=1))
    assert packs == plan(meetings, Recipe(seed=1)) != plan(meetings, Recipe(seed=2))
    assert max(len(pack.dialogue.samples) for pack in packs) == 2 * Style().window
    assert {any(s.line.looks for s in pack.dialogue.samples) for pack in packs} == {True, False}
    assert any(pack.forecasts for pack in packs)
    assert not any(pack.forecasts for pack in plan(meetings, Recipe(forecast_weight=0)))
