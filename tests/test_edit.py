import math
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy
from hypothesis import given
from hypothesis import strategies as st

import retone
from retone.methods.base import Examples, Search, Sentence
from retone.methods.edit import cores
from retone.methods.edit.courses import course
from retone.methods.edit.grammar.mending import fix_articles, follow_negation, join_negations, split_negations
from retone.methods.edit.grammar.negation import negations
from retone.methods.edit.learning.imitation import favour_common_words
from retone.methods.edit.student.export import export
from retone.methods.edit.student.graphs import OnnxGraphs
from retone.methods.edit.study.critic_training import learn_critic
from retone.methods.edit.study.meaning import Meaning
from retone.methods.edit.study.sampling import favour_plain_texts
from retone.methods.edit.study.usage import Usage
from retone.methods.edit.teaching.parallel import real_pairs
from retone.text.tokens import tokenize


def test_a_negation_comes_apart_from_its_verb():
    assert split_negations(["i", "won't", "go"]) == ["i", "will", "n't", "go"]
    assert join_negations(["i", "will", "n't", "and", "am", "n't"]) == ["i", "won't", "and", "am", "not"]


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("a bad meal", "a excellent meal", "an excellent meal"),
        ("an awful meal", "an very good meal", "a very good meal"),
        ("a lying man", "a honest man", "an honest man"),
        ("an odd tool", "an useful tool", "a useful tool"),
        ("a good man", "a uninformed man", "an uninformed man"),
        ("a apple is bad", "a apple is good", "a apple is good"),
    ],
)
def test_articles_follow_the_edit(source, rewrite, expected):
    assert fix_articles(source.split(), rewrite.split()) == expected.split()


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("i did n't like it at all .", "i loved it at all .", "i loved it ."),
        ("it does not make any sense", "it definitely make any sense", "it definitely does make sense"),
        ("it would not open", "it always open", "it would always open"),
        ("not hot or fresh , tea or not", "hot or fresh , tea or not", "hot and fresh , tea or not"),
        ("she did n't greet me", "she did definitely greet me", "she definitely did greet me"),
        ("i did n't like it at all .", "i liked it and good .", "i liked it ."),
        ("do not go", "definitely go", "definitely go"),
        ("i do n't know anything", "i know not anything", "i know not anything"),
        ("do not stay here", "do definitely stay here", "definitely stay here"),
        ("bad tea or coffee", "good tea or coffee", "good tea or coffee"),
    ],
)
def test_grammar_follows_a_lost_negation(source, rewrite, expected):
    assert follow_negation(source.split(), rewrite.split()) == expected.split()


def test_the_critic_sees_half_a_flip_but_not_a_negated_word():
    texts = toy.english()
    texts["negative"] += [f"the {thing} was not good ." for thing in toy.THINGS] * 3
    styles = [[tokenize(text).words for text in style] for style in texts.values()]
    critic = learn_critic(styles, Usage.learn(styles, 0, math.inf), lambda words: torch.zeros(len(words), 1))
    outputs = ["the staff was rude and kind .", "the staff was rude and cold .", "the staff was not good ."]
    half, whole, negated = critic.review([text.split() for text in outputs], 1, 0).residue
    assert half > 0.25 > max(whole, negated)


def test_a_negation_comes_and_goes_with_the_verb_in_its_tense():
    table = negations({"not", "clean", "cleaned", "cleans", "go", "goes", "soup", "不"})
    assert ("cleaned",) in table["did", "n't", "clean"]
    assert ("does", "n't", "clean") in table["cleans",]
    assert ("did", "n't", "go") in table["went",]
    assert ("soup",) not in table
    assert ("非", "常") in table["一", "点", "都", "不"]


def test_a_swap_costs_less_content_than_dropping_or_adding_a_topic():
    styles = [[tokenize(text).words for text in style] for style in toy.english().values()]
    meaning = Meaning(
        Usage.learn(styles, 0, math.inf), lambda words: torch.tensor([[w in toy.THINGS, 1.0] for w in words]), {}
    )
    source = ["the", "soup", "was", "cold"]
    assert meaning.changed(source, source) == 0
    assert meaning.changed(source, ["the", "soup", "was", "warm"]) < meaning.changed(source, ["the", "was", "warm"])


def test_the_ear_hears_broken_grammar_and_a_clause_left_in_the_old_style(trained):
    texts = ["the soup was good .", "soup the good was .", "the soup was good . the room is very dirty !"]
    editor = trained("edit").method
    sentences = [text.split() for text in texts]
    heard, counted = editor.review(sentences, np.zeros(3, int), 1), editor.critic.review(sentences, 0, 1)
    assert heard.fit[0] > heard.fit[1] + 5
    assert heard.residue[0] == counted.residue[0] and heard.residue[2] > counted.residue[2]


def test_long_texts_are_thinned_only_when_the_corpus_can_spare_them(monkeypatch):
    examples = Examples([[["short"] * 5] * 100 + [["long"] * 5] * 100], [[*range(100), *[100] * 100]])
    assert favour_plain_texts(examples, 32).sentences == examples.sentences
    monkeypatch.setattr("retone.methods.edit.study.sampling.ENOUGH_WORDS", 400)
    (kept,) = favour_plain_texts(examples, 32).sentences
    assert 100 <= len(kept) < 110 and kept[:100] == examples.sentences[0][:100]


