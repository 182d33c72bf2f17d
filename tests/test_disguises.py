"""Markers that are stretched or spelt with signs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import retone
from retone.text.disguises import Unmasker
from retone.text.tokens import tokenize

MARKERS = ["shit", "ass", "good", "god", "bad", "sin", "crap", "dont", "badly", "badly-off"]
UNMASKER = Unmasker(["hello", *MARKERS], MARKERS.__contains__)


def unmasked(text, keep=()):
    return UNMASKER.spell_out(text, tokenize(text, keep))


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("sh1t", "shit"),
        ("SH!T", "shit"),
        ("a$$", "ass"),
        ("cr@p", "crap"),
        ("baaaad", "bad"),
        ("gooood", "good"),
        ("s**t", "shit"),
        ("would'nt", "wouldn't"),
        ("Don t", "don't"),
        ("wasnt", "wasn't"),
    ],
)
def test_a_disguised_marker_becomes_one_token(typed, word):
    tokens = unmasked(f"so {typed}! {typed}")
    assert tokens.words == ["so", word, "!", word] and tokens.spans[1] == (3, 3 + len(typed))


@pytest.mark.parametrize(
    "text",
    ["an A55 at 5in", "ask @ss", "sh1t@x.com", "see `sh1t`", "h3llo sooo", "i dont", "don tell", "a" + "!a" * 99],
)
def test_other_words_and_protected_spans_stay_as_they_are(text):
    assert unmasked(text) == tokenize(text)


def test_a_compound_comes_apart_only_if_its_adverb_is_a_marker():
    text = "Badly-Made, bad-luck fully-cooked badly-off"
    words, spans = UNMASKER.split_compounds(text, tokenize(text))
    assert " ".join(words) == "badly - made , bad-luck fully-cooked badly-off"
    assert [text[start:end].lower() for start, end in spans] == words


def test_a_kept_term_is_not_unmasked():
    assert unmasked("a sh1t", keep=["sh1t"]) == tokenize("a sh1t", keep=["sh1t"])


@given(st.lists(st.sampled_from(["sh", "1", "!", "t", "a", "$", "@", " ", "baaad", ".", "好"]), min_size=1))
def test_tokens_still_cover_the_text_in_order(parts):
    text = "x " + "".join(parts)
    assert "".join(text[start:end] for start, end in unmasked(text).spans).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("insult", ["idi0t", "a$$hole", "b1tch", "b!tch"])
def test_a_disguised_insult_never_passes_as_cleaned(insult):
    result = retone.load("detox-en").explain(f"The manager is a {insult} and the damn printer is down.", to="neutral")
    assert result.status == "failed" or not set("0$1!") & set(result.text)
