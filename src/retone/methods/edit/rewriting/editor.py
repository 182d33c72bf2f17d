"""Rewriting: the student proposes, and the critic has a say in which proposal wins."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from retone.methods.base import Candidate, Search, Sentence
from retone.methods.edit.cores import in_batches
from retone.methods.edit.grammar.mending import join_negations, mend, split_negations
from retone.methods.edit.judging.critic import Critic, Opinion
from retone.methods.edit.judging.ear import Ear
from retone.methods.edit.judging.watch import Watch
from retone.methods.edit.rewriting import attempts, detection
from retone.methods.edit.rewriting.appraisal import Proposal
from retone.methods.edit.rewriting.confidence import DETOXIFYING, FEW_PAIRS, PAIRED, TRUSTING, USUAL, Calibration
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.student.endings import REENDED, Endings
from retone.methods.edit.student.graphs import Graphs
from retone.methods.edit.student.phrasebook import Phrasebook
from retone.methods.edit.student.pieces import Pieces
from retone.methods.edit.student.reading import read
from retone.methods.edit.student.script import follow
from retone.methods.edit.student.search import Effort, Found, Tally, search
from retone.text.tokens import Words

DOUBT = 0.25  # What is left of the confidence in a rewrite that the student would edit again.
CLEARLY_CLEAN = 3.0  # From this margin on, the student is not asked: its wish to edit again is then a false alarm.


@dataclass
class Editor:
    graphs: Graphs
    pieces: Pieces
    words: list[str]  # What the student can write.
    critic: Critic
    ear: Ear | None  # Models of format version 1 have none.
    tastes: dict[int, Taste]  # For each target that it learnt.
    watches: dict[int, Watch] = field(default_factory=dict)
    phrasebooks: dict[int, Phrasebook] = field(default_factory=dict)
    # For each target that the student has learnt to leave alone: the log-odds added when it is asked if it would edit.
    urges: dict[int, float] = field(default_factory=dict)
    endings: dict[int, Endings] = field(default_factory=dict)
    commonest: dict[str, list[str]] = field(default_factory=dict)

    @property
    def trusting(self) -> bool:
        """Whether the student met enough real pairs to overrule the critic. An insult that stays is still an insult."""
        return not self.detoxifies and any(taste.trust >= 0.5 for taste in self.tastes.values())

    @property
    def calibration(self) -> Calibration:
        if not self.detoxifies and any(taste.few for taste in self.tastes.values()):
            return FEW_PAIRS
        if any(taste.paired for taste in self.tastes.values()):
            return DETOXIFYING if self.detoxifies else PAIRED
        return TRUSTING if self.trusting else USUAL

    @property
    def min_confidence(self) -> float:
        return self.calibration.floor

    @property
    def spares_names(self) -> bool:
        """Only between opposite styles: an insult in capitals is still an insult."""
        return self.critic.denied is not None and not self.detoxifies

    @property
    def reads_as_typed(self) -> bool:
        """Only pairs can show that typing carries a style. A detoxifier's pairs change it by chance."""
        return self.calibration in (PAIRED, FEW_PAIRS)

    @property
    def detoxifies(self) -> bool:
        return bool(self.watches)

    @property
    def forbidden(self) -> dict[int, list[str]]:
        return {target: watch.markers for target, watch in self.watches.items()}

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if search.strength == 0:
            return [[] for _ in sentences]
        wanted = 2 * search.alternatives - 1  # Some may not be fit to use.

        def rewrite(batch: list[Sentence]) -> list[list[Candidate]]:
            batch = [sentence._replace(words=split_negations(sentence.words)) for sentence in batch]
            found = [proposals[:wanted] for proposals in self.propose(batch, target, search)]
            passing = (p for proposals in found for p in proposals if p.confidence >= search.floor)
            unclear = [p.words for p in passing if target in self.watches and p.margin < CLEARLY_CLEAN]
            doubted = set(map(tuple, compress(unclear, self.tempted(unclear, target))))

            def candidate(proposal: Proposal) -> Candidate:
                doubt = DOUBT if tuple(proposal.words) in doubted else 1
                return Candidate(join_negations(proposal.words), proposal.confidence * doubt)

            return [list(map(candidate, proposals)) for proposals in found]

        return in_batches(rewrite, sentences)

    def needs_rewriting(self, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
        return detection.needs_rewriting(self, sentences, leads, target)

    def describe(self) -> dict[str, list[str]]:
        return {f"Commonest edits, {direction}": edits for direction, edits in self.commonest.items()}

    def propose(self, sentences: list[Sentence], target: int, options: Search) -> list[list[Proposal]]:
        """The distinct proposals for each sentence of a batch, the best first. None where none could pass the floor."""
        return attempts.propose(self, sentences, target, options)

    def written(self, source: Words, found: Found, target: int) -> Words:
        """A script that needs an ending for which there is no rule gives the source."""
        words = follow(found.script, source, self.words, self.endings.get(target))
        return source if REENDED in words else mend(source, words)

    def review(self, sentences: list[Words], styles: np.ndarray, target: int, fit_to_source: bool = False) -> Opinion:
        opinion = self.critic.review(sentences, styles, target, fit_to_source)
        return self.ear.amend(opinion, sentences, styles, target) if self.ear else opinion

    def tempted(self, sentences: list[Words], target: int) -> np.ndarray:
        """Which sentences the student would edit, if it has learnt to leave the target style alone."""
        tempted = np.zeros(len(sentences), bool)
        if target in self.urges and sentences:
            reading = read(self.graphs, self.pieces, [Sentence(words, target) for words in sentences], target)
            effort = Effort(1, 0.0, Tally(edits=self.urges[target]))
            for found in search(self.graphs, reading, np.arange(len(sentences)), effort):
                tempted[found.row] = found.tally.edits > 0
        return tempted
