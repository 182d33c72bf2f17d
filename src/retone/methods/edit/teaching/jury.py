"""The careful verdict on made pairs, which training can afford and rewriting cannot.

The weights come from a logistic regression on model-labelled rewrites; docs/edit.md gives the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retone.methods.edit.grammar.slips import slip_cost
from retone.methods.edit.judging.critic import Critic, Opinion
from retone.methods.edit.judging.ear import Ear
from retone.methods.edit.student.search import best_of_each
from retone.methods.edit.study.gaps import Gaps
from retone.methods.edit.study.meaning import Meaning
from retone.text.tokens import Words, is_lexical

FIT, GAPS, STYLE, RESIDUE, TRACE, CONTENT = 0.33, 0.4, 0.3, 1.0, 2.5, 0.6
ENOUGH_MARGIN, LEAST_MARGIN, LEAST_GAIN, MOST_RESIDUE = 2.5, -1.0, 2.0, 0.3
REACHED = 1.0  # Where topics hold the right rewrite back, no lesson is better than the nonsense that gets through.
MOST_GAIN = 1.0  # In fit. A rewrite that is far likelier than its source has become a commonplace.
LUCK = 0.2  # Noise, so that not every "bad" becomes the same "good".
MARKER = 0.9  # The stronger the source's marker, the likelier that it has a true opposite.


class Lesson(NamedTuple):
    source: Words
    rewrite: Words
    quality: float


class Entry(NamedTuple):
    owner: int  # Which sentence it rewrites.
    words: Words
    credit: float  # What its maker thinks of it, in the jury's units.


@dataclass
class Jury:
    critic: Critic
    ear: Ear
    meaning: Meaning
    gaps: Gaps

    def review(self, sentences: Sequence[Words], source: int, target: int) -> Opinion:
        return self.ear.amend(self.critic.review(sentences, source, target), sentences, source, target)

    def choose(
        self, sentences: list[Words], entries: list[Entry], source: int, target: int, rng: np.random.Generator
    ) -> list[Lesson | None]:
        """The best entry for each sentence, if it reaches the target style."""
        lessons: list[Lesson | None] = [None] * len(sentences)
        entries = [e for e in entries if e.words != sentences[e.owner] and any(map(is_lexical, e.words))]
        if not entries:
            return lessons
        owners, credits = np.array([e.owner for e in entries]), np.array([e.credit for e in entries])
        originals, rewrites = [sentences[e.owner] for e in entries], [e.words for e in entries]
        before, after = self.review(sentences, source, target), self.review(rewrites, source, target)
        scores = (
            credits
            + FIT * (after.fit - before.fit[owners] - slip_cost(originals, rewrites)).clip(max=MOST_GAIN)
            - GAPS * (self.gaps.cost(rewrites) - self.gaps.cost(sentences)[owners]).clip(-MOST_GAIN)
            - STYLE * np.logaddexp(0, ENOUGH_MARGIN - after.margin)
            - RESIDUE * after.residue
            - TRACE * after.trace
            - CONTENT * np.array(list(map(self.meaning.changed, originals, rewrites, strict=True)))
        )
        quality = scores + MARKER * before.strongest().clip(max=1)[owners]
        scores += LUCK * rng.gumbel(size=len(scores))
        reached = after.margin > (before.margin[owners] + LEAST_GAIN).clip(LEAST_MARGIN)
        reached &= after.residue <= MOST_RESIDUE
        for at in best_of_each(owners, scores + REACHED * reached, 1):
            if reached[at]:
                lessons[owners[at]] = Lesson(sentences[owners[at]], entries[at].words, float(quality[at]))
        return lessons
