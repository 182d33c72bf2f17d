"""Each script that a search found, as a proposal: its words, its rank among the others, and its confidence."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from retone.methods.base import Sentence
from retone.methods.edit.grammar.mending import turns_negation
from retone.methods.edit.grammar.slips import slip_cost
from retone.methods.edit.judging.critic import Opinion, words_and_styles
from retone.methods.edit.judging.leftovers import half_flipped, keeps_a_verdict
from retone.methods.edit.rewriting.confidence import Signs, chance, spoken_lengths
from retone.methods.edit.rewriting.drift import drift
from retone.methods.edit.rewriting.retries import HALF_FLIP
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.student.search import LIKELIHOOD, Found
from retone.text.tokens import Words

if TYPE_CHECKING:
    from retone.methods.edit.rewriting.editor import Editor

ENOUGH_MARGIN, RESIDUE = 2.5, 2.0
# What it costs to fall short of the least margin, and how much more beside a trusted student, where style weighs less.
SHORTFALL, TRUSTED_SHORTFALL = 1.0, 2.1


class Proposal(NamedTuple):
    words: Words
    score: float
    confidence: float
    promise: float  # The confidence, but for any ceiling on it.
    margin: float
    residue: float
    fit: float


class Appraiser:
    """For one batch of sentences."""

    def __init__(self, editor: Editor, sentences: list[Sentence], target: int, taste: Taste) -> None:
        self.editor, self.sentences, self.target, self.taste = editor, sentences, target, taste
        sources, self.styles = words_and_styles(sentences)
        self.before = editor.review(sources, self.styles, target, fit_to_source=True)
        self.lengths = spoken_lengths(sources)

    def __call__(self, found: list[Found], most: np.ndarray) -> list[Proposal]:
        """`most` is a ceiling on the confidence, for each sentence of the batch."""
        editor, taste, calibration = self.editor, self.taste, self.editor.calibration
        rows, tally = [item.row for item in found], np.array([item.tally for item in found])
        sources = [self.sentences[row].words for row in rows]
        rewrites = [editor.written(*both, self.target) for both in zip(sources, found, strict=True)]
        after = self._review(rows, rewrites)
        fit = after.fit - self.before.fit[rows] - slip_cost(sources, rewrites)
        dropped, made_up = drift(editor.critic, sources, rewrites, self.target) if taste.paired else (0.0, 0.0)

        scores = tally @ np.array(taste.worth()) + taste.style * self._style(after) + taste.fit * fit.clip(max=2)
        scores += taste.drop * dropped
        if taste.negation:
            scores += taste.negation * np.array(list(map(turns_negation, sources, rewrites, strict=True)))

        lengths = self.lengths[rows]
        fluency = fit / lengths
        if taste.usual_fit is not None:
            fluency += self.before.fit[rows] / lengths - taste.usual_fit
        signs = Signs(
            surprise=np.log(1 - tally[:, LIKELIHOOD]),
            length=np.log(lengths),
            clarity=(-self.before.margin[rows]).clip(-2, 6),
            fluency=fluency.clip(-3, 1),
            smoothness=fit.clip(-12, 2),
            margin=after.margin.clip(max=6),
            residue=after.residue,
            dropped=np.log1p(dropped),
            made_up=np.log1p(made_up),
        )
        promise = chance(calibration.log_odds(signs))
        columns = scores, promise * calibration.cleanness(after) * most[rows], promise, after.margin, after.residue, fit
        return list(map(Proposal, rewrites, *(column.tolist() for column in columns), strict=True))

    def _review(self, rows: list[int], rewrites: list[Words]) -> Opinion:
        """The critic's and the ear's opinion, with the residue that both of them miss."""
        critic, own = self.editor.critic, [self.sentences[row] for row in rows]
        opinion = self.editor.review(rewrites, self.styles[rows], self.target)
        left = half_flipped(critic, own, rewrites, self.target) | keeps_a_verdict(critic, own, rewrites, opinion)
        opinion.residue += HALF_FLIP * left
        if watch := self.editor.watches.get(self.target):
            opinion.residue += watch.suspects(rewrites)
        return opinion

    def _style(self, opinion: Opinion) -> np.ndarray:
        taste, style = self.taste, -np.logaddexp(0, ENOUGH_MARGIN - opinion.margin) - RESIDUE * opinion.residue
        if not taste.paired:
            style -= (SHORTFALL + TRUSTED_SHORTFALL * taste.trust) * (taste.least_margin - opinion.margin).clip(0)
        return style
