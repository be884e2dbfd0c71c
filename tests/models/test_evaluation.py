import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from PIL import Image

from sidecue_backend.cli import main
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.datasets.pictures import Encoder
from sidecue_models.datasets.recordings import read_labels
from sidecue_models.datasets.samples import Dialogue, Sample
from sidecue_models.evaluation import scenes
from sidecue_models.evaluation.figures import figures, forecast_f1
from sidecue_models.evaluation.predict import Foreseen, Prediction, predict
from sidecue_models.referent.model import Referent
from sidecue_models.referent.prompt import Line
from sidecue_models.referent.resolver import Verdict
from sidecue_models.settings import ModelSettings


def test_changing_the_future_or_any_label_changes_no_prediction(data, tmp_path):
    referent = Referent.load(ModelSettings(), dtype=torch.float32)
    meeting = read_meeting(data / "ami", "IS1001a")
    past, future = meeting.samples[100:108], meeting.samples[108:111]

    def answers(samples):
        dialogue = replace(meeting, samples=tuple(samples))
        predictions = predict(
            referent, [dialogue], Encoder(referent.backbone, tmp_path)
        ).predictions
        return {p.turn: p.verdict.pooled for p in predictions if p.turn < len(past)}

    relabelled = [Sample(s.line, frozenset({9}), is_question=not s.is_question) for s in past]
    plain, changed = answers([*past, *future]), answers([*relabelled, *meeting.samples[:3]])
    assert len(plain) >= 3
    for turn, pooled in plain.items():
        assert torch.allclose(pooled, changed[turn], atol=1e-3)


def test_the_figures_of_a_case_worked_by_hand():
    turns = [
        ({1}, (0.85, 0.05, 0.1)),
        ({2}, (0.45, 0.35, 0.2)),
        ({1, 2}, (0.05, 0.05, 0.9)),
        ({2}, (0.05, 0.15, 0.8)),
    ]
    samples = tuple(
        Sample(Line(0, "You?"), frozenset(to), is_question=True, yous=tuple(to) * (len(to) == 1))
        for to, _ in turns
    )
    dialogue, logs = Dialogue("a", (0, 1, 2), samples), torch.tensor([c for _, c in turns]).log()
    found = figures(
        [Prediction(dialogue, i, Verdict([1, 2], x, None, x)) for i, x in enumerate(logs)]
    )
    assert {
        name: figure.methods["sidecue"].value for name, figure in found.items()
    } == pytest.approx(
        {
            "accuracy": 2 / 4,
            "sti": 2 / 3,
            "question_ap": (1 + 2 / 3 + 3 / 4) / 3,
            "calibration_error": (0.15 + 0.45 + 0.65 + 0.85 + 4 * 0.05) / 8,
        },
        abs=1e-3,
    )


def test_the_forecast_is_scored_against_the_turns_that_follow():
    dialogue = Dialogue("a", (0, 1), tuple(Sample(Line(n, "Hi.")) for n in (0, 1, 1, 0)))
    found = forecast_f1([Foreseen(dialogue, 1, [1, 0], None)])
    assert found == {"sidecue": 1, "same order again": 0, "same speaker": 0.3333}


def test_eval_prints_figures_and_writes_predictions_and_a_plot(data, tiny, tmp_path, capsys):
    flags = ["--backbone", tiny("smolvlm"), "--adapter", "none", "--forecast-every", 100, "--json"]
    flags += ["--predictions", tmp_path / "p.jsonl", "--plot", tmp_path / "p.png"]
    assert main(["eval", "ami", *map(str, [data / "ami", "--meetings", "IS1008a", *flags])]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert {"accuracy", "sti", "question_ap", "forecast_f1"} <= printed.keys()
    faced = printed["figures"]["sti"]["methods"]["faced"]
    assert faced["interval"][0] < faced["value"] < faced["interval"][1]
    assert faced["lead"][1] < 0  # a random model is worse than the rule
    rows = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    assert sum(row["task"] == "sti" for row in rows) == printed["n"]
    assert Image.open(tmp_path / "p.png").width > 500


def test_scenes_are_scored_as_the_reference_scorer_does(data, tmp_path):
    video = sorted((data / "scenes").glob("*.mp4"))[0]
    turns, messages = read_labels(video), []
    for i, turn in enumerate(turns):
        speaker = (
            f"Player{['wearer', 'left', 'middle', 'right'].index(turn.speaker) + (i % 5 == 0)}"
        )
        span = {"start": turn.start + 0.1, "end": turn.end + 0.1, "speaker": speaker}
        messages += [span | {"type": "turn"}] * (i % 7 > 0)
        if "wearer" in turn.to and i % 3:
            messages.append(
                span | {"type": "cue", "kind": "addressed", "received": turn.end + i % 4.5}
            )
    messages.append({"type": "merge", "from": "Player4", "into": "Player3"})
    (events := tmp_path / "e.jsonl").write_text("\n".join(map(json.dumps, messages)))
    scorer = [
        sys.executable,
        data.parent / "tools" / "score.py",
        video.with_suffix(".json"),
        events,
    ]
    reference, ours = json.loads(subprocess.check_output(scorer)), scenes.score([(turns, messages)])
    assert ours == {name: reference[name] for name in ours}
    assert 0 < ours["precision"] < 1
