"""The evaluator of boosted trees, against a case worked by hand and against LightGBM."""

import math
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from sidecue_models.fitted import FOLDER
from sidecue_models.fitted.trees import Trees, table

# If a <= 1 then 10, else (if b <= 0 then 20 else 30). Unknown a goes right, and unknown b left.
# The second tree is a lone leaf of 0.5.
BY_HAND = Trees(
    ["a", "b"],
    roots=np.int32([0, 5]),
    feature=np.int32([0, 0, 1, 0, 0, 0]),
    threshold=np.float32([1, 10, 0, 20, 30, 0.5]),
    children=np.int32([[1, 2, 2], [1] * 3, [3, 4, 3], [3] * 3, [4] * 3, [5] * 3]),
)
CASES = [
    ({"a": 1, "b": 5}, 10.5),
    ({"a": 1.01, "b": 0}, 20.5),
    ({"b": True, "a": math.inf, "unused": 3}, 30.5),
    ({"a": math.nan, "b": 1}, 30.5),
    ({}, 20.5),
]


def test_each_case_follows_its_own_branches_after_saving_and_loading(tmp_path):
    BY_HAND.save(tmp_path / "trees.safetensors")
    cases, odds = zip(*CASES, strict=True)
    assert Trees.load(tmp_path / "trees.safetensors")(cases).tolist() == list(odds)


def test_no_cases_give_no_answers():
    assert BY_HAND([]).shape == (0,)


def test_the_answers_are_lightgbms(monkeypatch):
    lightgbm = pytest.importorskip("lightgbm", reason="it is installed only for fitting")
    boost = run_path(Path(__file__).parents[2] / "tools/fitting/boosting.py")["boost"]
    rng, names, train, fitted = np.random.default_rng(0), ["a", "b", "c"], lightgbm.train, []
    values = rng.normal(size=(1500, 3))
    labels = values[:, 0] * values[:, 1] + values[:, 2] > 0.3
    values[rng.random(1500) < 0.2, 0] = np.nan
    values[1000:][rng.random((500, 3)) < 0.2] = np.nan  # b and c are unknown only afterwards
    cases = [dict(zip(names, row, strict=True)) for row in values]
    monkeypatch.setattr(lightgbm, "train", lambda *given: fitted.append(train(*given)) or fitted[0])
    trees = boost(lightgbm.Dataset(table(cases[:1000], names), labels[:1000]), names, {}, 30)
    expected = fitted[0].predict(table(cases[1000:], names), raw_score=True, num_threads=1)
    assert len(set(expected)) > 100
    np.testing.assert_allclose(trees(cases[1000:]), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["speakers", "everyday", "meeting", "is_meeting", "waits"])
def test_every_path_through_the_shipped_trees_ends_at_a_finite_leaf(name):
    trees = Trees.load(FOLDER / f"{name}.safetensors")
    own = np.arange(len(trees.children))[:, None]
    assert ((trees.children > own).all(axis=1) | (trees.children == own).all(axis=1)).all()
    assert np.isfinite(trees([{}, dict.fromkeys(trees.names, 1e9)])).all()
