"""What `edit` makes of words that its corpus lacks."""

import math

import numpy as np
import pytest
import torch
import toy

from retone.methods.base import Sentence
from retone.methods.edit.judging import leftovers
from retone.methods.edit.judging.critic import WEAK, Critic
from retone.methods.edit.study.critic_training import learn_critic
from retone.methods.edit.study.kin import Kin, with_rare_markers
from retone.methods.edit.study.mirror import Reflection, reflect
from retone.methods.edit.study.usage import Usage
from retone.methods.edit.teaching.transplants import transplants
from retone.text.tokens import tokenize

UNSEEN = {"grimy": "dirty", "chilly": "cold", "cordial": "kind", "sofa": "room"}


def meanings(words):
    """An encoder to which opposites differ in one direction alone, and each unseen word is like a seen one."""
    senses = dict(zip(toy.WORDS["negative"], toy.WORDS["positive"], strict=True))
    vectors = []
    for word in (UNSEEN.get(word, word) for word in words):
        sense = np.random.default_rng(list(senses.get(word, word).encode())).normal(size=200) / 200**0.5
        vectors.append([*sense, 0.6 * ((word in senses) - (word in senses.values()))])
    return torch.tensor(vectors).float()


def sentences(texts):
    return [[tokenize(text).words for text in style] for style in texts.values()]


def learn(texts):
    usage = Usage.learn(styles := sentences(texts), 0, math.inf)
    critic = learn_critic(styles, usage, meanings)
    return critic, Kin.learn(usage, critic, UNSEEN, meanings)


@pytest.fixture(scope="module")
def opposed():
    texts = toy.english()
    for style, other in ("negative", "positive"), ("positive", "negative"):
        texts[style] += [f"the {thing} was not {word} ." for thing in toy.THINGS for word in toy.WORDS[other]]
    return learn(texts)


def test_an_unseen_word_marks_the_style_of_the_words_that_it_is_like(opposed, tmp_path):
    before, kin = opposed
    with_rare_markers(before, kin).save(tmp_path)
    texts = [text.split() for text in ("it was grimy", "it was cordial", "it was sofa", "it was not grimy")]
    assert before.review(texts, 0, 1).strongest().max() < WEAK
    as_negative, as_positive = (Critic.load(tmp_path).review(texts, style, 1 - style) for style in (0, 1))
    assert (as_negative.strongest() > WEAK).tolist() == [True, False, False, False]
    assert (as_positive.strongest() > WEAK).tolist() == [False, True, False, True]
    assert as_negative.margin[0] < as_negative.margin[2] < as_negative.margin[1]


def test_guesses_leave_the_opinion_of_familiar_text_as_it_was(opposed):
    texts = sentences(toy.english(40, seed=1))[0]
    before, after = (critic.review(texts, 0, 1) for critic in (opposed[0], with_rare_markers(*opposed)))
    for name in ("margin", "evidence", "fit"):
        assert getattr(after, name) == pytest.approx(getattr(before, name))


def test_an_opposite_is_the_nearest_word_of_the_other_style(opposed):
    found = reflect(opposed[1], opposed[0])
    assert [item for item in found if item.word in UNSEEN] == [
        ("grimy", "clean", 0, 1),
        ("chilly", "warm", 0, 1),
        ("cordial", "rude", 1, 0),
    ]
    assert ("warm", "cold", 1, 0) in found


def test_styles_that_no_negation_turns_have_no_opposites():
    critic, kin = learn(toy.english())
    assert reflect(kin, critic) == []


def test_a_transplant_turns_every_marker_of_a_real_sentence(opposed):
    real = ["the bar was clean and warm .", "it is a clean room .", "it is clean and kind .", "it is not clean ."]
    styles = [[], [text.split() for text in real]]
    reflections = [Reflection("unwashed", "clean", 0, 1), Reflection("chilly", "warm", 0, 1)]
    pairs = transplants(styles, reflections, opposed[0], np.random.default_rng(0))
    assert {(" ".join(pair.source), " ".join(pair.rewrite), *pair[2:]) for pair in pairs} == {
        ("the bar was unwashed and chilly .", real[0], 0, 1),
        ("it is an unwashed room .", real[1], 0, 1),
    }


@pytest.mark.parametrize(
    ("source", "rewrite", "kept"),
    [
        ("the room was snug and clean .", "the room was snug and dirty .", True),
        ("the room was clean , warm and very snug", "the room was dirty , cold and very snug", True),
        ("the bar is kind and the room is clean .", "the bar is kind and the room is dirty .", True),
        ("the room was snug and clean .", "the room was grimy and dirty .", False),
        ("the room was clean and snuggery was kind .", "the room was dirty and snuggery was rude .", False),
        ("the waiter is ann and he is kind .", "the waiter is ann and he is rude .", False),
    ],
)
def test_a_verdict_that_is_unfamiliar_or_in_the_old_style_must_not_stay(opposed, monkeypatch, source, rewrite, kept):
    monkeypatch.setattr(leftovers, "UNFAMILIAR", 1e-3)
    critic, sources, rewrites = opposed[0], [Sentence(source.split(), 1, frozenset({"ann"}))], [rewrite.split()]
    assert leftovers.keeps_a_verdict(critic, sources, rewrites, critic.review(rewrites, 1, 0)).tolist() == [kept]
