"""Regular changes to the ends of words, as from "walks" to "walked", which carry over to words that no pair has.

The student learns only where one is due, and writes REENDED there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from rapidfuzz.distance import Prefix

from retone.text import english
from retone.text.edits import changes
from retone.text.tokens import Words

REENDED = "<ending>"
STEM, LONGEST, CONTEXT = 3, 4, 2  # In letters: the least stem, the most ending, and how much of the stem a rule sees.
LEAST_WORDS = 3  # That a rule must hold for.
LEAST_SHARE = 0.05  # Of the words that pairs write. With less, the student would meet the rules too seldom.


@dataclass
class Endings:
    rules: dict[str, list[str]]  # What each old ending becomes, the commonest first.

    def __call__(self, word: str) -> str | None:
        """By the longest ending that fits. A word of the dictionary must become one, so "sells" gives no "selled"."""
        cuts = range(max(0, len(word) - LONGEST - CONTEXT), len(word) + 1)
        forms = [word[:cut] + ending for cut in cuts for ending in self.rules.get(word[cut:], ())]
        guess = forms[0] if forms and word.isalpha() and not english.spellings(word) else None
        return next(filter(english.spellings, forms), guess)

    @classmethod
    def learn(cls, pairs: Iterable[tuple[Words, Words]]) -> Endings | None:
        """None if few of the pairs' edits are of this kind."""
        edits = [(old[c.start : c.end], new[c.new_start : c.new_end]) for old, new in pairs for c in changes(old, new)]
        kin = Counter(both for edit in edits for both in product(*edit) if _are_kin(*both))
        endings = cls(_rules(kin))
        explained = sum(times for (old, new), times in kin.items() if endings(old) == new)
        return endings if explained > LEAST_SHARE * sum(len(new) for _, new in edits) else None


def _rules(kin: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    stems: dict[tuple[str, str], list[str]] = defaultdict(list)  # For each change of ending.
    for old, new in kin:
        cut = Prefix.similarity(old, new)
        stems[old[cut:], new[cut:]].append(old[:cut])
    seen: Counter[tuple[str, str]] = Counter()
    for (old, new), own in stems.items():
        if len(own) >= LEAST_WORDS:
            seen.update((stem[-size:] + old, stem[-size:] + new) for stem in own for size in range(1, CONTEXT + 1))
        if len({stem[-1] for stem in own}) >= LEAST_WORDS:  # Not "s" to "d", which holds only after an "e".
            seen[old, new] += len(own)
    rules: dict[str, list[str]] = {}
    for (old, new), _ in seen.most_common():
        rules.setdefault(old, []).append(new)
    return rules


def _are_kin(old: str, new: str) -> bool:
    return old != new and Prefix.similarity(old, new) >= max(STEM, len(old) - LONGEST, len(new) - LONGEST)
