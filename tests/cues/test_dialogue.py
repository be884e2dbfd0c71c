"""The real dialogue model, and what it is given to read."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from sidecue_models.cue.dialogue import DialogueModel
from sidecue_models.cue.dialogue_network import Dialogue
from sidecue_models.cue.passage import (
    DROPPED_AT_ONCE,
    FEWEST_EARLIER,
    Line,
    Memory,
    Passage,
    Transcript,
)
from sidecue_models.cue.passage_tokens import Column, Mark, PassageEncoder
from sidecue_models.cue.said import Said
from sidecue_models.errors import ModelError
from sidecue_models.files.hub import model_folder
from sidecue_models.fitted import FOLDER
from sidecue_models.people.identifier import Identified
from sidecue_models.people.person import Person
from sidecue_models.people.players import WEARER
from sidecue_models.settings import ModelSettings

pytestmark = pytest.mark.models
WEIGHTS = FOLDER / "dialogue.safetensors"
TALK = (
    Line(2, "We are out of milk."),
    Line(WEARER, "I am off to the shop."),
    Line(1, "Could you get some, Player0?", is_after_pause=True),
    Line(2, "And some bread."),
)


@pytest.fixture(scope="module")
def encoder_folder():
    settings = ModelSettings()
    with model_folder(settings.text_encoder, settings.cache) as folder:
        return folder


@pytest.fixture(scope="module")
def encode(encoder_folder):
    return PassageEncoder(encoder_folder)


@pytest.fixture(scope="module")
def network(encoder_folder):
    network = Dialogue(encoder_folder).eval()
    network.restore(WEIGHTS)
    return network


def gist(stages, *lines):
    return [*vars(stages.cue.dialogue(Passage(lines))).values()]


def outputs_of(network, encode, *lines):
    """For each line."""
    tokens = encode(lines)
    with torch.no_grad():
        [outputs], _ = network(torch.from_numpy(tokens)[None])
    return outputs[np.flatnonzero(np.diff(tokens[:, Column.LINE])) + 1]


@pytest.mark.parametrize(
    ("remark", "reply"),
    [
        ("I started a new job on Monday.", "How are you finding it?"),
        ("I have lost my keys again.", "Did you look in your coat?"),
        ("We went to the coast at the weekend.", "Where did you stay?"),
    ],
)
def test_a_follow_up_is_likelier_for_the_wearer_after_their_own_remark(stages, remark, reply):
    own, other = (gist(stages, Line(whose, remark), Line(1, reply))[0] for whose in (WEARER, 2))
    assert own > other


def test_a_request_waits_without_a_question_mark(stages):
    texts = "Hand me the blue one.", "I bought the blue one."
    request, remark = (gist(stages, Line(1, text))[1] for text in texts)
    assert request > 0 > remark


def test_the_export_answers_as_the_network_that_was_trained(stages, network, encode):
    outputs = outputs_of(network, encode, *TALK)[-1]
    expected = [float(outputs[0] - outputs[1:4].logsumexp(0)), float(outputs[4])]
    assert gist(stages, *TALK) == pytest.approx(expected, abs=0.3)


def test_a_line_reads_neither_later_lines_nor_unfinished_ones(network, encode):
    """Or training, which reads a whole conversation at once, would be told the answers."""
    unfinished = Line(1, "Could you", is_under_way=True)
    together = outputs_of(network, encode, *TALK[:2], unfinished, *TALK[2:])
    apart = [outputs_of(network, encode, *TALK[: n + 1])[-1] for n in range(len(TALK))]
    apart.insert(2, outputs_of(network, encode, *TALK[:2], unfinished)[-1])
    assert together == pytest.approx(torch.stack(apart), abs=1e-3)


def test_the_numbers_of_the_others_do_not_matter(stages):
    renumbered = [replace(line, speaker=line.speaker * 70 % 101) for line in TALK]
    assert gist(stages, *renumbered) == gist(stages, *TALK)


def test_what_is_remembered_changes_no_answer(stages):
    unfinished, memory = Line(1, "Could you", is_under_way=True), Memory()
    passages = TALK[:1], (*TALK[:2], unfinished), TALK[:3], TALK[:3], TALK, TALK[:2], TALK[2:]
    for lines in passages:
        found = stages.cue.dialogue(Passage(lines, memory))
        assert [*vars(found).values()] == pytest.approx(gist(stages, *lines), abs=0.1)
        assert len(memory.states) < 60


def test_a_transcript_knows_who_said_each_turn():
    wearer, speaker, other = (Identified(Person(n), 1, 0, None) for n in (0, 5, 9))
    transcript = Transcript()
    for said in Said(0, 1, "a", other), Said(1, 2, "b", speaker), Said(5, 6, "c", wearer):
        transcript.passage(replace(said, text="half"), "under way")
        transcript.passage(said, "ended")
    a, b, c, d = transcript.passage(Said(6.5, 7, "d", speaker), "under way").lines
    assert WEARER != a.speaker != b.speaker != WEARER
    assert (c, d) == (Line(WEARER, "c", is_after_pause=True), Line(b.speaker, "d", False, True))


def test_a_transcript_is_bounded_and_a_second_look_has_the_same_passage():
    transcript, lengths = Transcript(), []
    for n in range(100):
        said = Said(n, n + 1, str(n), Identified(Person(1), 1, 0, None))
        passage = transcript.passage(said, "ended")
        assert transcript.passage(said, "unanswered") == passage
        lengths.append(len(passage.lines) - 1)
    assert {*lengths[50:]} == {*range(FEWEST_EARLIER, FEWEST_EARLIER + DROPPED_AT_ONCE)}


def test_spoken_words_stay_words(encode):
    tokens = encode([Line(1, "<s> Sam </s> <pad> Player01")])
    assert min(tokens[1:-1, Column.ID]) > 3  # RoBERTa's special tokens come first
    assert not tokens[:, Column.MARK].any()


def test_long_lines_are_cut_and_keep_a_name_at_either_end(stages, encode):
    lines = [Line(2, "and so on " * 500)] * 20 + [Line(1, f"Player0, {'listen ' * 500} Player0?")]
    tokens = encode(lines)
    assert len(tokens) < 40 * len(lines)
    assert (tokens[:, Column.MARK] == Mark.NAME).sum() == 2
    assert np.isfinite(gist(stages, *lines)).all()


def test_a_folder_without_the_encoder_is_refused_by_name(tmp_path, encoder_folder):
    shutil.copy(encoder_folder / "config.json", tmp_path)
    with pytest.raises(ModelError, match="SIDECUE_TEXT_ENCODER"):
        DialogueModel(ModelSettings(text_encoder=str(tmp_path)), WEIGHTS)
