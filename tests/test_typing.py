"""The built-in models on text as people type it: its form must not change the result."""

from functools import cache

import pytest

import retone
from retone.methods.edit.grammar.mending import drop_stray_marks
from retone.text.sentences import sentences, with_lone_words_joined
from retone.text.tokens import tokenize

load = cache(retone.load)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Bob: Fuck, the server is down.", "Bob: the server is down."),
        ("Shit! The server is down.", "The server is down."),
        ("The printer is down. Fuck!", "The printer is down."),
        ("Oh. Fucking printer is down.", "Oh. Printer is down."),
        ("WTF happened to the app?", "What happened to the app?"),
        ("Fucking C++ crashed again.", "C++ crashed again."),
        ("The f**king app crashed.", "The app crashed."),
        ("a) the damn app crashed", "a) the app crashed"),
    ],
)
def test_swearing_goes_and_leaves_no_damage(source, expected):
    assert load("detox-en").rewrite(source, to="neutral") == expected


@pytest.mark.parametrize(
    ("name", "to", "template", "part"),
    [
        ("sentiment-en", "negative", "Good afternoon, {}.", "the food was great"),
        ("sentiment-en", "negative", "{}\n\nBest regards,\nSam", "The food was great."),
        ("sentiment-en", "negative", "{}--we ordered pizza.", "The food was great"),
        ("sentiment-en", "positive", "{}, see bad_login.png", "Terrible app"),
        ("sentiment-en", "positive", "Service-{}", "terrible"),
        ("sentiment-en", "positive", "[b]{}[/b]", "The soup was cold."),
        ("sentiment-zh", "negative", "大家好，{}", "这家店很好吃"),
        ("sentiment-zh", "positive", "{}[撇嘴][泪]", "房间很脏"),
    ],
)
def test_only_the_opinion_changes(name, to, template, part):
    before, after = template.split("{}")
    result = load(name).explain(template.format(part), to=to, min_confidence=0)
    assert result.status == "rewritten" and result.text.startswith(before) and result.text.endswith(after)


@pytest.mark.parametrize(("text", "to"), [("上菜太慢，难吃，差评", "positive"), ("好吃，实惠，推荐", "negative")])
def test_spaces_between_chinese_clauses_work_as_commas(text, to):
    with_commas, with_spaces = load("sentiment-zh").rewrite([text, text.replace("，", " ")], to=to)
    assert text != with_commas == with_spaces.replace(" ", "，")


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ("bob : damn , go", "bob : , go", "bob : go"),
        ("go , idiot .", "go , .", "go ."),
        ("damn ! go", "! go", "go"),
        ("go , , damn it", "go , , it", "go , , it"),
    ],
)
def test_a_mark_that_a_deletion_strands_is_dropped(source, rewrite, expected):
    assert drop_stray_marks(source.split(), rewrite.split()) == expected.split()


def test_a_sentence_of_one_word_joins_a_neighbour():
    line = "Damn! It is down. We wait. Ugh."
    joined = with_lone_words_joined(sentences(line, tokenize(line)))
    assert [line[spans[0][0] : spans[-1][1]] for _, spans in joined] == ["Damn! It is down.", "We wait. Ugh."]
