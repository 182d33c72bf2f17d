"""Rewriting: the student proposes, and the critic has a say in which proposal wins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from retone.methods.base import Candidate, Search, Sentence
from retone.methods.edit.critic import Critic
from retone.methods.edit.grammar import fix_articles
from retone.methods.edit.pieces import Pieces
from retone.methods.edit.script import KEEP, follow
from retone.methods.edit.search import Graphs, Urges, search
from retone.nn.batching import batches_by_length, pad
from retone.text.tokens import PROTECTED, Words, is_symbol

BEAM = 4
REACH = 6.0
READ_WORDS, SEARCH_WORDS = 600, 6_000  # Batch sizes: the encoder likes its cache, the search few calls.


@dataclass(frozen=True)
class Taste:
    """How proposals are made and ranked at strength 1."""

    edit: float = 0.0
    write: float = 0.0
    style: float = 1.0
    fit: float = 0.3


class Proposal(NamedTuple):
    words: Words
    confidence: float
    likelihood: float
    actions: int  # Words deleted and written.
    margin: float
    residue: float
    fit: float  # Against the source's.


@dataclass
class Editor:
    graphs: Graphs
    pieces: Pieces
    words: list[str]  # What the student can write.
    critic: Critic
    taste: Taste = field(default_factory=Taste)
    commonest: dict[str, list[str]] = field(default_factory=dict)
    min_confidence: float = 0.3

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if search.strength == 0:
            return [[] for _ in sentences]
        found = self.propose(sentences, target, search)
        return [
            [Candidate(proposal.words, proposal.confidence) for proposal in proposals] for proposals in found
        ]

    def describe(self, styles: list[str]) -> dict[str, list[str]]:
        return {f"Commonest edits, {direction}": edits for direction, edits in self.commonest.items()}

    def propose(self, sentences: Sequence[Sentence], target: int, options: Search) -> list[list[Proposal]]:
        """Each sentence's distinct proposals, the best first."""
        results: list[list[Proposal]] = [[] for _ in sentences]
        for batch in batches_by_length([len(sentence.words) for sentence in sentences], SEARCH_WORDS):
            group = [sentences[at] for at in batch]
            for at, proposals in zip(batch, self._propose(group, target, options), strict=True):
                results[at] = proposals
        return results

    def _read(self, sentences: list[Sentence], target: int) -> np.ndarray:
        pieces, firsts = self.pieces.encode([sentence.words for sentence in sentences])
        lengths, places = (pieces >= 0).sum(1), None
        for batch in batches_by_length(lengths, READ_WORDS):
            inputs = pieces[batch, : lengths[batch[0]]], firsts[batch], np.full(len(batch), target)
            (part,) = self.graphs("read", *inputs)
            places = np.empty((len(sentences), *part.shape[1:]), np.float32) if places is None else places
            places[batch] = part
        assert places is not None
        return places

    def _propose(self, sentences: list[Sentence], target: int, options: Search) -> list[list[Proposal]]:
        taste, strength = self.taste, options.strength
        sources = [sentence.words for sentence in sentences]
        deletable = pad(
            [[*map(_deletable(sentence), sentence.words), False] for sentence in sentences]
        ).astype(bool)
        beam = max(options.beam or BEAM, 2 * options.alternatives if options.alternatives > 1 else 1)
        urges = Urges(
            taste.edit + (3 * math.log(strength) if strength < 1 else 2 * (strength - 1)), taste.write
        )
        reach = REACH + 2 * math.log(options.alternatives)
        lengths = np.array(list(map(len, sources)))
        found = search(self.graphs, self._read(sentences, target), deletable, lengths, beam, urges, reach)

        rows = np.array([item.row for item in found])
        rewrites = [
            fix_articles(sources[item.row], follow(item.script, sources[item.row], self.words))
            for item in found
        ]
        styles = np.array([sentence.style for sentence in sentences])
        opinion = self.critic.review(rewrites, styles[rows], target)
        fit = opinion.fit - self.critic.fit(sources, styles)[rows]
        scores, likelihood = np.array([item[2:] for item in found]).T
        actions = np.array([len(item.script) - item.script.count(KEEP) for item in found])
        style = -np.logaddexp(0, 2.5 - opinion.margin) - 4 * opinion.residue
        scores += taste.style * strength**2 * style + taste.fit * fit.clip(max=2)
        confidence = _confidence(likelihood, actions, opinion.margin, opinion.residue, fit)

        results: list[dict[tuple[str, ...], Proposal]] = [{} for _ in sentences]
        columns = (confidence, likelihood, actions, opinion.margin, opinion.residue, fit)
        proposals = list(map(Proposal, rewrites, *(column.tolist() for column in columns)))
        for at in np.argsort(-scores, kind="stable").tolist():
            results[found[at].row].setdefault(tuple(rewrites[at]), proposals[at])
        return [list(distinct.values()) for distinct in results]


def _deletable(sentence: Sentence):
    return lambda word: not (word in PROTECTED or word in sentence.names or is_symbol(word))


def _confidence(
    likelihood: np.ndarray, actions: np.ndarray, margin: np.ndarray, residue: np.ndarray, fit: np.ndarray
) -> np.ndarray:
    odds = (
        0.5
        + 0.8 * likelihood / np.sqrt(actions + 1)
        + 0.4 * margin.clip(max=6)
        - 3 * residue
        + 0.15 * fit.clip(-10, 2)
    )
    return np.exp(-np.logaddexp(0, -odds))
