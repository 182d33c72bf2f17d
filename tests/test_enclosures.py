"""Brackets, quotation marks, stars and bullets around the words that change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import retone
from retone.text.enclosures import with_enclosures, without_enclosures
from retone.text.tokens import tokenize


def restored(source, rewrite, droppable=False):
    return with_enclosures(source, tokenize(source), tokenize(rewrite).words, droppable)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('- It was (very) "cold" and **wet**.', "It was very cold and wet."),
        ("It was 'cold', _really_.", "It was cold, really."),
        ('so it ended."', "so it ended."),
        ("很「差」（真的）", "很差真的"),
        ("The kids' show was nothin' much :( sorry ;)", None),
        ("f * * k this sh** and f*** that", None),
        ("-5 degrees - too cold", None),
    ],
)
def test_only_marks_that_set_text_off_are_hidden(text, shown):
    assert without_enclosures(text, tokenize(text)) == tokenize(shown or text).words


@pytest.mark.parametrize(
    ("source", "rewrite", "expected"),
    [
        ('it was "cold" today', "it was very hot today", 'it was "very hot" today'),
        ("it was (kind)", "it was not kind", "it was not (kind)"),
        ("we (all of us) like it", "we all of us don't like it", "we (all of us) don't like it"),
        ('"good soup"', "not good soup today", '"not good soup today"'),
        ("it was cold (really)", "it was hot really", "it was hot (really)"),
        ("(really) cold soup", "really hot soup", "(really) hot soup"),
        ("it is **damn** slow (damn)", "it is slow", "it is slow"),
        ('他说"不"好', "他说好", "他说好"),
        ("> - damn thing broke", "it broke", "> - it broke"),
        ('and he left, idiot."', "and he left.", 'and he left."'),
        ("it broke (?)", "it works ?", "it works (?)"),
    ],
)
def test_marks_return_around_what_took_their_words_place(source, rewrite, expected):
    assert restored(source, rewrite) == tokenize(expected).words


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        ("he said that he was tired", None),
        ('he said "i am weary', 'he said "i am weary"'),
        ('"i am tired" he said', None),
    ],
)
def test_a_method_that_edits_marks_may_drop_or_move_both_but_not_drop_one(rewrite, expected):
    assert restored('- he said "i am tired"', rewrite, droppable=True) == tokenize(expected or rewrite).words


WORDS = st.lists(st.sampled_from(["a", "b", "c", ","]), min_size=1, max_size=4).map(" ".join)
MARKS = st.sampled_from(["({})", "[{}]", "“{}”", "【{}】"])
TEXTS = st.recursive(WORDS, lambda inner: st.builds(str.format, MARKS, inner) | st.builds("{} {}".format, inner, inner))


@given(TEXTS, WORDS)
def test_any_rewrite_keeps_its_words_and_gets_balanced_marks(source, rewrite):
    words = restored(source, rewrite)
    assert list(filter(str.isalpha, words)) == list(filter(str.isalpha, rewrite.split()))
    marks = "".join(word for word in words if word != "," and not word.isalpha())
    for pair in ("()", "[]", '""', "【】") * len(marks):
        marks = marks.replace(pair, "")
    assert not marks


@given(TEXTS)
def test_hiding_the_marks_and_putting_them_back_changes_nothing(source):
    tokens = tokenize(source)
    assert with_enclosures(source, tokens, without_enclosures(source, tokens), droppable=False) == tokens.words


@pytest.mark.parametrize(
    ("name", "to", "template", "part"),
    [
        ("detox-en", "neutral", '"Fix the build. {}." That is what she wrote.', "You are a fucking idiot"),
        ("sentiment-en", "positive", "- **{}** (we ate there).", "Terrible service"),
        ("sentiment-zh", "positive", "【{}】。", "质量很差"),
    ],
)
def test_a_built_in_model_rewrites_inside_the_marks(name, to, template, part):
    before, after = template.split("{}")
    result = retone.load(name).explain(template.format(part), to=to, min_confidence=0)
    assert result.status == "rewritten" and result.text.startswith(before) and result.text.endswith(after)