@pytest.mark.parametrize("turn", [["but", "noisy"], list("就是吵"), list("不过吵")])
def test_two_sided_texts_are_thinned_first(monkeypatch, turn):
    monkeypatch.setattr("retone.methods.edit.study.sampling.ENOUGH_WORDS", 400)
    plain, two_sided = ["clean"] * 20, ["clean"] * 17 + turn
    (kept,) = favour_plain_texts(Examples([[plain, two_sided] * 100], [list(range(200))]), 32).sentences
    assert kept.count(plain) == 100 and kept.count(two_sided) < 15


@given(st.lists(st.integers(1, 40), max_size=60))
def test_batches_on_several_cores_come_back_in_order(lengths):
    sentences = [Sentence(["a"] * length, at) for at, length in enumerate(lengths)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cores, "CORES", 3)
        assert cores.in_batches(lambda batch: [s.style for s in batch], sentences) == list(range(len(lengths)))


def test_long_paired_lines_are_cut_where_their_sentences_end():
    examples = Examples([], [], [["It is bad. Go away!"], ["It is not good. Please leave!"]])
    pairs = [(" ".join(pair.source), " ".join(pair.rewrite)) for pair in real_pairs(examples, 5) if pair.target == 1]
    assert pairs == [("it is bad .", "it is not good ."), ("go away !", "please leave !")]


@pytest.fixture(scope="module")
def paired(tmp_path_factory, tiny):
    """A model that has to rewrite most of each sentence, and its student in torch."""
    plain = toy.english(300)["negative"]
    ornate = ["verily , " + text.replace("the ", "yon ").replace(" was ", " doth seem most ") for text in plain]
    students = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "export", lambda student, folder: (students.append(student), export(student, folder)))
        out, settings = (tmp_path_factory.mktemp("paired") / "m", tiny["edit"] | {"epochs": 15, "targets": "ornate"})
        return retone.train({"plain": plain, "ornate": ornate}, out, paired=True, settings=settings), students[0]


def test_pairs_teach_heavy_rewrites(paired):
    model, _ = paired
    assert (
        model.rewrite("The soup was cold and Maria was rude.", to="ornate")
        == "Verily, yon soup doth seem most cold and Maria doth seem most rude."
    )
    assert not model.method.phrasebooks
    with pytest.raises(retone.RetoneError, match="not trained to write 'plain'"):
        model.rewrite("Verily.", to="plain")


def test_pairs_that_keep_their_negations_make_turning_one_costly(paired):
    editor, source = paired[0].method, ["the", "soup", "was", "not", "cold", "."]
    (taste,) = editor.tastes.values()
    assert taste.negation < -2

    def scores(taste):
        (found,) = replace(editor, tastes={1: taste}).propose([Sentence(source, 0)], 1, Search(alternatives=200))
        return {tuple(proposal.words): proposal.score for proposal in found}

    taste = replace(taste, delete=4.0)  # Bold enough to try dropping the negation.
    free, costly = scores(replace(taste, negation=0)), scores(taste)
    assert {"not" in words for words in free} == {True, False}
    assert costly == pytest.approx({words: free[words] + taste.negation * ("not" not in words) for words in free})


def test_the_exported_graphs_give_what_torch_gives(paired, tmp_path):
    model, student = paired
    editor, sentences = model.method, [tokenize(text).words for text in toy.english(40, seed=2)["negative"]]
    export(student, tmp_path, quantize=False)
    exact = OnnxGraphs(tmp_path)

    def in_torch(name, *inputs):
        return student.run(name, *inputs, exact=True)

    inputs = (*editor.pieces.encode(sentences), np.ones(len(sentences), np.int64))
    assert np.allclose(exact("read", *inputs)[0], in_torch("read", *inputs)[0], atol=1e-3)

    def rewrites(graphs):
        variant = type(editor)(**vars(editor) | {"graphs": graphs})
        return [found[0].words for found in variant.propose([Sentence(s, 0) for s in sentences], 1, Search())]

    assert rewrites(in_torch) == rewrites(exact) == rewrites(editor.graphs)


def test_a_rare_word_is_made_less_likely_and_common_ones_stay_level(paired):
    before = paired[1].walker.word_bias.detach()
    student, rates = deepcopy(paired[1]), np.linspace(0.01, 0.1, len(before) - 1)
    rates[:2] = 1e-5, 1e-3
    favour_common_words(student, rates, 0.6)
    rarest, rare, *common, unknown = (student.walker.word_bias - before).tolist()
    assert unknown == pytest.approx(rarest) and rarest < rare < 0 and not any(common)


def test_a_higher_confidence_floor_only_takes_rewrites_away(trained):
    model, texts = trained("edit"), toy.english(50, seed=6)["negative"]
    everything = model.explain(texts, to="positive", min_confidence=0)
    floor = float(np.median([result.confidence for result in everything])) + 5e-5
    for before, after in zip(everything, model.explain(texts, to="positive", min_confidence=floor), strict=True):
        expected = (before.text, before.status) if before.confidence >= floor else (before.source, "failed")
        assert (after.text, after.status) == expected or abs(before.confidence - floor) < 1e-4


def test_styles_that_do_not_differ_are_refused(tiny, tmp_path):
    texts = toy.english(100)["negative"]
    with pytest.raises(retone.RetoneError, match="too few phrases that tell the styles apart"):
        retone.train({"a": texts, "b": texts}, tmp_path / "m", settings=tiny["edit"])
