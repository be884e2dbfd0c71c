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
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from tools.fitting import mrda
from tools.scenes import DATA, WORK
from tools.scenes.catalogue import TRAINING_MEETINGS
from tools.scenes.folds import FOLDS, fold_of
from tools.scenes.rewording import phrases
from tools.scenes.script import Script, in_folder

from sidecue_models.cue.wording import BUCKETS, HEADS, NAME, name_grams, sentence_grams, tokens
from sidecue_models.datasets.ami import read_meeting
from sidecue_models.fitted import FOLDER

WITHOUT_GAZE = ("ES2008b", "ES2009c", "ES2009d", "TS3005b")
HEARD_GAME = "a72110ac"  # it is `game-night.flac`
FOLDERS = ("train", "varied", "unspoken")
PHRASES = ("requests", "remarks", "to-group", "elsewhere", "calls", "mentions")
NOT_HERE = ("phone", "audience", "self", "pet", "baby", "assistant")
WRITTEN = 6.0  # the weight of an everyday sentence, against one of the corpora's far larger number
SENTENCE_BREAK = re.compile(r"(?<=[.?!]) ")
FILLED_PAUSE = re.compile(r"\b[Uu][mh]\b,? ?")  # the recogniser leaves them out


class Example(NamedTuple):
    head: str
    text: str
    answer: bool
    weight: float = WRITTEN
    is_corpus: bool = False


def of_phrase(kind: str, text: str) -> Iterator[Example]:
    text = text.replace("@", NAME)
    if kind in ("calls", "mentions"):
        yield Example("calls", text, kind == "calls")
        return
    if kind in ("requests", "remarks"):
        yield Example("asks", text, kind == "requests")
    yield Example("to several", text, kind == "to-group")
    yield Example("to nobody here", text, kind == "elsewhere")


def of_script(script: Script) -> Iterator[Example]:
    """Sentence by sentence, as a listener reports them. A request without a question mark stays
    whole, since its script does not say which sentence holds it."""
    for at, line in enumerate(script.lines, start=1):
        later = (other for other in script.lines[at:] if other.speaker == line.speaker)
        next_to = next((other.to for other in later), None)
        whole = re.sub(rf"\b{script.name}\b", NAME, line.text)
        is_request = line.asks and "?" not in whole
        texts = [whole] if is_request else SENTENCE_BREAK.split(whole)
        for text, then_to in zip(texts, [*[line.to] * (len(texts) - 1), next_to], strict=True):
            yield Example("asks", text, is_request or text.endswith("?"))
            yield Example("to several", text, line.to == "group")
            yield Example("to nobody here", text, line.to in NOT_HERE)
            yield Example("phoning", text, line.to == then_to == "phone")
            yield Example("calls", text, line.to == "wearer")


def of_meeting(name: str) -> Iterator[Example]:
    for act in read_meeting(DATA / "ami", name).samples:
        yield Example("asks", act.line.text, act.is_question, 1, is_corpus=True)
        if act.to:
            yield Example("to several", act.line.text, len(act.to) > 1, 1, is_corpus=True)


def of_manner(scripts: list[Script]) -> Iterator[Example]:
    """MRDA's discussions against the scripts, with as much weight on each side. AMI is left out,
    since all its meetings design a remote control, and the topic would give them away."""
    discussed = [FILLED_PAUSE.sub("", act.text) for act in chain.from_iterable(mrda.meetings())]
    everyday = [e.text for script in scripts for e in of_script(script) if e.head == "asks"]
    for texts in (discussed, everyday):
        weight = (len(discussed) + len(everyday)) / (2 * len(texts))
        yield from (Example("discusses", text, texts is discussed, weight) for text in texts)


def corpora() -> Iterator[Example]:
    for act in chain.from_iterable(mrda.meetings()):
        yield Example("asks", act.text, act.is_question, 0.5, is_corpus=True)
    for game in map(json.loads, (DATA / "werewolf/train.jsonl").read_text().splitlines()):
        for turn in game["turns"] if game["id"] != HEARD_GAME else ():
            for text in SENTENCE_BREAK.split(turn["text"]):
                yield Example(
                    "asks", re.sub(r"Player\d", "they", text), text.endswith("?"), 1, is_corpus=True
                )
                if len(re.findall(r"Player\d", text)) == 1:  # its transcribers set a call off
                    is_call = bool(re.search(r"(^|, )Player\d[,.?!]", text))
                    yield Example(
                        "calls", re.sub(r"Player\d", NAME, text), is_call, 1, is_corpus=True
                    )


def fit(head: str, examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """The weights for everyday talk, and those for the corpora.

    The corpora label an order as no question, so they would teach that it waits for nothing. They
    get a second weight for each gram, which takes up what is true only of them.
    """
    rows, answers, weights, is_name = [], [], [], head == "calls"
    for _, text, answer, weight, is_corpus in (each for each in examples if each.head == head):
        words = tokens(text)
        if not is_name or NAME in words:
            grams = name_grams(words, words.index(NAME)) if is_name else sentence_grams(words)
            is_shared = is_name or not is_corpus
            rows.append(grams if is_shared else [*grams, *(BUCKETS + gram for gram in grams)])
            answers.append(answer)
            weights.append(weight)
    edges = np.cumsum([0, *map(len, rows)])
    table = csr_matrix((np.ones(edges[-1]), np.concatenate(rows), edges), (len(rows), 2 * BUCKETS))
    # Every sentence has the gram "^", and every name its own, which serve as the intercept.
    model = LogisticRegression(C=0.3 if is_name else 0.05, fit_intercept=False, solver="liblinear")
    shared, own = model.fit(table, answers, weights).coef_.reshape(2, BUCKETS)
    return shared, shared + own


def fit_all(examples: list[Example]) -> np.ndarray:
    """(bucket, head)"""
    found = dict(zip(HEADS[:2], fit("asks", examples), strict=True))
    found |= {head: fit(head, examples)[0] for head in HEADS[2:]}
    return np.stack([found[head] for head in HEADS], axis=1).astype(np.float16)


def without(fold: int) -> Path:
    return WORK / f"wording-{fold}.safetensors"


def main() -> None:
    sources = {each.title: [*of_script(each)] for name in FOLDERS for each in in_folder(name)}
    sources |= {name: [*of_meeting(name)] for name in (*TRAINING_MEETINGS, *WITHOUT_GAZE)}
    sources |= {text: [*of_phrase(kind, text)] for kind in PHRASES for text in phrases(kind)}
    written = in_folder("written")
    always = [*corpora(), *chain.from_iterable(map(of_script, written)), *of_manner(written)]
    for fold in (*range(FOLDS), None):
        kept = (each for name, each in sources.items() if fold_of(name) != fold)
        weights = fit_all([*always, *chain.from_iterable(kept)])
        path = FOLDER / "wording.safetensors" if fold is None else without(fold)
        save_file({"weights": weights}, path)


if __name__ == "__main__":
    main()
