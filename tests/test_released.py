"""The models that users already have: the built-in ones, and those saved by earlier releases."""

import json
import re
from pathlib import Path

import pytest

import retone
from retone import builtin

ROOT = Path(__file__).parents[1]
SAVED = ROOT / "tests" / "models"


@pytest.mark.parametrize(
    "case", json.loads((SAVED / "expected.json").read_text("utf-8")), ids=lambda case: case["model"]
)
def test_a_model_of_each_released_format_still_rewrites(case):
    found = retone.load(SAVED / case["model"]).rewrite(case["sources"], to=case["to"], alternatives=3)
    # Near ties may fall either way on another CPU.
    assert all(rewrite in texts for rewrite, texts in zip(case["rewrites"], found, strict=True))


@pytest.mark.parametrize("name", ["sentiment-en", "sentiment-zh", "detox-en"])
def test_a_built_in_model_is_small_and_states_its_terms(name):
    folder = builtin.folders()[name]
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 30_000_000
    assert re.search("Stated terms|states no terms", (folder / "README.md").read_text("utf-8"))


def test_each_sentence_goes_to_the_built_in_model_of_its_language(cli):
    out, _ = cli("rewrite", "The food was terrible. 质量很差。", "--to", "positive", "--json")
    result = json.loads(out)
    assert result["status"] == "rewritten"
    assert re.fullmatch(r"The food was (?!terrible)[a-z ]+\. 质量[^差]+。", result["text"])


def test_a_sentence_is_flipped_whole_and_its_article_follows():
    model = retone.load("sentiment-en")
    assert not re.search(
        "(?<!not )(friendly|helpful)\\b",
        model.rewrite("The staff was friendly and helpful.", to="negative")
        .replace("unhelpful", "")
        .replace("unfriendly", ""),
    )
    assert re.fullmatch(
        r"It was (an [aeiou]|a [^aeiou])[a-z ]+ meal\.", model.rewrite("It was an awful meal.", to="positive")
    )


def test_a_list_is_not_left_half_in_the_old_style():
    texts = ["the staff is friendly and kind", "The food is delicious and plentiful."]
    for text in retone.load("sentiment-en").rewrite(texts, to="negative", min_confidence=0):
        assert not re.search("and (kind|plentiful)", text)


def test_a_name_made_of_markers_stays():
    model = retone.load("sentiment-en")
    text = model.rewrite("The noodles at Happy Panda are delicious.", to="negative")
    assert "at Happy Panda are" in text and "delicious" not in text
    assert model.explain("I went to Bad Daddy's and the service was great.", to="positive").status == "already"


def test_an_insult_in_capitals_is_no_name():
    assert retone.load("detox-en").explain("Go away, you Fucking Idiot.", to="neutral").status != "already"


def test_words_that_the_corpus_lacks_do_not_pass_as_already_in_style():
    texts = ["The printer is unreliable.", "Both chargers were defective.", "I really dislike the new design."]
    assert "already" not in [result.status for result in retone.load("sentiment-en").explain(texts, to="positive")]


def test_an_opinion_with_no_marker_is_rewritten_and_a_plain_fact_is_not():
    texts = ["The latest update made everything noticeably faster.", "We arrived at noon."]
    for options in ({}, {"source_style": "positive"}):
        opinion, fact = retone.load("sentiment-en").rewrite(texts, to="negative", **options)
        assert "faster" not in opinion and fact == texts[1]


def test_a_long_sentence_is_rewritten_with_default_options():
    text = retone.load("sentiment-en").rewrite("The food was awful and the staff was rude, " * 20, to="positive")
    assert "awful" not in text and "rude" not in text


def test_a_clear_marker_outweighs_a_topic_that_leans_the_other_way():
    results = retone.load("sentiment-zh").explain(
        ["耳机音质不好，戴着不舒服。", "位置太偏僻，出行很不方便。"], to="positive"
    )
    assert "already" not in [result.status for result in results]


def test_a_negation_goes_with_the_words_that_leant_on_it():
    texts = ["I didn't like the soup at all.", "I would never recommend this place."]
    for text in retone.load("sentiment-en").rewrite(texts, to="positive"):
        assert re.fullmatch(r"I (?!.*(n't|never))[a-z ]+ (the soup|this place)\.", text)


def test_plain_facts_are_not_bent_into_a_style():
    texts = ["I called my sister.", "We left at six.", "We paid $12.50.", "We went there on Tuesday."]
    assert retone.load("sentiment-en").rewrite(texts, to="positive") == texts


def test_harmless_text_is_left_alone_by_the_detoxifier():
    texts = ["Hello, please pass the butter.", "Thanks for the update, see you on Monday.", "OK"]
    assert [result.status for result in retone.load("detox-en").explain(texts, to="neutral")] == ["already"] * 3


def test_an_insult_that_the_grammar_needs_is_replaced_and_not_deleted():
    model = retone.load("detox-en")
    assert re.fullmatch(
        r"Only a \w+ person would ship that on Friday\.",
        model.rewrite("Only a moron would ship that on Friday.", to="neutral"),
    )
    assert model.rewrite("The patch fucked my entire build.", to="neutral") == "The patch ruined my entire build."


def test_praise_in_negative_words_does_not_pass_as_already_negative():
    assert retone.load("sentiment-en").explain("No complaints at all.", to="negative").status != "already"


def test_text_that_is_still_toxic_never_passes_as_cleaned():
    model = retone.load("detox-en")
    assert model.rewrite("Call Maria about this fucking report.", to="neutral") == "Call Maria about this report."
    for text in [
        "fuck",
        "fuck you, you fucking piece of shit",
        "This is SHIT.",
        "what the fuck is this shit, asshole",
        "Shut up, Motherfucker.",
        "What a f**king mess",
        "why didn't you like my new pic bitch? i'm done with you!",
    ]:
        for options in ({}, {"strength": 0.2}, {"beam": 1}):
            result = model.explain(text, to="neutral", **options)
            assert result.status == "failed" or not re.search(r"fuck|shit|asshole|bitch|f\*", result.text.lower())


def test_profanity_that_no_rewrite_can_reach_fails():
    hidden = ['{"msg": "fuck you"}', "I waited 3fucking hours.", "Run `echo shit` first."]
    results = retone.load("detox-en").explain([*hidden, "See https://x.com/garbage and {name} at 5pm."], to="neutral")
    assert [result.status for result in results] == ["failed"] * 3 + ["already"]
