"""Which old word each word of a rewrite stands for: its owner. Owners never go backwards."""

from collections.abc import Iterator, Sequence
from itertools import batched, chain

import numpy as np

from retone.nn.batching import pad
from retone.text.edits import changes
from retone.text.tokens import Words

MOST_CELLS = 30_000_000  # Pairs of an old and a new word. More are aligned in parts, to bound the memory.
ROUNDS = 4
NEAR = 4.0  # How much a word prefers owners as far along their sentence as it is along its own.
DISCOUNT = 0.6  # Off each count, or a rare word would own everything beside it.
ANYTHING, ITSELF = 4.0, 2.0  # How often each old word is taken to have become any word, and to have stayed.
SHARING = 1.5  # The cost of having the same owner as the word before.


def plain_owners(source: Words, rewrite: Words) -> list[int]:
    """A kept word owns itself, and a new phrase belongs to the last old word that it replaces, or else to the next."""
    owners: list[int] = []
    done = 0
    for start, end, new_start, new_end in changes(source, rewrite):
        owners += [*range(done, start), *[max(start, end - 1)] * (new_end - new_start)]
        done = end
    return [*owners, *range(done, len(source))]


def learnt_owners(pairs: Sequence[tuple[Words, Words]]) -> Iterator[list[int]]:
    """From how often words go together in all the pairs, as in IBM's second translation model."""
    parts = sum(len(old) * len(new) for old, new in pairs) // MOST_CELLS + 1
    return chain.from_iterable(map(_align, batched(pairs, len(pairs) // parts + 1, strict=False)))


def _align(pairs: Sequence[tuple[Words, Words]]) -> list[list[int]]:
    ids: dict[str, int] = {}
    olds, news = ([[ids.setdefault(word, len(ids)) for word in pair[side]] for pair in pairs] for side in (0, 1))
    widths = np.array(list(map(len, olds)))
    # Sources of one length make a table: a row for each new word, and a column for each old one.
    groups = [np.flatnonzero(widths == width).tolist() for width in np.unique(widths)]
    tables = [_table([olds[at] for at in group], [news[at] for at in group], len(ids)) for group in groups]
    links, nearness = zip(*tables, strict=True)
    rates = np.bincount(np.concatenate(news), minlength=len(ids)) + 0.1
    owners: list[list[int]] = [[] for _ in pairs]
    for group, scores in zip(groups, _link_scores(links, nearness, rates / rates.sum()), strict=True):
        lengths = np.array([len(news[at]) for at in group])
        for at, path in zip(group, np.split(_best_paths(scores, lengths), lengths.cumsum()[:-1]), strict=True):
            owners[at] = path.tolist()
    return owners


def _table(olds: list[list[int]], news: list[list[int]], size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, a number for its two words, and how near their places are."""
    links = pad(olds).repeat(list(map(len, news)), 0) * size + np.concatenate(news)[:, None]
    old, new = (np.concatenate([(np.arange(len(s)) + 0.5) / len(s) for s in side]) for side in (olds[:1], news))
    return links, np.exp(-NEAR * abs(old - new[:, None]), dtype=np.float32)


def _link_scores(links: Sequence[np.ndarray], nearness: Sequence[np.ndarray], rates: np.ndarray) -> list[np.ndarray]:
    """For each cell, the log of how much likelier its old word makes its new one, by expectation-maximization."""
    distinct, cells = zip(*(np.unique(table, return_inverse=True) for table in links), strict=True)
    known = np.unique(np.concatenate(distinct))
    cells = tuple(np.searchsorted(known, own)[table] for own, table in zip(distinct, cells, strict=True))
    old, new = np.divmod(known, len(rates))
    chances = prior = ANYTHING * rates[new] + ITSELF * (old == new)
    for _ in range(ROUNDS):
        counts = np.zeros(len(known))
        for table, near in zip(cells, nearness, strict=True):
            shares = chances[table] * near
            counts += np.bincount(table.ravel(), (shares / shares.sum(1, keepdims=True)).ravel(), len(known))
        chances = ((counts - DISCOUNT).clip(0) + prior) / (np.bincount(old, counts)[old] + ANYTHING + ITSELF)
    scores = np.log1p(chances / rates[new], dtype=np.float32)
    return [scores[table] for table in cells]


def _best_paths(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Viterbi's search, for rewrites that have these numbers of rows each: a column for each row."""
    ends = lengths.cumsum()
    for done in range(1, lengths.max()):
        rows = (ends - lengths + done)[lengths > done]
        before = scores[rows - 1] - SHARING
        before[:, 1:] = np.maximum(before[:, 1:], np.maximum.accumulate(scores[rows - 1], 1)[:, :-1])
        scores[rows] += before
    owners = scores.argmax(1)
    for done in range(1, lengths.max()):
        rows = (ends - 1 - done)[lengths > done]
        ahead = np.arange(scores.shape[1]) - owners[rows + 1, None]
        owners[rows] = np.where(ahead > 0, -np.inf, scores[rows] - SHARING * (ahead == 0)).argmax(1)
    return owners
