"""How much each word marks each style.

Counts overrate words that merely go with a style, such as "manager", and the regression underrates those that
come in bunches, such as "friendly". So the two are averaged, and then weighed by the company that the word keeps:
a true marker resembles other markers, while a topic resembles plain words.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from retone.methods.edit.critic import NOWHERE, ORDER, Critic
from retone.methods.edit.usage import MAX_WORDS, Usage
from retone.text import chinese
from retone.text.ngrams import Ngrams
from retone.text.tokens import is_lexical

NEIGHBOURS, NEIGHBOUR_WORDS = 10, 4_000
LEAST_COMPANY, MOST_COMPANY = 0.45, 1.1
COMPOUND_GAIN = 0.6  # In log-odds: how much more than either part a compound must mark a style.


def mark_words(critic: Critic, usage: Usage, embed_words: Callable[[list[str]], Tensor]) -> None:
    """Fill in the critic's marks."""
    words = usage.vocabulary.words
    sizes = np.array(list(map(len, usage.streams)))
    counts = np.stack([np.bincount(stream, minlength=len(words)) for stream in usage.streams], 1)
    marks = _marks(critic, words, _by_counts(counts, sizes))

    strength = np.ptp(marks, axis=1)
    space = torch.cat([usage.vectors * usage.trust**0.5, embed_words(words) * (1 - usage.trust) ** 0.5], 1)
    count = min(NEIGHBOURS + 1, len(words))
    nearest = torch.cat([(part @ space[:NEIGHBOUR_WORDS].T).topk(count).indices[:, 1:] for part in space.split(2_000)])
    company = strength[nearest.numpy()].mean(1)
    leading = np.argsort(-(strength**2) * counts.sum(1) ** 0.5)[:200]
    marks *= (company / max(np.median(company[leading]), 1e-6)).clip(LEAST_COMPANY, MOST_COMPANY)[:, None]

    def breadth(counts: np.ndarray) -> np.ndarray:
        """A word that leans one way across the whole corpus is no local topic."""
        return ((counts.sum(1, keepdims=True) / usual_count) ** 0.2).clip(0.8, 1.8)

    usual_count = max(np.median(counts.sum(1)[leading]), 1)
    _enter(critic, words, marks * breadth(counts))
    compounds, counts = _compounds(usage, _by_counts(counts, sizes), sizes)
    _enter(critic, compounds, _marks(critic, compounds, _by_counts(counts, sizes)) * breadth(counts) * 0.8)


def _by_counts(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    rates = np.log(counts * sizes.mean() / sizes + 2)
    return rates - rates.mean(1, keepdims=True)


def _marks(critic: Critic, words: list[str], by_counts: np.ndarray) -> np.ndarray:
    alone = Ngrams.of([[NOWHERE, *chinese.ungroup([word]), NOWHERE] for word in ["", *words]], ORDER)
    logits = critic.logits(alone, critic.table.rows(alone.keys))
    return (by_counts + logits[1:] - logits[0]) / 2


def _compounds(usage: Usage, leanings: np.ndarray, sizes: np.ndarray) -> tuple[list[str], np.ndarray]:
    """A Chinese character and the word after it, where only the two together mark a style, as 很好 and 太大 do."""
    words = usage.vocabulary.words
    lengths = np.array([len(word) if chinese.is_han(word) else ORDER for word in words])
    uses = []
    for stream in usage.streams:
        first, second = stream[:-1].astype(np.int64), stream[1:]
        uses.append((first * MAX_WORDS + second)[(lengths[first] == 1) & (lengths[second] < ORDER)])
    pairs = np.unique(np.concatenate(uses))
    counts = np.stack([np.bincount(np.searchsorted(pairs, found), minlength=len(pairs)) for found in uses], 1)
    together, parts = _by_counts(counts, sizes), np.stack(np.divmod(pairs, MAX_WORDS), 1)
    style, every = together.argmax(1), np.arange(len(pairs))
    gain = together[every, style] - leanings[parts, style[:, None]].max(1)
    chosen = (2 * gain > COMPOUND_GAIN) & (counts.sum(1) >= 10)
    return [words[first] + words[second] for first, second in parts[chosen]], counts[chosen]


def _enter(critic: Critic, words: list[str], marks: np.ndarray) -> None:
    """A word is the n-gram of its characters or, if it has more than the table holds, each of its longest ones."""
    spelt = [(at, chinese.ungroup([word])) for at, word in enumerate(words) if is_lexical(word)]
    parts = [(at, units[start : start + ORDER]) for at, units in spelt for start in range(len(units[ORDER:]) + 1)]
    parts.reverse()  # Where two words claim one n-gram, the commoner is entered last.
    ngrams = Ngrams.of([units for _, units in parts], ORDER)
    last = np.array([len(units) - 1 for _, units in parts], int)
    critic.marks[critic.table.rows(ngrams.keys[last, ngrams.starts + last])] = marks[[at for at, _ in parts]]
    critic.marks[-1] = np.nan
