"""Rewriting: the student proposes, and the critic has a say in which proposal wins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from retone.methods.base import Candidate, Search, Sentence
from retone.methods.edit.critic import Critic
from retone.methods.edit.grammar import fix_articles, join_negations, split_negations
from retone.methods.edit.pieces import Pieces
from retone.methods.edit.script import KEEP, follow
from retone.methods.edit.search import Effort, Found, Graphs, search
from retone.nn.batching import batches_by_length, pad
from retone.text.tokens import PROTECTED, Words, is_symbol

BEAM, REACH = 3, 5.0
# A sentence whose best proposal falls short of the style gets a wider and bolder search.
SECOND_BEAM, SECOND_REACH, SECOND_URGE = 8, 8.0, 2.0
SHORT_MARGIN, SHORT_RESIDUE = 1.5, 0.25
READ_WORDS, SEARCH_WORDS = 600, 6_000  # Batch sizes: the encoder likes its cache, the search few calls.
P = dict(m=2.5, r=4.0, cap=2.0)


@dataclass(frozen=True)
class Taste:
    """How proposals are ranked at strength 1: what is added to the student's log-probability."""

    edit: float = -0.5  # For each edit.
    write: float = 0.0  # For each word written.
    style: float = 2.0  # The weight of the critic's view of the style.
    fit: float = 0.5  # And of its view of the fluency.


class Proposal(NamedTuple):
    words: Words
    score: float
    likelihood: float
    actions: int  # Words deleted and written.
    margin: float
    residue: float
    fit: float  # Against the source's.

    @property
    def confidence(self) -> float:
        odds = (
            0.5
            + 0.8 * self.likelihood / math.sqrt(self.actions + 1)
            + 0.4 * min(self.margin, 6)
            - 3 * self.residue
            + 0.15 * min(self.fit, 2)
        )
        return 0.5 + 0.5 * math.tanh(odds / 2)


@dataclass
class Editor:
    graphs: Graphs
    pieces: Pieces
    words: list[str]  # What the student can write.
    critic: Critic
    tastes: dict[int, Taste]  # For each target that it learnt.
    commonest: dict[str, list[str]] = field(default_factory=dict)
    min_confidence: float = 0.3

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if search.strength == 0:
            return [[] for _ in sentences]
        found = self.propose([s._replace(words=split_negations(s.words)) for s in sentences], target, search)
        wanted = 2 * search.alternatives - 1  # Some may not be fit to use.
        return [[Candidate(join_negations(p.words), p.confidence) for p in proposals[:wanted]] for proposals in found]

    def describe(self) -> dict[str, list[str]]:
        return {f"Commonest edits, {direction}": edits for direction, edits in self.commonest.items()}

    def propose(self, sentences: Sequence[Sentence], target: int, options: Search) -> list[list[Proposal]]:
        """Each sentence's distinct proposals, the best first."""
        results: list[list[Proposal]] = [[] for _ in sentences]
        for batch in batches_by_length([len(sentence.words) for sentence in sentences], SEARCH_WORDS):
            group = [sentences[at] for at in batch]
            for at, proposals in zip(batch, self._propose(group, target, options), strict=True):
                results[at] = proposals
        return results

    def _propose(self, sentences: list[Sentence], target: int, options: Search) -> list[list[Proposal]]:
        taste, strength = self.tastes[target], options.strength
        taste = Taste(taste.edit + 3 * math.log(strength), taste.write, taste.style * strength**2, taste.fit)
        places = self._read(sentences, target)
        deletable = pad([_deletable(sentence) for sentence in sentences]).astype(bool)
        lengths = np.array([len(sentence.words) for sentence in sentences])
        results: list[list[Proposal]] = [[] for _ in sentences]

        def attempt(rows: list[int], beam: int, reach: float, urge: float) -> None:
            if options.alternatives > 1:
                beam, reach = max(beam, 2 * options.alternatives), reach + 2 * math.log(options.alternatives)
            effort = Effort(beam, reach, taste.edit + urge, taste.write)
            found = search(self.graphs, places[rows], deletable[rows], lengths[rows], effort)
            proposals = self._judge([sentences[row] for row in rows], found, target, taste)
            for item, proposal in zip(found, proposals, strict=True):
                results[rows[item.row]].append(proposal)
            for row in rows:
                results[row] = _distinct(results[row])

        attempt(list(range(len(sentences))), options.beam or BEAM, REACH, 0.0)
        short = [
            row for row, (best, *_) in enumerate(results) if best.margin < SHORT_MARGIN or best.residue > SHORT_RESIDUE
        ]
        if short and options.beam != 1:
            attempt(short, max(options.beam or 0, SECOND_BEAM), SECOND_REACH, SECOND_URGE * taste.style**0.5)
        return results

    def _read(self, sentences: list[Sentence], target: int) -> np.ndarray:
        pieces, firsts = self.pieces.encode([sentence.words for sentence in sentences])
        lengths = (pieces >= 0).sum(1)
        batches = batches_by_length(lengths, READ_WORDS)
        inputs = ((pieces[rows, : lengths[rows[0]]], firsts[rows], np.full(len(rows), target)) for rows in batches)
        return np.concatenate([self.graphs("read", *arrays)[0] for arrays in inputs])[np.concatenate(batches).argsort()]

    def _judge(self, sentences: list[Sentence], found: list[Found], target: int, taste: Taste) -> list[Proposal]:
        sources, styles = [s.words for s in sentences], np.array([s.style for s in sentences])
        rows, scripts, likelihood, edits, written = map(list, zip(*found, strict=True))
        rewrites = [
            fix_articles(sources[row], follow(script, sources[row], self.words))
            for row, script in zip(rows, scripts, strict=True)
        ]
        opinion = self.critic.review(rewrites, styles[rows], target)
        fit = opinion.fit - self.critic.fit(sources, styles)[rows]
        style = -np.logaddexp(0, P["m"] - opinion.margin) - P["r"] * opinion.residue
        scores = np.array([likelihood, edits, written]).T @ [1, taste.edit, taste.write]
        scores += taste.style * style + taste.fit * fit.clip(max=P["cap"])
        actions = [len(script) - script.count(KEEP) for script in scripts]
        views = opinion.margin.tolist(), opinion.residue.tolist(), fit.tolist()
        return list(map(Proposal, rewrites, scores.tolist(), likelihood, actions, *views))


def _deletable(sentence: Sentence) -> list[bool]:
    fixed = PROTECTED | sentence.names
    return [not (word in fixed or is_symbol(word)) for word in sentence.words] + [False]


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    """The best first, and each wording once."""
    best: dict[tuple[str, ...], Proposal] = {}
    for proposal in sorted(proposals, key=lambda proposal: -proposal.score):
        best.setdefault(tuple(proposal.words), proposal)
    return list(best.values())
