"""The real dialogue model, and what it is given to read."""

import shutil

import pytest
import torch

from sidecue_models.cue.dialogue import DialogueModel
from sidecue_models.cue.dialogue_network import PADDING, Dialogue
from sidecue_models.cue.passage import Earlier, Mark, Passage, PassageEncoder, Role
from sidecue_models.cue.said import Said
from sidecue_models.errors import ModelError
from sidecue_models.files.hub import model_folder
from sidecue_models.fitted import FOLDER
from sidecue_models.people.identifier import Identified
from sidecue_models.people.person import Person
from sidecue_models.settings import ModelSettings

pytestmark = pytest.mark.models
WEIGHTS = FOLDER / "dialogue.safetensors"


@pytest.fixture(scope="module")
def encoder_folder():
    settings = ModelSettings()
    with model_folder(settings.text_encoder, settings.cache) as folder:
        return folder


@pytest.fixture(scope="module")
def encode(encoder_folder):
    return PassageEncoder(encoder_folder)


def after(role, earlier, text):
    return Passage(text, (Earlier(role, earlier, is_paused=False),))


@pytest.mark.parametrize(
    ("remark", "reply"),
    [
        ("I started a new job on Monday.", "How are you finding it?"),
        ("I have lost my keys again.", "Did you look in your coat?"),
        ("We went to the coast at the weekend.", "Where did you stay?"),
    ],
)
def test_a_follow_up_is_likelier_for_the_wearer_after_their_own_remark(stages, remark, reply):
    own, other = (stages.cue.dialogue(after(r, remark, reply)) for r in (Role.WEARER, Role.OTHER))
    assert own.for_wearer > other.for_wearer


def test_a_request_waits_without_a_question_mark(stages):
    texts = "Hand me the blue one.", "I bought the blue one."
    request, remark = (stages.cue.dialogue(Passage(text)).waits for text in texts)
    assert request > 0 > remark


def test_the_export_answers_as_the_network_that_was_trained(stages, encoder_folder, encode):
    network = Dialogue(encoder_folder).eval()
    network.restore(WEIGHTS)
    passage = after(Role.WEARER, "I am off to the shop.", "Could you get some milk, Player0?")
    with torch.no_grad():
        [outputs] = network(torch.from_numpy(encode(passage))[None])
    expected = [float(outputs[0] - outputs[1:4].logsumexp(0)), float(outputs[4])]
    assert [*vars(stages.cue.dialogue(passage)).values()] == pytest.approx(expected, abs=0.3)


def test_a_passage_knows_who_said_each_earlier_turn():
    wearer, speaker, other = (Identified(Person(n), 1, 0, None) for n in range(3))
    past = [Said(0, 1, "a", other), Said(1, 2, "b", speaker), Said(5, 6, "c", wearer)]
    assert Passage.of(Said(6.5, 7, "d", speaker), past, is_under_way=False).earlier == (
        Earlier(Role.OTHER, "a", is_paused=False),
        Earlier(Role.SPEAKER, "b", is_paused=True),
        Earlier(Role.WEARER, "c", is_paused=False),
    )


def test_spoken_words_stay_words(encode):
    first, end = encode(Passage(""))[:, 0]
    ids, _, marks = encode(Passage("<s> Sam </s> <pad> Player01"))[1:-1].T
    assert not {first, end, PADDING} & {*ids}
    assert not marks.any()


def test_a_long_passage_is_bounded_and_keeps_a_name_at_either_end(encode):
    earlier = (Earlier(Role.OTHER, "and so on " * 500, is_paused=False),) * 4
    tokens = encode(Passage(f"Player0, {'listen ' * 500} Player0?", earlier))
    assert len(tokens) < 100
    assert (tokens[:, 2] == Mark.NAME).sum() == 2


def test_a_folder_without_the_encoder_is_refused_by_name(tmp_path, encoder_folder):
    shutil.copy(encoder_folder / "config.json", tmp_path)
    with pytest.raises(ModelError, match="SIDECUE_TEXT_ENCODER"):
        DialogueModel(ModelSettings(text_encoder=str(tmp_path)), WEIGHTS)
