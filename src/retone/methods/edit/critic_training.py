"""Fit the critic to a corpus."""

import warnings
from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from retone.methods.edit.critic import NOWHERE, ORDER, WHOLE, Critic
from retone.methods.edit.usage import Usage
from retone.text import chinese
from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.sentences import at_every_pause
from retone.text.tokens import Words, is_lexical

MAX_NGRAMS = 300_000
MAX_SENTENCES = 400_000
STRONG = 3.0  # In log-odds.
NEIGHBOURS, NEIGHBOUR_WORDS = 10, 4_000


def learn_critic(styles: Sequence[Sequence[Words]], usage: Usage, embed_words: Callable[[list[str]], Tensor]) -> Critic:
    styles = [style[:: len(style) * len(styles) // (2 * MAX_SENTENCES) + 1] for style in styles]
    table = NgramCounts.count(styles, ORDER, MAX_NGRAMS)
    # In a long sentence markers share the credit, and each would seem weaker than it is alone.
    styles = [[clause for words in style for clause in at_every_pause(words, WHOLE)] for style in styles]
    weights = _regression(table, styles)
    critic = Critic(table, weights, np.full(weights.shape, np.nan, np.float16), np.ones((len(styles), len(styles))))
    _mark_words(critic, usage, embed_words)
    for source, target in permutations(range(len(styles)), 2):
        opinion = critic.review(styles[source][:: len(styles[source]) // 3_000 + 1], source, target)
        strong = max(np.quantile(opinion.strongest(), 0.8), 0.5)
        # Where many clauses have no marker, mere topics must not pass for one.
        critic.units[source, target] = np.clip(STRONG, strong, 2 * strong)
    # Where only one style has markers, as with toxic and neutral, the other's faint leanings must stay faint.
    critic.units = np.maximum(critic.units, 0.7 * critic.units.T)
    return critic


def _mark_words(critic: Critic, usage: Usage, embed_words: Callable[[list[str]], Tensor]) -> None:
    """Weigh each word by its counts, by the regression, and by the company that it keeps.

    Counts overrate words that merely go with a style, such as "manager", and the regression underrates those that
    come in bunches, such as "friendly". A true marker resembles other markers, while a topic resembles plain words.
    """
    words = usage.vocabulary.words
    counts = np.stack([np.bincount(stream, minlength=len(words)) for stream in usage.streams], 1)
    by_counts = np.log(counts * counts.sum(0).mean() / counts.sum(0) + 2)
    alone = Ngrams.of([[NOWHERE, *chinese.ungroup([word]), NOWHERE] for word in words], ORDER)
    by_regression = critic.logits(alone, critic.table.rows(alone.keys))
    marks = (by_counts + by_regression - np.median(by_regression, 0)) / 2
    marks -= marks.mean(1, keepdims=True)

    strength = np.ptp(marks, axis=1)
    space = torch.cat([usage.vectors * usage.trust**0.5, embed_words(words) * (1 - usage.trust) ** 0.5], 1)
    count = min(NEIGHBOURS + 1, len(words))
    nearest = torch.cat([(part @ space[:NEIGHBOUR_WORDS].T).topk(count).indices[:, 1:] for part in space.split(2_000)])
    company = strength[nearest.numpy()].mean(1)
    typical = np.median(company[np.argsort(-(strength**2) * counts.sum(1) ** 0.5)[:200]])
    marks *= (company / max(typical, 1e-6)).clip(0.45, 1.1)[:, None]

    # A word is the n-gram of its characters or, if it has more than the table holds, each of its longest ones.
    parts = [(at, chinese.ungroup([word])) for at, word in enumerate(words) if is_lexical(word)]
    parts = [
        (at, units[start : start + ORDER]) for at, units in parts for start in range(max(len(units) - ORDER, 0) + 1)
    ][::-1]
    ngrams, lengths = Ngrams.of([units for _, units in parts], ORDER), np.array([len(units) for _, units in parts], int)
    critic.marks[critic.table.rows(ngrams.keys[lengths - 1, ngrams.starts + lengths - 1])] = marks[
        [at for at, _ in parts]
    ]
    critic.marks[-1] = np.nan


def _regression(table: NgramCounts, styles: Sequence[Sequence[Words]]) -> np.ndarray:
    """Logistic regression on n-grams scaled by their naive Bayes ratios (Wang and Manning, 2012)."""
    ngrams = Ngrams.of([words for style in styles for words in style], ORDER)
    rates = np.log(table.counts * (table.totals.mean() / table.totals) + 1)
    # An n-gram seen once would only let a sentence recognize itself. Single words carry the most.
    scale = np.ptp(rates, axis=1) * (table.counts.sum(1) > 1)
    rows = table.rows(ngrams.keys)
    scale[np.unique(rows[1:][ngrams.distinct()[1:]])] *= 0.5
    ends = np.append(ngrams.starts, rows.shape[1]) * ORDER
    values = (scale[rows] * ngrams.distinct()).T.ravel()
    features = csr_array((values, rows.T.ravel(), ends), shape=(len(ngrams.starts), len(scale)))
    features.eliminate_zeros()
    labels = np.repeat(np.arange(len(styles)), list(map(len, styles)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(C=0.3, fit_intercept=False, class_weight="balanced", max_iter=60, tol=1e-5)
        weights = model.fit(features, labels).coef_.T * scale[:, None]
    return np.ascontiguousarray(np.hstack([-weights, weights]) / 2 if len(styles) == 2 else weights, np.float32)
