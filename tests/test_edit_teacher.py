"""What `edit` works out from unpaired text: which words judge, their opposites, and the words that change with them."""

import math

import pytest
import torch
import toy
from transformers import BertForMaskedLM

from retone.methods.edit import opposites
from retone.methods.edit.critic import WEAK, Critic
from retone.methods.edit.critic_training import learn_critic
from retone.methods.edit.frames import frames
from retone.methods.edit.grammar import follow_negation
from retone.methods.edit.meaning import Meaning
from retone.methods.edit.slips import slip_cost
from retone.methods.edit.usage import Usage
from retone.run import Run
from retone.text.tokens import tokenize


def no_meaning(words):
    return torch.zeros(len(words), 1)


def learn(texts):
    styles = [[tokenize(text).words for text in style] for style in texts.values()]
    usage = Usage.learn(styles, 0, math.inf)
    return usage, learn_critic(styles, usage, no_meaning)


def said(word, times=3):
    return [f"the {thing} was {word} ." for thing in toy.THINGS] * times


@pytest.fixture(scope="module")
def opposed():
    """Both styles say "greasy" equally often, but one of them always negates it."""
    texts = toy.english()
    texts["negative"] += said("greasy") + said("not good") + said("not very clean") + said("unkind")
    texts["positive"] += said("not greasy") + said("not bad") + said("never rude")
    return learn(texts)


def test_a_word_is_marked_by_its_affirmed_uses_and_turned_by_a_negation(opposed, tmp_path):
    opposed[1].save(tmp_path)
    texts = [text.split() for text in ("it is greasy .", "it is not too greasy .", "it is not too awful .")]
    for critic in (opposed[1], Critic.load(tmp_path)):
        opinion = critic.review(texts, 0, 1)
        assert opinion.strongest()[0] > 2 * WEAK > WEAK > opinion.strongest()[1:].max()
        assert opinion.vouched[0] == 0 < opinion.vouched[1:].min()


def test_a_negation_ends_with_its_sentence(opposed):
    alone, after = (opposed[1].review(texts, 0, 1) for texts in ([["greasy"]], [["it", "is", "not"], ["greasy"]]))
    assert alone.residue[-1] == after.residue[-1] > 0


def test_a_negated_insult_is_still_an_insult():
    _, critic = learn({"rude": said("crap", 9) + said("not crap"), "plain": said("fine", 9) + said("not fine")})
    assert critic.denied is None
    assert critic.review([["it", "is", "not", "crap", "."]], 0, 1).residue[0] > 0.25


def test_opposites_come_from_affixes_and_from_the_encoder(opposed, encoder, tmp_path, monkeypatch):
    usage, critic = opposed
    tokenizer = opposites.load_pretrained(BertForMaskedLM, str(encoder), "")[1]
    cold, warm = tokenizer.convert_tokens_to_ids(["cold", "warm"])
    forward = BertForMaskedLM.forward

    def knowing(model, input_ids, **inputs):
        output = forward(model, input_ids, **inputs)
        output.logits[..., warm] += torch.where((input_ids == cold).any(1), 20, -20)[:, None]
        return output

    monkeypatch.setattr(BertForMaskedLM, "forward", knowing)
    monkeypatch.setattr(opposites, "SURE", -0.5)
    found = opposites.find_opposites(usage, critic, str(encoder), "en", Run(tmp_path))
    assert found["cold"] == ["warm"] and "warm" not in found.get("dirty", ())
    assert "unkind" in found["kind"] and "kind" in found["unkind"]


def test_only_a_true_opposite_loses_no_content(opposed):
    meaning = Meaning(opposed[0], no_meaning, {"cold": ["warm"]})
    assert meaning.changed(["it", "is", "cold"], ["it", "is", "warm"]) == 0
    assert meaning.changed(["it", "is", "cold"], ["it", "is", "kind"]) > 0


@pytest.mark.parametrize(
    ("text", "first", "last", "old", "wanted"),
    [
        ("苹果太大了", 3, 4, "小", "苹果很大"),
        ("有点不掉色", 2, 5, "", "不掉色"),
        ("the view lovely .", 2, 3, "stinks", "the view is lovely ."),
        ("the talks lovely .", 2, 3, "dragged", "the talks were lovely ."),
        ("it is way too warm", 4, 5, "cold", "it is very warm"),
    ],
)
def test_the_words_around_a_swap_may_change_with_it(text, first, last, old, wanted):
    words = tokenize(text).words
    found = [words[:start] + new + words[end:] for start, end, new in frames(words, first, last, tokenize(old).words)]
    assert tokenize(wanted).words in found and words not in found


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("根本不是真的，根本没用", "根本是真的，根本没用", "是真的，根本没用"),
        ("千万不要买", "千万可以买", "可以买"),
        ("再也不来", "再也来", "再来"),
        ("屏幕有卡顿", "屏幕有不卡顿", "屏幕不卡顿"),
        ("还有好处", "还有不少好处", "还有不少好处"),
        ("鞋底断了，走了", "鞋底没断了，走了", "鞋底没断，走了"),
        ("一点都不好", "一点都不差", "一点都不差"),
    ],
)
def test_chinese_grammar_follows_a_negation(source, rewrite, expected):
    assert follow_negation(tokenize(source).words, tokenize(rewrite).words) == tokenize(expected).words


@pytest.mark.parametrize(
    ("source", "rewrite", "slip"),
    [
        ("we always had good tea", "we never had poor tea", True),
        ("he is kind and patient", "he is not kind and impatient", True),
        ("he is kind and patient", "he is rude and rude", True),
        ("he is kind and patient", "he is rude and not patient", False),
        ("it is fresh and the room is clean", "it is not fresh and the room is dirty", False),
        ("we did not have good tea", "we did not have poor tea", False),
    ],
)
def test_saying_a_word_twice_or_flipping_it_twice_is_a_slip(source, rewrite, slip):
    assert (slip_cost([source.split()], [rewrite.split()])[0] > 0) == slip
