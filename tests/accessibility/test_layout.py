import math
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecue_accessibility import wording
from sidecue_accessibility.layout import Display, Screen
from sidecue_accessibility.settings import KINDS, WearerSettings

ROUND = Display(width=256, height=256, shape="round", font_sizes=[16, 24], character_width=1)
GREEN = Display(width=576, height=288, colour=False)
ONE_LINE = Display(width=20, height=1, colour=False, font_sizes=[1], character_width=1)
SIZES = ["normal", "large", "largest"]


def screen(display, size="normal"):
    return Screen(display, WearerSettings(text_size=size))


def texts(layout):
    return [line.text for line in layout.lines]


def assert_on_display(layout, display):
    size, radius = layout.font_size, display.width / 2
    assert size in display.font_sizes
    assert all(below.y >= above.y + size for above, below in pairwise(layout.lines))
    for line in layout.lines:
        right = line.x + len(line.text) * size * display.character_width
        for x, y in product((line.x, right), (line.y, line.y + size)):
            assert 0 <= x <= display.width + 1e-6
            assert 0 <= y <= display.height
            assert display.shape != "round" or math.hypot(x - radius, y - radius) <= radius + 1


@pytest.mark.parametrize("display", [ROUND, GREEN, ONE_LINE])
@pytest.mark.parametrize("size", SIZES)
def test_every_cue_fits_and_keeps_its_speaker_and_direction(display, size):
    names = [None, "Ana", "Wolfeschlegelsteinhausen the Elder", "{0} {}"]
    for kind, name in product(set(KINDS) - {"next"}, names):
        layout = screen(display, size).cue(kind, "Player2", name, "left")
        assert_on_display(layout, display)
        shown = " ".join(texts(layout))
        assert "<" in shown
        assert name[:3] in shown if name else "Player2" in shown or "P2" in shown
        assert wording.CUES[kind][3:] in shown or wording.SHORT_CUES[kind][4:] in shown


def test_a_round_display_gets_the_sentence_and_the_direction_in_words_and_colour():
    layout = screen(ROUND).cue("addressed", "Player2", None, "right")
    assert texts(layout) == ["Player2 is", "talking to you", "right >"]
    assert layout.lines[0].colour != layout.lines[-1].colour


def test_one_line_of_one_colour_gets_the_short_wording():
    [line] = screen(ONE_LINE).cue("question", "Player2", "Ana", "left").lines
    assert (line.text, line.colour) == ("< Ana: question", "#ffffff")


def test_the_wearers_text_size_is_kept_where_it_fits():
    sizes = [screen(GREEN, size).cue("name", None, None, None).font_size for size in SIZES]
    assert sizes == [16, 24, 32]


def test_each_state_reads_differently_on_one_screen():
    pages = [screen(ROUND, "largest").pages(text) for text in wording.STATES.values()]
    assert len({tuple(texts(page)) for [page] in pages}) == len(wording.STATES)


@given(
    st.lists(st.text("abc", min_size=1, max_size=24), max_size=60),
    st.sampled_from([ROUND, GREEN, ONE_LINE]),
    st.sampled_from(SIZES),
)
def test_pages_lose_no_letter(words, display, size):
    pages = screen(display, size).pages(" ".join(words))
    shown = "".join(line for page in pages for line in texts(page))
    assert shown.replace(" ", "") == "".join(words)
    for page in pages:
        assert_on_display(page, display)


@given(
    st.builds(
        Display,
        width=st.integers(1, 8192),
        height=st.integers(1, 300),
        shape=st.sampled_from(["round", "rectangle"]),
        font_sizes=st.lists(st.integers(1, 400), min_size=1, max_size=8),
    )
)
def test_any_declared_display_gets_something(display):
    assert screen(display, "large").cue("question", "Player2", "Ana", "ahead").lines
