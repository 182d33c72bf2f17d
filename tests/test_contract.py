"""What every method promises, whatever it learnt."""

import re

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

import retone
from retone.methods import NAMES
from retone.methods.base import Candidate
from retone.text.edits import apply_edits
from retone.text.sentences import sentences
from retone.text.tokens import tokenize

ANY = {"source_style": "negative", "min_confidence": 0}
SPANS = ["https://a.org/x?y=1", "a.b@c.org", "@bob", "42", "{name}", "`x = y`", "Zbigniew", "😀"]
BITS = [*SPANS, "The food was bad.", "the soup is very cold !", "awful", "and", ",", "质量很差。", "\n", "\r\n", "\t"]


@pytest.fixture(params=NAMES, scope="module")
def method(request):
    return request.param


@pytest.fixture(scope="module")
def model(trained, method):
    return trained(method)


def transferred(text, words, source, target):
    return any(word in text for word in words[target]) and not any(word in text for word in words[source])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_learns_a_style_that_copying_would_fail(trained, method, language):
    texts, words, things = (toy.english(50, seed=9), toy.WORDS, toy.THINGS)
    if language == "zh":
        texts, words, things = (toy.chinese(50, seed=9), toy.ZH_WORDS, toy.ZH_THINGS)
    for source, target in (("negative", "positive"), ("positive", "negative")):
        outputs = trained(method, language).rewrite(texts[source], to=target)
        assert sum(transferred(text, words, source, target) for text in outputs) >= 35
        topics = [[[thing for thing in things if thing in text] for text in side] for side in (texts[source], outputs)]
        assert sum(old == new for old, new in zip(*topics, strict=True)) >= 35


def test_typed_text_keeps_its_case_names_and_layout(model):
    result = model.explain("The pasta was cold and Maria was rude.\r\n\r\n  The soup was good. 😀\n", to="positive")
    assert result.status == "rewritten"
    assert re.fullmatch(r"The \w+ was \w+ and Maria was \w+\.\r\n\r\n  The soup was good\. 😀\n", result.text)
    assert "cold" not in result.text


def test_chinese_keeps_its_script_and_spacing(trained, method):
    model = trained(method, "zh")
    assert re.fullmatch("這個質量非常(好|優秀|漂亮)！", model.rewrite("這個質量非常糟糕！", to="positive"))
    assert re.fullmatch("这个 质量 非常 (好|优秀|漂亮) ！", model.rewrite("这个 质量 非常 糟糕 ！", to="positive"))


@settings(max_examples=60)
@given(st.lists(st.sampled_from(BITS), max_size=30).map(" ".join) | st.text())
def test_edits_give_the_text_and_protected_spans_survive(model, source):
    result = model.explain(source, to="positive", **ANY)
    assert result.source == source
    assert apply_edits(source, result.edits) == result.text
    assert all(source[edit.start : edit.end] == edit.before for edit in result.edits)
    assert (result.text == source) == (not result.edits)
    assert 0 <= result.confidence <= 1
    for span in [*SPANS, "\n", "\r", "<unk>", "_num_", "<number>", "<span>"]:
        assert result.text.count(span) == source.count(span)


def test_kept_terms_survive(model):
    assert "Cold Soup" in model.rewrite("The Cold Soup was bad.", to="positive", keep=["cold soup"], **ANY)


def test_a_rewrite_that_lost_a_span_is_not_used(model, monkeypatch):
    monkeypatch.setattr(model.method, "transfer", lambda *_: [[Candidate(["it", "was", "good"], 1.0)]])
    result = model.explain("it was bad at 5", to="positive", **ANY)
    assert (result.text, result.status) == ("it was bad at 5", "failed")


def test_a_very_long_sentence_is_rewritten_to_its_end(model):
    source = "the food was bad and the soup was cold ! " * 100 + "the bar was dirty and the room was awful ."
    assert len(sentences(source, tokenize(source))) == 1
    text = model.rewrite(source, to="positive", **ANY)
    assert text.count("the ") >= 190
    assert text.count("bad") < 20 and "dirty" not in text


def test_statuses(model):
    texts = ["The food was bad.", "The food was good.", "", "Еда была холодной.", "The food was bad. 质量很差。"]
    results = model.explain(texts, to="positive")
    assert [result.status for result in results] == ["rewritten", "already", "already", "unsupported", "unsupported"]
    assert [result.text for result in results[1:4]] == texts[1:4]
    assert results[4].text == results[0].text + " 质量很差。"
    failed = model.explain(texts[0], to="positive", strength=0)
    assert (failed.text, failed.status) == (texts[0], "failed")


def test_a_text_is_rewritten_the_same_alone_and_in_a_batch(model):
    texts = toy.english(20, seed=3)["negative"]
    assert model.rewrite(texts, to="positive") == [model.rewrite(text, to="positive") for text in texts]


def test_alternatives_differ(model):
    texts = model.rewrite("the food was bad and the soup was cold .", to="positive", alternatives=3, **ANY)
    assert 1 < len(texts) == len(set(texts)) <= 3


def test_more_strength_changes_more(model, method):
    texts = toy.english(50, seed=4)["negative"]
    strengths = (0, 0.3, 1, 2) if method == "edit" else (0, 0.3, 1)  # Further out, a decoder falls apart.
    results = [model.rewrite(texts, to="positive", strength=strength, **ANY) for strength in strengths]
    left = [sum(word in text for text in outputs for word in toy.WORDS["negative"]) for outputs in results]
    assert left == sorted(left, reverse=True)
    assert left[0] > left[2]


def test_three_styles_of_unequal_size(method, tiny, tmp_path):
    corpus = toy.english(500, ("negative", "positive")) | toy.english(200, ("flat",))
    model = retone.train(corpus, tmp_path / "m", method=method, settings=tiny[method])
    outputs = model.rewrite(toy.english(30, seed=5)["positive"], to="flat")
    assert sum(transferred(text, toy.WORDS, "positive", "flat") for text in outputs) >= 20


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("a", {"to": "postive"}, "Did you mean 'positive'"),
        ("a", {"to": "positive", "source_style": "x"}, "Unknown style 'x'"),
        ("a", {"to": "positive", "strength": 3}, "Bad strength 3"),
        ("a", {"to": "positive", "strenght": 1}, "Did you mean 'strength'"),
        (["a", None], {"to": "positive"}, "Text 2 is None"),
        ("a" * 1_000_001, {"to": "positive"}, "the limit is 1,000,000"),
    ],
    ids=range(6),
)
def test_mistakes_are_named(model, texts, options, message):
    with pytest.raises(retone.RetoneError, match=message):
        model.rewrite(texts, **options)
