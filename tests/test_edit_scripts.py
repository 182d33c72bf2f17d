"""From real pairs to scripts, and the phrasebook that counts them."""

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

import retone
from retone.methods.edit.learning import alignment
from retone.methods.edit.learning.alignment import learnt_owners, plain_owners
from retone.methods.edit.learning.examples import Example
from retone.methods.edit.learning.phrasebook_training import steps_of
from retone.methods.edit.student import counts
from retone.methods.edit.student.counts import HABITS, NONE, count
from retone.methods.edit.student.phrasebook import writable
from retone.methods.edit.student.reading import Reading
from retone.methods.edit.student.script import DELETE, KEEP, WRITE, follow, to_script
from retone.methods.edit.student.search import PHRASE, Effort, Tally, search
from retone.methods.edit.student.situations import numbered, numbered_sources, situations_at
from retone.methods.edit.teaching.lessons import Pair
from retone.methods.edit.teaching.parallel import ENOUGH_DEV, spare_for_dev

LETTERS = list("abcde")
IDS = {word: at for at, word in enumerate(LETTERS)}
WRITABLE = writable(LETTERS)
words = st.lists(st.sampled_from(LETTERS), min_size=1, max_size=12)


def situation(source, done):
    scripts, row = np.array([[KEEP, *done]]), np.zeros(1, int)
    return situations_at(numbered_sources([source]), scripts, WRITABLE, row, row + len(done))


@given(st.lists(st.tuples(words, words), min_size=1, max_size=4))
def test_following_a_script_gives_the_rewrite(pairs):
    for (source, rewrite), learnt in zip(pairs, learnt_owners(pairs), strict=True):
        for owners in (learnt, plain_owners(source, rewrite)):
            assert follow(to_script(source, rewrite, owners, IDS), source, LETTERS) == rewrite


def test_a_pair_with_a_word_that_cannot_be_written_still_has_a_script():
    assert to_script(["a", "b"], ["rare", "b"], [0, 1], {"a": 0}) == [DELETE, WRITE + 1, KEEP, KEEP]


@pytest.mark.parametrize("cells", [10_000, 40])
def test_a_word_belongs_to_the_one_that_it_replaces_in_other_pairs(cells, monkeypatch):
    monkeypatch.setattr(alignment, "MOST_CELLS", cells)
    pairs = [("you go", "thou go"), ("men are", "men art"), ("so you are well", "thou art")] * 6
    owners = list(learnt_owners([(old.split(), new.split()) for old, new in pairs]))
    assert len(owners) == len(pairs) and owners[:3] == [[0, 1], [0, 1], [1, 2]]


@given(words, words, st.data())
def test_a_situation_holds_the_words_around_the_walker_and_the_last_that_it_gave(source, rewrite, data):
    script = to_script(source, rewrite, plain_owners(source, rewrite), IDS)
    done = script[: data.draw(st.integers(0, len(script) - 1))]
    found, at = situation(source, done), sum(action < WRITE for action in done)
    gave = [0, 0, *numbered(follow([*done, KEEP], source, LETTERS))]
    assert [found["earlier_word"].item(), found["last_word"].item()] == gave[-2:]
    assert [found["behind"].item(), found["here"].item()] == [0, *numbered(source), 0][at : at + 2]


def test_habits_give_the_commonest_actions_and_the_rarest_situations_go_first(monkeypatch):
    scripts = [[DELETE, WRITE + 1, KEEP]] * 6 + [[DELETE, WRITE + 2, KEEP]] * 3
    examples = [*(Example(["a"], script, 0) for script in scripts), Example(["e"], [DELETE, WRITE, KEEP], 0)]
    habit = HABITS.index("behind last_action")

    def after_deleting(word):
        found = count(*steps_of(examples, WRITABLE), WRITABLE).habits_in(situation([word], [DELETE]))
        return [array[0, habit].tolist() for array in found]

    actions, shares, log = after_deleting("a")
    assert actions == [WRITE + 1, WRITE + 2, NONE, NONE]
    assert shares == pytest.approx([2 / 3, 1 / 3, 0, 0], abs=0.05) and np.expm1(log) == pytest.approx(9, rel=0.05)
    assert after_deleting("e")[0][0] == WRITE and after_deleting("d")[0] == [NONE] * 4
    monkeypatch.setattr(counts, "MOST_HABITS", 5 * len(HABITS))
    assert after_deleting("a")[0] == actions and after_deleting("e")[0] == [NONE] * 4


@pytest.mark.parametrize(("lines", "dev_lines", "expected"), [(300, 0, 100), (6_000, 300, 500), (6_000, 800, 0)])
def test_training_pairs_make_up_for_a_small_dev_set_both_ways_at_once(lines, dev_lines, expected):
    old = [[f"old{line}"] * (ENOUGH_DEV // 800) for line in range(lines)]
    pairs = [pair for words in old for pair in (Pair(words, ["new"] * 5, 0, 1), Pair(["new"] * 5, words, 1, 0))]
    kept, spared = spare_for_dev(pairs, pairs[: 2 * dev_lines])
    assert sorted(kept + spared) == sorted(pairs)
    assert len(spared) / 2 == pytest.approx(expected, rel=0.25)
    assert sorted(pair.source for pair in spared) == sorted(pair.rewrite for pair in spared)


@pytest.fixture(scope="module")
def glossing(tmp_path_factory, tiny):
    settings = tiny["edit"] | {"epochs": 2, "targets": "coded"}
    return retone.train(toy.glossed(), tmp_path_factory.mktemp("glossing") / "m", paired=True, settings=settings)


def test_the_phrasebook_remembers_what_the_student_cannot(glossing):
    plain, coded = toy.glossed(50, seed=1).values()

    def right(model):
        found = model.rewrite(plain, to="coded", source_style="plain", min_confidence=0)
        return np.mean([text == wanted for text, wanted in zip(found, coded, strict=True)])

    alone = retone.load(glossing.folder)
    alone.method.phrasebooks.clear()
    assert right(alone) < 0.3 and right(glossing) > 0.9


def test_a_rewrite_with_a_phrasebook_does_not_depend_on_its_neighbours(glossing):
    texts = [*toy.glossed(5, seed=2)["plain"], "the", "Nothing here is known, not even 12 or https://example.com."]
    options = {"to": "coded", "source_style": "plain", "min_confidence": 0, "alternatives": 3}
    assert glossing.rewrite(texts, **options) == [glossing.rewrite(text, **options) for text in texts]


def test_a_reward_for_writing_does_not_pay_for_an_endless_phrase():
    def graphs(name, *inputs):
        """A student that is nearly sure, once it has written a word, that it should write it again."""
        if name == "write":
            return [np.zeros((len(inputs[0]), 1)), np.zeros((len(inputs[0]), 1), int)]
        places, previous, hidden, cell = inputs
        return [
            np.log(np.where(previous[:, None] == WRITE, [0.3, 0.01, 0.69], [0.6, 0.01, 0.39])),
            places,
            hidden,
            cell,
        ]

    reading = Reading(np.zeros((1, 1)), np.zeros(1, int), np.zeros(1, int), np.zeros((1, 1), bool))
    found = search(graphs, reading, np.zeros(1, int), Effort(4, 9.0, Tally(written=1.2)))
    best = max(found, key=lambda item: item.tally.likelihood + 1.2 * item.tally.written)
    assert best.script == [WRITE] * PHRASE + [KEEP]
