"""Fit the critic to a corpus."""

import warnings
from collections.abc import Callable, Sequence
from itertools import permutations
from operator import add

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from retone.methods.edit.judging.critic import ORDER, WHOLE, Critic
from retone.methods.edit.study.markers import mark_words
from retone.methods.edit.study.usage import Usage
from retone.text.ngrams import NgramCounts, Ngrams
from retone.text.sentences import at_every_pause
from retone.text.tokens import Words

MAX_NGRAMS = 300_000
MAX_SENTENCES = 400_000
STRONG = (2.5, 4.5)  # The bounds of a strong marker's mark, in log-odds.
TYPICAL_MARGIN = 6.0
Styles = Sequence[Sequence[Words]]


def learn_critic(
    styles: Styles, usage: Usage, embed_words: Callable[[list[str]], Tensor], stressed: Styles | None = None
) -> Critic:
    """The classifier meets the `stressed` sentences of each style again. They are not counted again."""
    styles = [style[:: len(style) * len(styles) // (2 * MAX_SENTENCES) + 1] for style in styles]
    table = NgramCounts.count(styles, ORDER, MAX_NGRAMS)
    # In a long sentence markers share the credit, and each would seem weaker than it is alone.
    styles, stressed = _clauses(styles), _clauses(stressed or [[]] * len(styles))
    weights = _regression(table, list(map(add, styles, stressed, strict=True)))
    critic = Critic(table, weights, np.full(weights.shape, np.nan, np.float16), np.ones((len(styles), len(styles))))
    mark_words(critic, usage, embed_words)
    margins = []
    for source, target in permutations(range(len(styles)), 2):
        opinion = critic.review(styles[source][:: len(styles[source]) // 3_000 + 1], source, target)
        strong = max(np.quantile(opinion.strongest(), 0.8), 0.5)
        # Where many clauses have no marker, mere topics must not pass for one.
        critic.units[source, target] = min(np.clip(strong, *STRONG), 2 * strong)
        margins.append(np.median(-opinion.margin))
    # Margins are set against those of real text, so that one threshold serves clear and murky corpora alike.
    critic.weights *= TYPICAL_MARGIN / np.clip(np.mean(margins), TYPICAL_MARGIN / 3, TYPICAL_MARGIN)
    # Where only one style has markers, as with toxic and neutral, the other's faint leanings must stay faint.
    critic.units = np.maximum(critic.units, 0.7 * critic.units.T)
    return critic


def _clauses(styles: Styles) -> list[list[Words]]:
    return [[clause for words in style for clause in at_every_pause(words, WHOLE)] for style in styles]


def _regression(table: NgramCounts, styles: Styles) -> np.ndarray:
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
        model = LogisticRegression(alpha=3.3, fit_intercept=False, class_weight="balanced", max_iter=60, tol=1e-5)
        weights = model.fit(features, labels).coef_.T * scale[:, None]
    return np.ascontiguousarray(np.hstack([-weights, weights]) / 2 if len(styles) == 2 else weights, np.float32)
