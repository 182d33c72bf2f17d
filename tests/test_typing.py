"""The built-in models on text as people type it: its form must not change the result."""

from functools import cache

import pytest

import retone
from retone.text.names import protect_greeting
from retone.text.punctuation import dashes_as_commas, drop_stray_marks
from retone.text.tokens import tokenize

load = cache(retone.load)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Bob: Fuck, the server is down.", "Bob: the server is down."),
        ("Shit! The server is down.", "The server is down."),
        ('"It is late. Fucking printer is down."', '"It is late. Printer is down."'),
        ("Acme Corp. fucking lied to us.", "Acme Corp. lied to us."),
        ("It broke (damn, that hurt) yesterday.", "It broke (that hurt) yesterday."),
        ("The update — damn it — broke my phone.", "The update broke my phone."),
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
        ("sentiment-en", "positive", "A {}-written book.", "poorly"),
        ("sentiment-en", "positive", "The slow-motion video is {}.", "terrible"),
        ("sentiment-zh", "negative", "你好 {}", "东西很好"),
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
        ("( go , idiot )", "( go , )", "( go )"),
        ("damn ! go", "! go", "go"),
        ("go , , damn it", "go , , it", "go , , it"),
    ],
)
def test_a_mark_that_a_deletion_strands_is_dropped(source, rewrite, expected):
    assert drop_stray_marks(source.split(), rewrite.split()) == expected.split()


@pytest.mark.parametrize(("markers", "expected"), [("", "a , b , c , d - - e"), ("—", "a — b , c , d - - e")])
def test_a_dash_is_shown_as_a_comma_unless_it_marks_a_style(markers, expected):
    line = "a—b--c - d- -e"
    assert dashes_as_commas(line, tokenize(line), set(markers).__contains__).words == expected.split()


def test_a_kept_term_that_opens_with_a_greeting_stays_whole():
    line = "Good Morning America is great."
    tokens = tokenize(line, ["Good Morning America"])
    assert protect_greeting(line, tokens) == tokens


def test_a_verdict_of_one_word_is_rewritten_apart():
    assert "Dirty" not in load("sentiment-en").rewrite("Dirty! Nice staff and a great location.", to="positive")


@pytest.mark.parametrize("text", ["不 推荐", "质量 不是 很好", "服务 不太 热情", "质量 很 差"])
def test_short_chinese_that_is_cut_into_words_gets_no_commas(text):
    assert tokenize(text).words == list(text.replace(" ", ""))
