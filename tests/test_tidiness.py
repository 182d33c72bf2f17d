"""Styles that tidy typing sets apart."""

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from retone.text.conventions import Conventions
from retone.text.edits import apply_edits
from retone.text.lexicon import Lexicon
from retone.text.punctuation import with_one_stop, without_new_stop
from retone.text.render import render
from retone.text.tidiness import tidied, tidy_styles
from retone.text.tokens import tokenize

LEXICON = Lexicon(["en"], ["the", "it", "don't"], {"zendaya": "Zendaya"})


def tidy(line, opens=True):
    tokens = tokenize(line)
    edits = render(Conventions(line), tokens, tokens.words, LEXICON, 0, lambda *both: tidied(*both, LEXICON, opens))
    return apply_edits(line, edits)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("i think chris's in london", "I think Chris's in London"),
        ("we met zendaya in a BLIZZARD!!!", "We met Zendaya in a blizzard!"),
        ("WE NEVER MET NASA, OR ZORBLAX", "We never met NASA, or zorblax"),
        ("the IT desk paid the bill for UNESCO", "The IT desk paid the bill for UNESCO"),
        ("i'm out, DON'T wait", "I'm out, don't wait"),
        ("iPhone sales at https://x.com/london", "iPhone sales at https://x.com/london"),
        ("排队呢 别加塞儿,行不行!!", "排队呢，别加塞儿，行不行！"),
    ],
)
def test_capitals_and_marks_are_tidied_and_doubtful_ones_stay(typed, expected):
    assert tidy(typed) == expected


def test_a_later_clause_gets_no_capital():
    assert tidy("and then i left", opens=False) == "and then I left"


@given(st.lists(st.sampled_from(["i", "WE", "Bill", "london", "NASA", "IT", "!!", ",", ".", "好", "3rd"]), min_size=1))
def test_tidying_keeps_the_words(parts):
    line = " ".join(parts)
    assert tokenize(tidy(line)).words == tokenize(line).words


def test_a_style_is_tidy_only_beside_one_that_is_not():
    styles = toy.tenses()
    assert tidy_styles(styles, LEXICON) == ["prose"]
    assert tidy_styles({"one": styles["prose"], "other": styles["prose"]}, LEXICON) == []
    assert tidy_styles(toy.english(), LEXICON) == []


@pytest.mark.parametrize(("opener", "expected"), [("Restart", "restart"), ("Priya", "Priya"), ("Bill", "Bill")])
def test_an_opener_that_the_corpus_lacks_loses_its_capital_only_if_it_is_no_name(opener, expected):
    line = f"{opener} it."
    tokens = tokenize(line)
    edits = render(Conventions(line), tokens, ["please", *tokens.words], LEXICON)
    assert apply_edits(line, edits) == f"Please {expected} it."


def test_a_sentence_gains_no_second_stop():
    assert with_one_stop(["go", "!"], ["leave", "!", "."]) == ["leave", "!"]
    assert with_one_stop(["go", "?", "!"], ["leave", "?", "!"]) == ["leave", "?", "!"]


def test_a_clause_does_not_end_its_sentence():
    assert without_new_stop(["we", "go", ","], ["we", "went", "."]) == ["we", "went", ","]
    assert without_new_stop(["we", "go"], ["we", "went", "."]) == ["we", "went"]
    assert without_new_stop(["we", "go", "!"], ["we", "went", "."]) == ["we", "went", "."]
