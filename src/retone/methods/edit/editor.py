"""Rewriting: the student proposes, and the critic has a say in which proposal wins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from retone.detector import MARGIN
from retone.methods.base import Candidate, Search, Sentence
from retone.methods.edit.confidence import chance, cleanness, log_odds, soundness, warrant
from retone.methods.edit.critic import Critic
from retone.methods.edit.grammar import fix_articles, follow_lost_negation, join_negations, split_negations
from retone.methods.edit.pieces import Pieces
from retone.methods.edit.script import DELETE, WRITE, follow
from retone.methods.edit.search import Effort, Found, Graphs, search
from retone.methods.edit.watch import Watch
from retone.nn.batching import batches_by_length, pad
from retone.text import chinese
from retone.text.tokens import PROTECTED, Words, is_symbol

BEAM, REACH = 3, 5.0
# A sentence whose best proposal falls short of the style gets a wider and bolder search.
SECOND_BEAM, SECOND_REACH, SECOND_URGE = 8, 8.0, 2.0
SHORT_MARGIN, SHORT_RESIDUE = 1.5, 0.25
READ_WORDS, SEARCH_WORDS = 600, 6_000  # Batch sizes: the encoder likes its cache, the search few calls.
ENOUGH_MARGIN, RESIDUE = 2.5, 4.0
SURE = 4.0  # A lead of the detector's that needs no marker to back it.
WATCHED_MARKER = 0.15
ECHO = 4.0  # What "rude and rude" costs in fit.


@dataclass(frozen=True)
class Taste:
    """How proposals are ranked at strength 1: what is added to the student's log-probability."""

    edit: float = -0.5  # For each edit.
    delete: float = 0.0  # For each word deleted.
    write: float = 0.0  # For each word written.
    style: float = 3.0  # The weight of the critic's view of the style.
    fit: float = 0.5  # And of its view of the fluency.
    ease: float = 0.0  # Added to the log-odds of the confidence.
    least_marker: float = 0.25  # A sentence with none this strong has nothing to edit. 0 if edits need none.

    def at(self, strength: float) -> "Taste":
        return replace(self, edit=self.edit + 3 * math.log(strength), style=self.style * strength**2)

    def worth(self, urge: float = 0.0) -> np.ndarray:
        return np.array([1, self.delete, self.write, self.edit + urge])


class Proposal(NamedTuple):
    words: Words
    score: float
    confidence: float  # The chance of `odds`, times `ceiling`.
    odds: float
    ceiling: float
    soundness: float
    margin: float
    residue: float


@dataclass
class Editor:
    graphs: Graphs
    pieces: Pieces
    words: list[str]  # What the student can write.
    critic: Critic
    tastes: dict[int, Taste]  # For each target that it learnt.
    watches: dict[int, Watch] = field(default_factory=dict)
    commonest: dict[str, list[str]] = field(default_factory=dict)
    min_confidence: float = 0.3

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if search.strength == 0:
            return [[] for _ in sentences]
        sentences = [sentence._replace(words=split_negations(sentence.words)) for sentence in sentences]
        wanted = 2 * search.alternatives - 1  # Some may not be fit to use.
        return [
            [Candidate(join_negations(follow_lost_negation(source, p.words)), p.confidence) for p in found[:wanted]]
            for (source, *_), found in zip(sentences, self.propose(sentences, target, search), strict=True)
        ]

    def needs_rewriting(self, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
        words, styles = [split_negations(s.words) for s in sentences], np.array([s.style for s in sentences])
        opinion = self.critic.review(words, styles, target)
        if watch := self.watches.get(target):
            marked = (opinion.strongest() > WATCHED_MARKER) | (watch.suspects(words) > 0)
            return marked | (opinion.margin < 0) | (leads >= MARGIN)
        return (leads >= SURE) | ((leads >= MARGIN) & (opinion.strongest() >= self.tastes[target].least_marker))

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
        taste = self.tastes[target].at(options.strength)
        places = self._read(sentences, target)
        deletable = pad([_deletable(sentence) for sentence in sentences]).astype(bool)
        lengths = np.array([len(sentence.words) for sentence in sentences])
        results: list[list[Proposal]] = [[] for _ in sentences]

        def attempt(rows: list[int], beam: int, reach: float, urge: float) -> None:
            if options.alternatives > 1:
                beam, reach = max(beam, 2 * options.alternatives), reach + 2 * math.log(options.alternatives)
            effort = Effort(beam, reach, taste.worth(urge))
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
        rows, scripts, tallies = map(list, zip(*found, strict=True))
        rewrites = [
            fix_articles(sources[row], follow(script, sources[row], self.words))
            for row, script in zip(rows, scripts, strict=True)
        ]
        before = self.critic.review(sources, styles, target, fit_to_source=True)
        after = self.critic.review(rewrites, styles[rows], target)
        if watch := self.watches.get(target):
            after.residue += watch.suspects(rewrites)
        echoes = np.array(list(map(_echoes, rewrites))) - np.array(list(map(_echoes, sources)))[rows]
        tally, fit = np.array(tallies), after.fit - before.fit[rows] - ECHO * echoes.clip(0)
        style = -np.logaddexp(0, ENOUGH_MARGIN - after.margin) - RESIDUE * after.residue
        scores = tally @ taste.worth() + taste.style * style + taste.fit * fit.clip(max=2)

        per_word = np.array([0.6 if any(map(chinese.is_han, words)) else 1 for words in sources])[rows]
        actions = (tally[:, DELETE] + tally[:, WRITE]) * per_word
        lengths = np.array(list(map(len, sources)))[rows] * per_word
        marker = before.strongest()[rows]
        sound = soundness(tally[:, 0], actions, after, fit, marker)
        odds = log_odds(sound, actions, lengths) + taste.ease
        ceiling = cleanness(after) * (warrant(marker) if taste.least_marker else 1)
        columns = scores, chance(odds) * ceiling, odds, ceiling, sound, after.margin, after.residue
        return list(map(Proposal, rewrites, *(column.tolist() for column in columns)))


def _deletable(sentence: Sentence) -> list[bool]:
    fixed = PROTECTED | sentence.names
    return [not (word in fixed or is_symbol(word)) for word in sentence.words] + [False]


def _echoes(words: Words) -> int:
    """How often a word comes again. In Chinese, two characters make a word."""
    units = list(pairwise(words)) if words and chinese.is_han(words[0]) else words
    return len(units) - len(set(units))


def _distinct(proposals: list[Proposal]) -> list[Proposal]:
    """The best first, and each wording once."""
    best: dict[tuple[str, ...], Proposal] = {}
    for proposal in sorted(proposals, key=lambda proposal: -proposal.score):
        best.setdefault(tuple(proposal.words), proposal)
    return list(best.values())
