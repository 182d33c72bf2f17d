"""How much each word marks each style.

Counts overrate words that merely go with a style, such as "manager", and the regression underrates those that
come in bunches, such as "friendly". So the two are averaged, and then weighed by where the word stands:
"polite" follows "very" as the strong markers do, while "manager" follows "the".
"""

from collections.abc import Callable
from itertools import compress

import numpy as np
from torch import Tensor

from retone.methods.edit.grammar import scope
from retone.methods.edit.grammar.frames import FRAME_WORDS
from retone.methods.edit.judging.critic import NOWHERE, ORDER, Critic
from retone.methods.edit.study.polarity import learn_polarity
from retone.methods.edit.study.usage import MAX_WORDS, Usage, leanings_of
from retone.text import chinese
from retone.text.ngrams import Ngrams
from retone.text.tokens import is_lexical

TOPIC, LEAST_SHARE = 0.3, 0.15  # The share of its mark that an average word keeps, and that any does.
FILLER, MOST_LEANING = 0.7, 1.0  # What a word in a marker's place gains from even a slight leaning.
JUDGING = 0.75  # What a word's contrast with its own negation counts for.
SELDOM_GRADED, OFTEN_GRADED = 0.015, 0.15  # Shares of a word's uses.
THING = 0.35  # The share of its mark that the name of a thing keeps.
COMPOUND_GAIN = 0.6  # In log-odds: how much more than either part a compound must mark a style.


def mark_words(critic: Critic, usage: Usage, embed_words: Callable[[list[str]], Tensor]) -> None:
    """Fill in the critic's marks."""
    words = usage.vocabulary.words
    sizes = np.array(list(map(len, usage.streams)))
    counts = usage.counts()
    polarity = learn_polarity(usage)
    leanings = polarity.leanings if polarity else leanings_of(counts, sizes)
    marks = _marks(critic, words, leanings)

    leading = np.argsort(-(np.ptp(marks, axis=1) ** 2) * counts.sum(1) ** 0.5)[:200]
    slot = _slots(usage, embed_words(words).numpy(), np.ptp(marks, axis=1))[:, None]
    marks *= (slot + TOPIC).clip(LEAST_SHARE, 1)
    marks += FILLER * (slot - 0.3).clip(0, 0.9) * leanings.clip(-MOST_LEANING, MOST_LEANING)

    def breadth(counts: np.ndarray) -> np.ndarray:
        """A word that leans one way across the whole corpus is no local topic."""
        return ((counts.sum(1, keepdims=True) / usual_count) ** 0.2).clip(0.8, 1.8)

    usual_count = max(np.median(counts.sum(1)[leading]), 1)
    marks *= breadth(counts)
    parts, counts = _compounds(usage, leanings, sizes)
    compounds = [words[first] + words[second] for first, second in parts]
    compound_marks = _marks(critic, compounds, leanings_of(counts, sizes)) * breadth(counts) * 0.8
    if polarity:
        judging = JUDGING * polarity.contrasts * (slot + TOPIC).clip(LEAST_SHARE, 1) ** 0.5
        marks = np.where(np.ptp(judging, axis=1, keepdims=True) > np.ptp(marks, axis=1, keepdims=True), judging, marks)
        marks[_mere_things(usage)] *= THING
        critic.denied, denied = np.full_like(critic.marks, np.nan), polarity.negate(words, marks)
        enter(critic, critic.denied, words, denied)
        enter(critic, critic.denied, compounds, denied[parts[:, 1]])
    enter(critic, critic.marks, words, marks)
    enter(critic, critic.marks, compounds, compound_marks)


def _slots(usage: Usage, embedded: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """How much each word stands where the strong markers stand: about 1 for them, and 0 for the average word."""
    habits: np.ndarray = np.hstack([usage.neighbours(), usage.vectors / 2, embedded])
    weights = usage.counts().sum(1).clip(0, 3_000) ** 0.5
    habits -= np.average(habits, 0, weights)
    strong = (strength / max(strength.max(), 1e-6) / 0.6).clip(0, 1) ** 2
    slots = habits @ (habits.T @ (weights * strong**1.5))
    return slots / max(slots @ (weights * strong**2) / max(weights @ strong**2, 1e-9), 1e-9)


def _mere_things(usage: Usage) -> np.ndarray:
    """The Chinese nouns that are never graded or negated, as 火龙果 is not. 垃圾 judges, and so 很垃圾 is common."""
    words = usage.vocabulary.words
    grading = (scope.word_roles(words) == scope.NEGATOR) | np.isin(words, list(FRAME_WORDS))
    shares = (usage.uses_after(grading) + 0.5) / (usage.counts().sum(1) + 1)
    graded = tuple(compress(words, (shares > OFTEN_GRADED) & (usage.counts().sum(1) > 20)))
    # The dictionary also calls 速度慢 a noun.
    nouns = [len(word) > 1 and not word.endswith(graded) and chinese.part_of_speech(word) == "n" for word in words]
    return (shares < SELDOM_GRADED) & nouns


def _marks(critic: Critic, words: list[str], by_counts: np.ndarray) -> np.ndarray:
    alone = Ngrams.of([[NOWHERE, *chinese.ungroup([word]), NOWHERE] for word in ["", *words]], ORDER)
    logits = critic.logits(alone, critic.table.rows(alone.keys))
    return (by_counts + logits[1:] - logits[0]) / 2


def _compounds(usage: Usage, leanings: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A Chinese character and the word after it, where only the two together mark a style, as 很好 and 太大 do."""
    words = usage.vocabulary.words
    lengths = np.array([len(word) if chinese.is_han(word) else ORDER for word in words])
    uses = []
    for stream in usage.streams:
        first, second = stream[:-1].astype(np.int64), stream[1:]
        uses.append((first * MAX_WORDS + second)[(lengths[first] == 1) & (lengths[second] < ORDER)])
    pairs = np.unique(np.concatenate(uses))
    counts = np.stack([np.bincount(np.searchsorted(pairs, found), minlength=len(pairs)) for found in uses], 1)
    together, parts = leanings_of(counts, sizes), np.stack(np.divmod(pairs, MAX_WORDS), 1)
    style, every = together.argmax(1), np.arange(len(pairs))
    gain = together[every, style] - leanings[parts, style[:, None]].max(1)
    chosen = (2 * gain > COMPOUND_GAIN) & (counts.sum(1) >= 10)
    return parts[chosen], counts[chosen]


def enter(critic: Critic, column: np.ndarray, words: list[str], values: np.ndarray) -> None:
    owners, keys = keys_of(words)
    rows = critic.table.rows(keys)
    known = rows < len(critic.table.keys)
    column[rows[known]] = values[owners][known]


def keys_of(words: list[str]) -> tuple[list[int], np.ndarray]:
    """A word is the n-gram of its characters or, if it has more than the table holds, each of its longest ones.

    Returns which word each n-gram is of, and its key.
    """
    spelt = [(at, chinese.ungroup([word])) for at, word in enumerate(words) if is_lexical(word)]
    parts = [(at, units[start : start + ORDER]) for at, units in spelt for start in range(len(units[ORDER:]) + 1)]
    parts.reverse()  # Where two words claim one n-gram, the commoner is entered last.
    ngrams = Ngrams.of([units for _, units in parts], ORDER)
    last = np.array([len(units) - 1 for _, units in parts], int)
    return [at for at, _ in parts], ngrams.keys[last, ngrams.starts + last]
