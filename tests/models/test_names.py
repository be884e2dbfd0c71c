import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_bridge.recording import Recording
from sidecue_models.hearing.audio_buffer import RATE
from sidecue_models.hearing.lexicon import dictionary, listed, pronunciations, romanised
from sidecue_models.hearing.name_spotting import MOST_PASSES
from sidecue_models.hearing.names import WearerNames
from sidecue_models.hearing.phonemes import CONSONANTS, VOWELS, Pronunciations
from sidecue_models.hearing.whisper import Reading, Word
from sidecue_models.hearing.words import Recogniser
from sidecue_models.settings import ModelSettings

AGREES, DISAGREES = -0.2, -18


class Wrote:
    """A Whisper that wrote this text, and gives these log probabilities to a name put into it,
    and to a comma that is added."""

    def __init__(self, text, name_logprob, comma=DISAGREES):
        self.texts, self.name_logprob, self.scored = text.split(), name_logprob, []
        self.comma = comma

    def read(self, samples, draft):
        return Reading(None, 2, [0] * len(self.texts), self.texts, -0.4 * len(self.texts))

    def timed(self, reading):
        step = 2 / len(self.texts)
        return [Word(text, i * step, (i + 1) * step, 0.7) for i, text in enumerate(self.texts)]

    def score(self, reading, hint, parts):
        self.scored.append("".join(parts).strip())
        before, _, after = ([-0.4] * len(part.split()) for part in parts)
        commas = "".join(parts).count(",") - " ".join(self.texts).count(",")
        return [
            before,
            [self.name_logprob if hint else DISAGREES],
            [*after, self.comma * max(commas, 0)],
        ]

    def words(self, names, timed=False):
        return Recogniser(None, self).words(np.zeros(2 * RATE, np.float32), timed, names)


def text_of(words):
    return " ".join(word.text for word in words)


@pytest.mark.parametrize(
    ("name", "heard", "marked"),
    [
        ("Sam", "Sam, are you free?", "Player0, are you free?"),
        (" sam ", "That is Sam's coat.", "That is Player0's coat."),
        ("Sam Okafor", "Sam? Sam Okafor!", "Player0? Player0!"),
        ("Mary-Jane", "Hello, Mary Jane.", "Hello, Player0."),
        ("Zoë", "Thanks, Zoe.", "Thanks, Player0."),
        ("Katherine", "Ask Catherine.", "Ask Player0."),
        ("Mohammed", "Muhammad, your turn.", "Player0, your turn."),
        ("Sarah", "And you, Sara?", "And you, Player0?"),
        ("Will", "Will, will you come?", "Player0, will you come?"),
        ("Will", "Will said so.", "Player0 said so."),
        ("Саша", "Саша, come here.", "Player0, come here."),
        ("秀英", "Hello, 秀英.", "Hello, Player0."),
        ("Sam", "Hold on, Sam-", "Hold on, Player0-"),
        ("Mary", "Ask Mary-Ann.", None),
        ("Will", "Will you come?", None),
        ("max", "Ten minutes max.", None),
        ("Don", "Don't.", None),
        ("Hugh", "You coming?", None),
        ("So-yeon", "So, what now?", None),
        ("Ann", "Ask Mary-Ann.", None),
        ("Sam", "Some of it is the same sample.", None),
        ("Sam", "Same, actually.", None),
        ("Tom", "Hello, Tim.", None),
        ("Maria", "Ask Mario or Mary.", None),
        (".*", "Anything at all.", None),
    ],
)
def test_a_text_has_the_wearers_name_where_it_is_written_as_one(name, heard, marked):
    assert WearerNames([name]).mark(heard) == (marked or heard)


@pytest.mark.parametrize(
    ("name", "heard", "written"),
    [
        ("Siobhan", "Are you ready, Shivon?", "Are you ready, Siobhan?"),
        ("Xiu", "Shiu, your turn.", "Xiu, your turn."),
        ("Наташа", "Is that Natasha's coat?", "Is that Наташа's coat?"),
        ("priya", "Pre-a, are you ready?", "Priya, are you ready?"),
        ("O'Neill", "Thanks, Oh Neil.", "Thanks, O'Neill."),
        ("AJ", "Thanks, A.J.", "Thanks, AJ."),
        ("Sam Okafor", "Ask Sam Okafor.", "Ask Sam Okafor."),
    ],
)
def test_a_name_that_was_said_is_written_as_the_wearer_spelt_it(name, heard, written):
    names = WearerNames([name])
    assert text_of(Wrote(heard, AGREES).words(names)) == written
    assert names.mark(written).count("Player0") == 1


