"""What lets a few hundred pairs carry over to new text."""

import numpy as np
import pytest
import toy

import retone
from retone.methods.edit.learning.blur import Blur
from retone.methods.edit.learning.examples import Example
from retone.methods.edit.student.endings import Endings
from retone.methods.edit.student.script import DELETE, KEEP, WRITE


@pytest.fixture(scope="module")
def narrator(tmp_path_factory, tiny):
    settings = tiny["edit"] | {"epochs": 15, "targets": "prose"}
    return retone.train(toy.tenses(), tmp_path_factory.mktemp("tenses") / "m", paired=True, settings=settings)


def test_a_verb_that_no_pair_has_gets_its_ending_and_the_sentence_is_tidied(narrator):
    assert narrator.rewrite("we kick the soup", to="prose") == "We kicked the soup."


def test_an_irregular_verb_is_not_made_regular(narrator):
    assert "selled" not in narrator.rewrite("we sell the soup", to="prose", min_confidence=0)


def test_only_untidy_text_in_the_target_style_is_rewritten(narrator):
    untidy, tidy = narrator.explain(["i cooked the pasta.", "I cooked the pasta."], to="prose", min_confidence=0)
    assert (untidy.status, untidy.text) == ("rewritten", "I cooked the pasta.")
    assert tidy.status == "already"


def test_an_ending_follows_the_letters_before_it():
    olds, news = "walks cleans fills hopes likes saves", "walked cleaned filled hoped liked saved"
    endings = Endings.learn(([old], [new]) for old, new in zip(olds.split(), news.split(), strict=True))
    assert list(map(endings, ["jumps", "bakes", "zorbs"])) == ["jumped", "baked", "zorbed"]
    assert list(map(endings, ["bans", "sells", "to"])) == [None] * 3


def test_pairs_that_swap_whole_words_have_no_endings():
    styles = toy.english(parallel=True).values()
    assert Endings.learn((old.split(), new.split()) for old, new in zip(*styles, strict=True)) is None


def test_blur_varies_kept_words_and_rare_writes_but_not_the_edit():
    rare = Example(["so", "bad", "."], [KEEP, DELETE, WRITE, KEEP, KEEP], 1)
    blur, rng = Blur([rare], ["good"], ["stranger"]), np.random.default_rng(0)
    sources, scripts, _ = zip(*(blur(rare, rng) for _ in range(200)), strict=True)
    assert list(map(set, zip(*sources, strict=True))) == [{"so", "", "stranger"}, {"bad", ""}, {".", ""}]
    assert list(map(set, zip(*scripts, strict=True))) == [{KEEP}, {DELETE}, {WRITE, WRITE + 1}, {KEEP}, {KEEP}]
