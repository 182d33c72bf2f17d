"""Tell the words that judge from those that name a topic, by what a negation does to them.

"Greasy" leans to one style and "not greasy" to the other, while "refund" and "no refund" lean the same way.
Counting the two uses apart also finds words whose uses would otherwise cancel out.
"""

from typing import NamedTuple

import numpy as np

from retone.methods.edit.grammar import scope
from retone.methods.edit.study.usage import Usage, leanings_of

LEAST_TURNED = 0.35  # The share of clear markers that a negation must turn for the styles to count as opposites.
CLEAR, ATTESTED = 0.5, 3
NEGATED_SHARE = (0.01, 0.06)  # From a word that is negated only by chance, to one that people use that way.
TURNED, COUNTED, PRIOR = 0.6, 0.9, 8  # "Not bad" says less than "bad". The guess weighs as much as so many uses.
STRONG, LEAST_TURN = 3.0, 0.3  # In log-odds, and as a share: a negation turns such a mark whatever the counts say.


class Polarity(NamedTuple):
    leanings: np.ndarray  # [words, styles], of the uses that are not negated.
    contrasts: np.ndarray  # Likewise, as strong as both uses are. Zero unless they lean opposite ways.
    denied: np.ndarray  # Likewise, of the negated uses.
    seen: np.ndarray  # [words, 1]: how many those are. NaN for the small words that a negation passes over.

    def negate(self, words: list[str], marks: np.ndarray) -> np.ndarray:
        """The marks of the words when negated: as counted or, for want of counts, the opposite of their own."""
        turned = COUNTED * self.denied - TURNED * marks * PRIOR / (self.seen + PRIOR)
        # "Not rude, but slow" is common in complaints, and yet "not rude" is no complaint.
        too_little = (turned * marks).sum(1) > -LEAST_TURN * (marks**2).sum(1)
        turned = np.where((too_little & (np.ptp(marks, axis=1) > STRONG))[:, None], -LEAST_TURN * marks, turned)
        # A word that holds its own negation, such as 不怎么样, is not turned by it.
        return np.where([[word[0] in scope.NEGATORS] for word in words], marks, turned)


def learn_polarity(usage: Usage) -> Polarity | None:
    """None if the styles are not opposites: a negated insult is still an insult."""
    roles = scope.word_roles(usage.vocabulary.words)
    heads = [stream[scope.negated(roles[stream]) & (roles[stream] == scope.OTHER)] for stream in usage.streams]
    counts, denials = usage.counts(), np.stack([np.bincount(words, minlength=len(roles)) for words in heads], 1)
    affirmed, denied = leanings_of(counts - denials, counts.sum(0)), leanings_of(denials, denials.sum(0) + 1)
    strength, seen = np.linalg.norm(affirmed, axis=1).clip(1e-6), denials.sum(1)
    agreement = (affirmed * denied).sum(1) / strength
    clear = (strength > CLEAR) & (seen >= ATTESTED)
    if not clear.any() or np.average(agreement[clear] < 0, weights=seen[clear] ** 0.5) < LEAST_TURNED:
        return None

    usual = np.interp(seen / (counts.sum(1) + 20), NEGATED_SHARE, (0, 1))
    contrasts = affirmed * (2 * usual * np.sqrt(-agreement.clip(max=0) / strength))[:, None]
    # A negation leans one way itself, which is half forgiven here.
    fair = (denied + leanings_of(denials, counts.sum(0))) / 2
    return Polarity(affirmed, contrasts, fair, np.where(roles == scope.OTHER, seen, np.nan)[:, None])