def test_a_name_spans_the_words_that_it_replaces_and_has_its_own_chance():
    _, name, _ = Wrote("Thanks, Oh Neil. Bye.", AGREES).words(WearerNames(["O'Neill"]), timed=True)
    assert (name.start, name.end) == (0.5, 1.5)
    assert 0.5 < name.chance < 1 and name.chance != 0.7  # noqa: PT018


def test_the_sound_decides_between_a_name_and_a_like_one():
    assert text_of(Wrote("Over here, Jenny!", AGREES).words(WearerNames(["Penny"]))).endswith(
        "Penny!"
    )
    assert text_of(Wrote("Over here, Jenny!", DISAGREES).words(WearerNames(["Penny"]))).endswith(
        "Jenny!"
    )


@pytest.mark.parametrize(
    ("name", "heard"),
    [("Will", "Will it rain?"), ("Hope", "Hope you feel better."), ("Bill", "Pay the bill.")],
)
def test_an_ordinary_word_is_left_so_that_it_is_not_marked(name, heard):
    text = text_of(Wrote(heard, -6).words(names := WearerNames([name])))
    assert text.lower() == heard.lower()
    assert names.mark(text) == text


def test_whisper_is_asked_again_only_about_a_like_sound_and_only_so_often():
    far, near = (
        Wrote("The bus was late again this morning.", AGREES),
        Wrote("Jenny, Benny, Kenny, Denny.", -9),
    )
    for whisper in far, near:
        whisper.words(WearerNames(["Penny"]))
    assert (len(far.scored), len(near.scored)) == (0, MOST_PASSES)


@pytest.mark.parametrize(
    ("heard", "comma", "written"),
    [
        ("I need the ladder Priya.", AGREES, "I need the ladder, Priya."),
        ("Hey Priya smell this.", AGREES, "Hey, Priya, smell this."),
        ("Priya your turn.", 1, "Priya, your turn."),
        ("We saved a slice for Priya.", DISAGREES, "We saved a slice for Priya."),
        ("That is Priya's coat.", AGREES, "That is Priya's coat."),
    ],
)
def test_a_call_gets_its_commas_where_the_sound_bears_them(heard, comma, written):
    assert text_of(Wrote(heard, AGREES, comma).words(WearerNames(["Priya"]))) == written


def test_a_taught_saying_is_one_more_pronunciation():
    heard = "Keeva, are you coming?"
    assert text_of(Wrote(heard, AGREES).words(WearerNames(["Caoimhe"]))) == heard
    names = WearerNames(["Caoimhe"], taught={"Caoimhe": ["key va."], "Nobody": ["coming"]})
    assert text_of(Wrote(heard, AGREES).words(names)) == "Caoimhe, are you coming?"


@pytest.mark.parametrize(
    ("saying", "heard", "written"),
    [
        ("42", "42, are you coming?", "Zed, are you coming?"),
        ("42", "Forty-two, are you coming?", "Zed, are you coming?"),
        ("42", "15, are you coming?", "15, are you coming?"),
        ("k9", "Are you coming, K 9?", "Are you coming, Zed?"),
        ("k9", "Are you coming, Kay?", "Are you coming, Kay?"),
        ("r2 d2", "R2-D2, are you coming?", "Zed, are you coming?"),
        ("forty two", "It is 42.", "It is 42."),  # only a lesson with digits has numbers read
    ],
)
def test_taught_digits_are_listened_for(saying, heard, written):
    names = WearerNames(["Zed"], {"Zed": [saying]})
    assert text_of(Wrote(heard, DISAGREES).words(names)) == written


def test_names_whose_letters_do_not_give_their_sound_are_listed_until_they_are_taught():
    sayable = ["D'Arcy", "Саша", "So-yeon", "Siobhan", "Xiu", "秀英", "प्रिया", "Ng", "TJ"]
    unsayable = ["محمد", "דוד", "🦊", "007", "?!", "Xkcdqz"]
    assert WearerNames(sayable + unsayable).unpronounceable == unsayable
    names = WearerNames(["محمد"], {"محمد": ["Mohammed."]})
    assert names.unpronounceable == []
    assert names.mark(text_of(Wrote("Hello, Muhammad.", AGREES).words(names))) == "Hello, Player0."


