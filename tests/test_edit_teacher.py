"""What `edit` works out from unpaired text: which words judge, their opposites, and the words that change with them."""

import math
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import toy
from transformers import BertForMaskedLM

from retone.methods.edit.grammar.frames import frames
from retone.methods.edit.grammar.mending import follow_negation
from retone.methods.edit.grammar.slips import slip_cost
from retone.methods.edit.judging.critic import WEAK, Critic
from retone.methods.edit.study import opposites
from retone.methods.edit.study.critic_training import learn_critic
from retone.methods.edit.study.facts import find_facts
from retone.methods.edit.study.gaps import Gaps
from retone.methods.edit.study.meaning import Meaning
from retone.methods.edit.study.usage import Usage
from retone.methods.edit.teaching.additions import additions
from retone.methods.edit.teaching.lessons import Pair, _on_a_curve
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


def test_a_strong_marker_is_turned_by_a_negation_whatever_the_counts_say():
    texts = toy.english()
    texts["negative"] += said("not good") + said("not clean") + said("rude", 12) + said("not rude")
    texts["positive"] += said("not bad") + said("not awful")
    assert learn(texts)[1].review([["it", "was", "not", "rude", "."]], 1, 0).strongest()[0] > WEAK


def test_a_marker_counts_for_more_in_a_list_with_its_opposite(opposed):
    texts = ["it is clean and very awful", "it is awful and clean", "it is clean and the soup is awful"]
    first, last, apart = opposed[1].review([text.split() for text in texts], 1, 0).strongest()
    assert min(first, last) > 1.5 * apart > 0


def test_a_chinese_noun_that_is_never_graded_is_a_topic():
    texts = toy.chinese()
    texts["negative"] += ["这个火龙果，", "很垃圾，", "这个垃圾，", "这个火龙果，"] * 40
    for style, other in permutations(texts):
        texts[style] += [f"{thing}不{word}。" for thing in toy.ZH_THINGS for word in toy.ZH_WORDS[other]] * 2
    _, critic = learn(texts)
    topic, insult = critic.review([list("火龙果"), list("垃圾")], 0, 1).strongest()
    assert insult > 2 * topic


def test_only_common_words_that_never_meet_make_a_gap():
    corpus = [text.split() for text in ["we highly recommend it", "we will avoid it", "we will recommend it"] * 300]
    gaps = Gaps.learn([*corpus, ["we", "shun", "it"]])
    usual, rare, unheard = gaps.cost(
        [f"we {verb} it".split() for verb in ("will avoid", "highly shun", "highly avoid")]
    )
    assert unheard > 3 and unheard > 3 * max(usual, rare)


def test_a_style_is_added_only_where_the_sentence_is_sound_without_it():
    texts = toy.english()
    for style in texts.values():
        style += [f"we all had a {thing} there today ." for thing in toy.THINGS] * 9
    texts["positive"] += [f"we all had a good {thing} there today ." for thing in toy.THINGS] * 3
    styles, critic = [[text.split() for text in style] for style in texts.values()], learn(texts)[1]
    jury = SimpleNamespace(critic=critic, review=critic.review, gaps=Gaps.learn([*styles[0], *styles[1]]))
    found = {(" ".join(old), " ".join(new), *way) for old, new, *way in additions(styles, jury)}
    assert ("we all had a soup there today .", "we all had a good soup there today .", 0, 1) in found
    assert not any(old.endswith(("was .", "was today .")) for old, *_ in found)


def test_a_hard_marker_has_its_best_lesson_ranked_above_the_poorest_of_an_easy_one(opposed):
    pairs = [Pair(["it", "is", word], ["it", "is", "good"], 0, 1) for word in ("awful", "rude") for _ in range(30)]
    qualities = np.append(np.linspace(0, 1, 30), np.linspace(-2, -1, 30))
    easy, hard = _on_a_curve(qualities, pairs, opposed[1]).reshape(2, 30)
    assert easy[-1] > hard[-1] > easy[0] > hard[0]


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
    found = opposites.find_opposites(usage, critic, [], str(encoder), "en", Run(tmp_path))
    assert found["cold"] == ["warm"] and "warm" not in found.get("dirty", ())
    assert "unkind" in found["kind"] and "kind" in found["unkind"]


def test_only_a_true_opposite_loses_no_content(opposed):
    meaning = Meaning(opposed[0], no_meaning, {"cold": ["warm"]})
    opposite, other, misplaced = (meaning.changed(["is", "cold"], ["is", word]) for word in ("warm", "kind", "the"))
    assert opposite < 0.5 < min(other, misplaced)


def test_a_chinese_word_that_only_reports_is_not_traded_or_denied():
    texts = toy.chinese()
    for style in texts.values():
        style += ["收到苹果，", "退回香蕉，"] * 20
    usage, critic = learn(texts)
    facts = find_facts(usage, critic)
    assert {"收到", "苹果", "香蕉"} <= facts and facts.isdisjoint(["糟糕", "漂亮"])
    wary, careless = Meaning(usage, no_meaning, {}, facts), Meaning(usage, no_meaning, {})
    rewrites = ["收到香蕉很糟糕", "没有收到苹果很糟糕", "收到苹果很漂亮"]
    costs = [[m.changed(list("收到苹果很糟糕"), list(text)) for text in rewrites] for m in (wary, careless)]
    assert np.greater(*costs).tolist() == [True, True, False]


def test_a_negation_loses_less_content_than_a_new_word(opposed):
    meaning = Meaning(opposed[0], no_meaning, {})
    assert meaning.changed(list("挺好用"), list("不好用")) == meaning.changed(["no", "soup"], ["some", "soup"])
    assert meaning.changed(["no", "soup"], ["some", "soup"]) < meaning.changed(["no", "soup"], ["good", "soup"])


@pytest.mark.parametrize(
    ("text", "first", "last", "old", "wanted"),
    [
        ("苹果太大了", 3, 4, "小", "苹果很大"),
        ("味道还不好", 4, 5, "错", "味道不好"),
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
        ("苹果烂了好几个", "苹果没有烂了好几个", "苹果没有烂"),
        ("还有好处", "还有不少好处", "还有不少好处"),
        ("鞋底断了，走了", "鞋底没断了，走了", "鞋底没断，走了"),
        ("一点都不好", "一点都不差", "一点都不差"),
        ("大小刚好合适", "大小刚好不合适", "大小不合适"),
        ("味道还不错，还可以", "味道还不好，还差", "味道不好，差"),
        ("还好用，还快", "还难用，还慢", "还难用，还慢"),
        ("再也不会来了，走了", "还会来了，走了", "还会来，走了"),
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
        ("he is a chump that never pays", "he is a that never pays", True),
        ("he is a smug chump who never pays", "he is smug who never pays", True),
        ("he is a smug chump who never pays", "he is someone who never pays", False),
        ("he is a smug chump who never pays", "he is an unkind man who never pays", False),
        ("the awful printer in the hall", "the printer in the hall", False),
        ("plan a is awful", "plan a is fine", False),
        ("比 它 好 用", "比 它 不 好 用", True),
        ("比 它 好 用 😀", "比 它 不 好 用 😀", True),
        ("性 价 比 很 高", "性 价 比 很 不 高", False),
        ("昨 天 就 坏 了", "昨 天 就 没 坏", True),
        ("昨 天 坏 了", "昨 天 没 坏", False),
    ],
)
def test_an_echo_a_double_flip_or_a_lost_noun_is_a_slip(source, rewrite, slip):
    assert (slip_cost([source.split()], [rewrite.split()])[0] > 0) == slip
