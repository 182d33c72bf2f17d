"""A corpus with some pairs beside it."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import retone
from retone.corpus.read import read_pairs
from retone.methods.base import Sentence
from retone.methods.edit.judging.watch import Watch
from retone.methods.edit.rewriting.confidence import TRUSTING, USUAL
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.student.reading import read
from retone.methods.edit.student.script import KEEP
from retone.methods.edit.student.search import Effort, Tally, search, wish_to_edit
from retone.methods.edit.teaching import guidance
from retone.methods.edit.teaching.guidance import STRESS, Guidance
from retone.methods.edit.teaching.lessons import Pair

STYLES = ["negative", "positive"]
# The corpus has neither phrase.
PAIRS = {
    style: [
        f"{opening} {thing} {phrase}." for thing in toy.THINGS[:-1] for opening in ("The", "I think the", "Today the")
    ]
    * 3
    for style, phrase in zip(STYLES, ["fell apart", "held up"], strict=True)
}


@pytest.fixture(scope="module")
def guided(tmp_path_factory, tiny):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(guidance, "HALF_TRUSTED", 50)
        return retone.train(toy.english(), tmp_path_factory.mktemp("guided") / "m", pairs=PAIRS, settings=tiny["edit"])


def test_a_model_learns_from_both_the_pairs_and_the_corpus(guided):
    assert guided.rewrite("The salad fell apart.", to="positive") == "The salad held up."
    assert guided.rewrite("The salad held up.", to="negative") == "The salad fell apart."
    assert guided.rewrite("The soup was cold.", to="positive").split()[-1].rstrip(".") in toy.WORDS["positive"]
    assert guided.explain("The salad held up.", to="positive").status == "already"


def test_a_trusted_student_has_its_own_calibration_unless_it_detoxifies(guided, trained):
    assert guided.method.calibration == TRUSTING
    assert trained("edit").method.calibration == USUAL
    assert replace(guided.method, watches={1: Watch([], guided.method.pieces)}).calibration == USUAL


def test_pairs_join_those_of_a_paired_corpus(tmp_path, tiny):
    own = {
        style: [text.replace("fell apart", "was off").replace("held up", "was fine") for text in texts]
        for style, texts in PAIRS.items()
    }
    model = retone.train(own, tmp_path / "m", paired=True, pairs=PAIRS, settings=tiny["edit"])
    texts = ["The salad was off.", "The salad fell apart."]
    assert model.rewrite(texts, to="positive") == ["The salad was fine.", "The salad held up."]


def test_the_card_counts_the_pairs(guided):
    assert "Unpaired examples and 95 pairs" in (guided.folder / "README.md").read_text("utf-8")


def test_the_wish_to_edit_is_the_cost_of_keeping_every_word(guided):
    editor, texts = guided.method, ["the salad held up .", "i think the salad fell apart .", "good"]
    reading = read(editor.graphs, editor.pieces, [Sentence(text.split(), 0) for text in texts], 1)
    kept = search(editor.graphs, reading, np.arange(3), Effort(1, 1.0, Tally(edits=-1e3)))
    wishes = wish_to_edit(editor.graphs, reading)
    assert all(set(found.script) == {KEEP} for found in kept)
    assert wishes == pytest.approx([-found.tally.likelihood for found in sorted(kept)], abs=1e-3)
    assert wishes[0] < 1 < wishes[1]


def test_trust_grows_with_the_pairs_and_none_changes_nothing():
    pair = Pair(["bad"], ["good"], 0, 1)
    none, few, many = (Guidance([pair] * count).shift(Taste()) for count in (0, 500, 50_000))
    assert none == Taste() and Guidance([]).lessons(100, np.random.default_rng(0)) == []
    assert 0 < few.trust < 0.1 < 0.8 < many.trust < 1
    assert none.style > few.style > many.style


@given(st.integers(0, 1_000))
def test_lessons_start_part_of_the_way_but_always_end_at_the_real_rewrite(seed):
    old, new = map(str.split, ["the soup was bad , the tea was cold .", "the soup was good , the tea was warm ."])
    lessons = Guidance([Pair(old, new, 0, 1)] * 50).lessons(10_000, np.random.default_rng(seed))
    assert all(lesson.rewrite == new for lesson in lessons)
    assert {(lesson.source[3], lesson.source[8]) for lesson in lessons} == {
        (first, second) for first in ("bad", "good") for second in ("cold", "warm")
    }


def test_a_clause_that_a_pair_leaves_alone_is_learnt_as_a_sentence_with_no_style():
    old, new = (f"we came at noon , the soup was {word} !".split() for word in ("bad", "good"))
    lessons = Guidance([Pair(old, new, 0, 1)]).lessons(1, np.random.default_rng(0))
    alone = ["we", "came", "at", "noon", "!"]
    assert Pair(alone, alone, 0, 1) in lessons and all(lesson.rewrite in (new, alone) for lesson in lessons)


def test_both_sides_of_the_pairs_are_stressed_equally_however_many_directions_are_learnt():
    forwards, backwards = Pair(["bad"], ["good"], 0, 1), Pair(["good"], ["bad"], 1, 0)
    for pairs in ([forwards], [forwards, backwards]):
        assert [Guidance(pairs).stressed(style) for style in (0, 1)] == [[["bad"]] * STRESS, [["good"]] * STRESS]


def test_pairs_are_matched_to_the_styles_by_name(tmp_path):
    with (tmp_path / "pairs.csv").open("w", newline="", encoding="utf-8-sig") as file:
        rows = zip(PAIRS["positive"], ["a note"] * 99, PAIRS["negative"], strict=True)
        csv.writer(file).writerows([("Positive", "remark", "Negative"), *rows])
    expected = read_pairs(PAIRS, STYLES)
    assert expected.styles == STYLES
    assert read_pairs(tmp_path / "pairs.csv", STYLES) == expected
    assert read_pairs(toy.write(tmp_path / "folder", PAIRS), STYLES) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": {"bad": PAIRS["negative"], "positive": PAIRS["positive"]}}, "In --pairs.*negative"),
        ({"pairs": PAIRS | {"positive": PAIRS["positive"][1:]}}, "In --pairs.*same number of lines"),
        ({"pairs": "nowhere.csv"}, "In --pairs.*nowhere.csv"),
        ({"pairs": PAIRS, "method": "whitening"}, "Leave out --pairs"),
    ],
)
def test_pairs_that_cannot_be_used_are_refused(options, message, tmp_path):
    with pytest.raises(retone.RetoneError, match=message):
        retone.train(toy.english(30), tmp_path / "m", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["sentiment-en", "sentiment-zh", "detox-en"])
def test_a_built_in_model_was_trained_on_the_pairs_in_the_repository(name):
    model = retone.load(name)
    pairs = read_pairs(Path(__file__).parents[1] / "pairs" / f"{name}.tsv", model.styles)
    assert len(pairs.train[model.styles[0]]) == model.config.training["pairs"]