ODD_WORDS = st.sampled_from(
    """Will will you, You Sam Sam's sam. Sammy "Sam" Mark the Max, 10 - ... Zoe? A.J. é 秀 Don't
    Catherine Mary Jane! Mary-Jane I'll""".split()
)
ODD_NAMES = st.sampled_from(
    ["Will", "sam", "Mark", "Zoë", "Katherine", "Mary-Jane", "Sam Max", "秀"]
)


@given(st.lists(ODD_NAMES, max_size=3), st.lists(ODD_WORDS, min_size=1, max_size=8), st.booleans())
def test_exactly_the_names_that_were_said_are_marked(given_names, texts, agrees):
    names = WearerNames(given_names)
    words = Wrote(" ".join(texts), AGREES if agrees else DISAGREES).words(names, timed=True)
    assert names.mark(text_of(words)).count("Player0") == sum(w.chance != 0.7 for w in words)


@given(st.text(max_size=80), st.text(max_size=40), st.text(min_size=1, max_size=40))
def test_any_name_and_any_words_are_borne(name, taught, heard):
    names = WearerNames([name], {name: [taught]})
    words = Wrote(f"So {heard}", AGREES).words(names)
    assert all(0 <= word.chance <= 1 for word in words)
    assert names.mark("it is raining") == "it is raining"


@pytest.mark.parametrize(
    ("word", "ways"), [("read", ["R EH D", "R IY D"]), ("read's", ["R IY D Z"]), ("", [])]
)
def test_a_word_has_its_own_entries_and_not_those_of_longer_words(word, ways):
    assert listed(word) == ways


def test_a_word_that_the_dictionary_lacks_is_read_by_rule():
    assert "blimpish" not in dictionary()
    assert pronunciations("blimpish") == (tuple("B L IH M P IH SH".split()),)


@pytest.mark.parametrize(
    ("name", "letters"),
    [("कमल", "kamal"), ("प्रिया", "priya"), ("संजय", "samjay"), ("రవి", "ravi"), ("Zoë", "zoe")],
)
def test_a_name_is_romanised_with_the_vowels_that_its_script_implies(name, letters):
    assert romanised(name) == letters


def test_every_phoneme_in_the_dictionary_is_known():
    used = set(" ".join(dictionary().values()).replace(",", " ").split())
    assert used == {*VOWELS, *CONSONANTS}


def test_like_sounds_are_nearer_than_unlike_ones():
    words = ["pat", "bat", "sat", "sit", "window"]
    ways = Pronunciations([pronunciations(word)[0] for word in words])
    distances = ways.edit_distances(pronunciations("pat")[0]).tolist()
    assert distances[0] == 0
    assert distances == sorted(set(distances))


@pytest.mark.parametrize(
    ("plain", "hinted", "is_taken"),
    [
        ("Pre-a, are you ready?", "Priya, are you ready?", True),
        ("Well, are you ready?", "Priya, are you ready?", False),
        ("Are you ready?", "Priya, are you ready?", False),
    ],
)
def test_a_hinted_name_counts_only_in_place_of_a_like_sound(plain, hinted, is_taken):
    assert WearerNames(["Priya"]).were_misheard(plain, hinted) is is_taken


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("Where did you park Sam?", "Where did you park, Sam?"),
        ("Where did you park, Sam?", None),
        ("Is Sam coming?", None),
        ("Sam?", None),
    ],
)
def test_a_name_that_closes_a_sentence_may_be_a_call(text, call):
    assert WearerNames(["Sam"]).as_call(text) == call


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(ModelSettings())


@pytest.mark.parametrize(
    ("file", "name", "is_said"),
    [
        ("so-what", "So-yeon", False),
        ("darcy", "D'Arcy", True),
        ("sasha", "Саша", True),
        ("ten-minutes-max", "Max", False),
        ("john", "Joan", False),
        ("john", "John", True),
    ],
)
def test_the_real_recogniser_goes_by_the_sound(recogniser, data, file, name, is_said):
    pcm = b"".join(piece.pcm for piece in Recording(data / "faults" / f"{file}.flac").sound())
    sound, names = np.frombuffer(pcm, "<i2").astype(np.float32) / 32768, WearerNames([name])
    text = text_of(recogniser.words(sound[round(2.1 * RATE) :], False, names))  # its last sentence
    assert len(text.split()) > 2
    assert (names.mark(text) != text, name in text) == (is_said, is_said), text
