"""What the confidence knows: of content that is dropped or made up, and of sentences with no marker."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retone
from retone.methods.base import Search, Sentence
from retone.methods.edit.judging.critic import Opinion
from retone.methods.edit.rewriting.appraisal import Appraiser, Proposal
from retone.methods.edit.rewriting.confidence import UNWARRANTED
from retone.methods.edit.rewriting.drift import drift
from retone.methods.edit.rewriting.editor import CLEARLY_CLEAN
from retone.methods.edit.rewriting.need import is_needed, trusted_warrant
from retone.methods.edit.student.script import DELETE, KEEP
from retone.methods.edit.student.search import Found, Tally

SOURCE = "the shitty printer in the library jams every morning ."


@pytest.fixture(scope="module")
def detox():
    return retone.load("detox-en")


def drifted(detox, source, rewrite):
    return drift(detox.method.critic, [source.split()], [rewrite.split()], detox.style_index("neutral"))[:, 0].tolist()


@pytest.mark.parametrize(
    ("rewrite", "dropped", "made_up"),
    [
        ("the printer in the library jams every morning .", 0, 0),
        ("shitty printer in library jams every morning", 0, 0),
        ("the shitty scanner in the library jams every morning .", 0, 0),
        ("the printer jams every morning .", 1, 0),
        ("the printer in the library jams every monday morning .", 0, 1),
    ],
)
def test_neither_style_nor_grammar_nor_a_swap_counts_as_drift(detox, rewrite, dropped, made_up):
    assert drifted(detox, SOURCE, rewrite) == pytest.approx([dropped, made_up], abs=0.3)


@given(st.lists(st.booleans(), min_size=10, max_size=10))
def test_deleting_makes_nothing_up_and_drops_at_most_a_word_for_each(detox, kept):
    rewrite = " ".join(word for word, keep in zip(SOURCE.split(), kept, strict=True) if keep)
    dropped, made_up = drifted(detox, SOURCE, rewrite)
    assert made_up == 0 <= dropped <= kept.count(False)


def test_a_rewrite_that_drops_half_the_sentence_fails_though_the_student_likes_it(detox):
    editor, target, words = detox.method, detox.style_index("neutral"), SOURCE.split()
    appraise = Appraiser(editor, [Sentence(words, 1 - target)], target, editor.tastes[target])
    scripts = [[DELETE if at in gone else KEEP for at in range(len(words) + 1)] for gone in ({1}, {1, 3, 4, 5, 7, 8})]
    whole, halved = appraise([Found(0, script, Tally(-2.0)) for script in scripts], most=np.ones(1))
    assert halved.score < whole.score and halved.confidence < editor.min_confidence < whole.confidence


@pytest.mark.parametrize(("margin", "doubted"), [(CLEARLY_CLEAN - 0.1, True), (CLEARLY_CLEAN, False)])
def test_a_rewrite_that_the_student_would_edit_again_is_doubted_unless_clearly_clean(
    detox, monkeypatch, margin, doubted
):
    editor, target, words = detox.method, detox.style_index("neutral"), SOURCE.split()
    monkeypatch.setattr(editor, "propose", lambda *_: [[Proposal(words, 0.0, 0.8, 0.8, margin, 0.0, 0.0)]])
    ((candidate,),) = editor.transfer([Sentence(words, 1 - target)], target, Search())
    assert (candidate.confidence < editor.min_confidence) == doubted


def test_a_rewrite_that_fails_anyway_is_not_read_again(detox, monkeypatch):
    editor, target, words = detox.method, detox.style_index("neutral"), SOURCE.split()
    monkeypatch.setattr(editor, "propose", lambda *_: [[Proposal(words, 0.0, 0.4, 0.4, 0.0, 0.0, 0.0)]])
    monkeypatch.setattr(editor, "graphs", None)
    assert editor.transfer([Sentence(words, 1 - target)], target, Search(floor=0.5)) == [[(words, 0.4)]]


def test_a_sentence_with_no_marker_is_not_read_if_it_could_not_pass(trained, monkeypatch):
    editor, rows = trained("edit").method, []
    graphs = editor.graphs

    def counting(name, *inputs):
        rows.extend(inputs[0] if name == "read" else ())
        return graphs(name, *inputs)

    monkeypatch.setattr(editor, "graphs", counting)
    plain, marked = (Sentence(text.split(), 0) for text in ("the soup was .", "the soup was cold ."))
    assert editor.propose([plain], 1, Search(floor=0.3)) == [[]]
    assert list(map(bool, editor.propose([plain, marked, plain], 1, Search(floor=0.3)))) == [False, True, False]
    assert len(rows) == 1


@pytest.mark.parametrize(
    ("margin", "wish", "needed", "asked"), [(-9, 0, 1, 0), (0, 10, 1, 1), (0, 1, 0, 1), (6, 99, 0, 0)]
)
def test_a_trusted_student_is_asked_only_where_its_wish_can_decide(margin, wish, needed, asked):
    zero, calls = np.zeros(1), []
    opinion = Opinion(zero + margin, zero, zero, zero, zero, evidence=zero, starts=np.zeros(1, int))

    def wishes(rows):
        calls.append(rows)
        return zero + wish

    assert is_needed(opinion, wishes).item() == needed and len(calls) == asked
    assert trusted_warrant(opinion, wishes).item() == (1 if needed else UNWARRANTED)
