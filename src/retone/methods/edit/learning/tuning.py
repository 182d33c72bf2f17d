"""With real pairs at hand, choose the search's settings on dev."""

import math
import time
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
from sacrebleu.metrics import BLEU

from retone.methods.base import Search, Sentence
from retone.methods.edit.cores import in_batches
from retone.methods.edit.grammar.mending import turns_negation
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.teaching.lessons import Pair
from retone.text.tokens import Words

START = Taste(edit=0.0, delete=-0.8, write=0.7, style=0.3, fit=0.0, least_marker=0.0, beam=4)
NOISE = 0.8  # A gain of less than this many pairs' worth is no reason to move.
STEPS = {"write": 0.3, "delete": -0.4, "edit": 0.7, "style": 0.3, "fit": 0.15}
MAX_STEPS, PASSES = 4, (1, 0.5)  # The second pass takes half steps.


def tune(editor: Editor, dev: list[Pair], spared: list[Pair], target: int, seconds: float, few: bool) -> Taste:
    """Climb towards the taste whose rewrites are most like the real ones, in wording and in style.

    The critic has met the pairs that were spared from training, so only dev's can speak of style.
    """
    deadline, pairs = time.monotonic() + seconds, dev + spared
    best = replace(START, negation=_negation_worth(pairs), usual_fit=editor.tastes[target].usual_fit)
    if target in editor.watches:  # The climb would leave insults in, and gaps, for the sake of a closer wording.
        return replace(best, delete=-0.3, write=0.3, style=0.4, fit=0.5, beam=2)
    if few:  # A student that knows few words would be pushed to write any, for the sake of the length.
        best = replace(best, write=0.25, drop=-4.0, few=True)
    sources = [Sentence(pair.source, pair.source_style) for pair in pairs]
    styles = np.array([pair.source_style for pair in dev])
    bleu = BLEU(tokenize="none", force=True, references=[[" ".join(pair.rewrite) for pair in pairs]])

    def in_style(sentences: list[Words]) -> float:
        return float(np.mean(editor.critic.review(sentences[: len(dev)], styles, target).margin > 0))

    @cache
    def score(taste: Taste) -> float:
        propose = partial(replace(editor, tastes={target: taste}).propose, target=target, options=Search())
        outputs = [proposals[0].words for proposals in in_batches(propose, sources)]
        wording = bleu.corpus_score([" ".join(words) for words in outputs], None).score
        return wording * min(1, in_style(outputs) / real) ** 0.3

    real = max(in_style([pair.rewrite for pair in pairs]), 0.01)
    best_score = score(best)
    for size, (name, step) in product(PASSES, STEPS.items()):
        for direction in (size * step, -size * step):
            before = best
            for _ in range(MAX_STEPS):
                taste = replace(best, **{name: round(getattr(best, name) + direction, 2)})
                if (
                    taste.style <= 0
                    or taste.fit < 0
                    or time.monotonic() > deadline
                    or (found := score(taste)) <= best_score * (1 + NOISE / len(pairs))
                ):
                    break
                best, best_score = taste, found
            if best != before:
                break
    return best


def _negation_worth(pairs: list[Pair]) -> float:
    """Where real rewrites seldom gain or lose a negation, one must not be written because it sounds like the style."""
    turned = sum(turns_negation(pair.source, pair.rewrite) for pair in pairs)
    return round(min(0.0, 2 * math.log((turned + 1) / (len(pairs) - turned + 1))), 2)
