"""Fits the n-gram model of what a turn's words suggest.

    python -m tools.fitting.wording

It also fits one model without each fold's scripts and meetings. Those are what the trees are fitted
on, so that they see how it does on new words.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from tools.scenes import DATA, WORK
from tools.scenes.catalogue import TRAINING_MEETINGS
from tools.scenes.folds import FOLDS, fold_of
from tools.scenes.rewording import phrases
from tools.scenes.script import SCRIPTS, Script

from sidecue_models.cue.wording import BUCKETS, HEADS, NAME, name_grams, sentence_grams, tokens
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.fitted import FOLDER

WITHOUT_GAZE = ("ES2008b", "ES2009c", "ES2009d", "TS3005b")
HEARD_GAME = "a72110ac"  # it is `game-night.flac`
PHRASES = ("requests", "remarks", "to-group", "elsewhere", "calls", "mentions")
NOT_HERE = ("phone", "audience", "self", "pet")
WRITTEN = 6.0  # the weight of an everyday sentence, against one of the corpora's far larger number
Example = tuple[str, str, bool, float]  # a head, the words, the answer and the weight


def of_phrase(kind: str, text: str) -> Iterator[Example]:
    text = text.replace("@", NAME)
    if kind in ("calls", "mentions"):
        yield "calls", text, kind == "calls", WRITTEN
        return
    if kind in ("requests", "remarks"):
        yield "asks", text, kind == "requests", WRITTEN
    yield "to several", text, kind == "to-group", WRITTEN
    yield "to nobody here", text, kind == "elsewhere", WRITTEN


def of_script(script: Script) -> Iterator[Example]:
    for line in script.lines:
        text = re.sub(rf"\b{script.name}\b", NAME, line.text)
        yield "asks", text, line.asks, WRITTEN
        yield "to several", text, line.to == "group", WRITTEN
        yield "to nobody here", text, line.to in NOT_HERE, WRITTEN
        yield "calls", text, line.to == "wearer", WRITTEN


def of_meeting(name: str) -> Iterator[Example]:
    for act in read_meeting(DATA / "ami", name).samples:
        yield "asks", act.line.text, act.is_question, 1
        if act.to:
            yield "to several", act.line.text, len(act.to) > 1, 1


def corpora() -> Iterator[Example]:
    for path in sorted((DATA / "mrda/train").iterdir()):
        for _, text, act, *_ in (line.split("|") for line in path.read_text().splitlines()):
            yield "asks", text, act == "Q", 0.5
    for game in map(json.loads, (DATA / "werewolf/train.jsonl").read_text().splitlines()):
        for turn in game["turns"] if game["id"] != HEARD_GAME else ():
            for text in re.split(r"(?<=[.?!]) ", turn["text"]):
                yield "asks", re.sub(r"Player\d", "they", text), text.endswith("?"), 1
                if len(re.findall(r"Player\d", text)) == 1:  # its transcribers set a call off
                    is_call = bool(re.search(r"(^|, )Player\d[,.?!]", text))
                    yield "calls", re.sub(r"Player\d", NAME, text), is_call, 1


def fit(head: str, examples: list[Example]) -> np.ndarray:
    rows, answers, weights = [], [], []
    for _, text, answer, weight in (example for example in examples if example[0] == head):
        words = tokens(text)
        if head != "calls" or NAME in words:
            is_name = head == "calls"
            rows.append(name_grams(words, words.index(NAME)) if is_name else sentence_grams(words))
            answers.append(answer)
            weights.append(weight)
    edges = np.cumsum([0, *map(len, rows)])
    grams = csr_matrix((np.ones(edges[-1]), np.concatenate(rows), edges), (len(rows), BUCKETS))
    # Every sentence has the gram "^", and every name its own, which serve as the intercept.
    model = LogisticRegression(C=0.3, fit_intercept=False, solver="liblinear")
    return model.fit(grams, answers, weights).coef_[0]


def without(fold: int) -> Path:
    return WORK / f"wording-{fold}.safetensors"


def main() -> None:
    scripts = sorted(path for folder in ("train", "varied") for path in SCRIPTS.glob(f"{folder}/*"))
    sources = {p.stem: [*of_script(Script.read(p))] for p in scripts}
    sources |= {name: [*of_meeting(name)] for name in (*TRAINING_MEETINGS, *WITHOUT_GAZE)}
    sources |= {text: [*of_phrase(kind, text)] for kind in PHRASES for text in phrases(kind)}
    always = [*corpora()]
    for fold in (*range(FOLDS), None):
        kept = (each for name, each in sources.items() if fold_of(name) != fold)
        examples = [*always, *chain.from_iterable(kept)]
        weights = np.stack([fit(head, examples) for head in HEADS], axis=1).astype(np.float16)
        path = FOLDER / "wording.safetensors" if fold is None else without(fold)
        save_file({"weights": weights}, path)


if __name__ == "__main__":
    main()
