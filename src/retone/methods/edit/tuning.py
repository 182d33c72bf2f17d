"""With real pairs at hand, choose the search's settings on dev."""

import time
from dataclasses import replace
from functools import cache

import numpy as np
from rapidfuzz.distance import Indel
from sacrebleu.metrics import BLEU

from retone.methods.base import Search, Sentence
from retone.methods.edit.confidence import chance
from retone.methods.edit.editor import Editor, Taste
from retone.methods.edit.lessons import Pair
from retone.text.tokens import Words

START = Taste(edit=0.0, delete=-0.4, write=0.4, style=0.3, fit=0.0, least_marker=0.0)
STEPS = {"delete": -0.4, "write": 0.4, "edit": 0.7, "style": 0.3}
MAX_STEPS, PASSES = 4, 2


def tune(editor: Editor, pairs: list[Pair], target: int, seconds: float) -> Taste:
    """Climb towards the taste whose rewrites are most like the real ones, in wording and in style."""
    deadline = time.monotonic() + seconds
    sources = [Sentence(pair.source, pair.source_style) for pair in pairs]
    styles = np.array([pair.source_style for pair in pairs])
    bleu = BLEU(tokenize="none", force=True, references=[[" ".join(pair.rewrite) for pair in pairs]])

    def in_style(sentences: list[Words]) -> float:
        return float(np.mean(editor.critic.review(sentences, styles, target).margin > 0))

    @cache
    def score(taste: Taste) -> float:
        found = replace(editor, tastes={target: taste}).propose(sources, target, Search())
        outputs = [proposals[0].words for proposals in found]
        wording = bleu.corpus_score([" ".join(words) for words in outputs], None).score
        return wording * min(1, in_style(outputs) / real) ** 0.3

    real = max(in_style([pair.rewrite for pair in pairs]), 0.01)
    best, best_score = START, score(START)
    for name, step in [*STEPS.items()] * PASSES:
        for direction in (step, -step):
            before = best
            for _ in range(MAX_STEPS):
                taste = replace(best, **{name: round(getattr(best, name) + direction, 2)})
                # A gain within the noise of a few hundred pairs is no reason to move.
                if taste.style <= 0 or time.monotonic() > deadline or (found := score(taste)) <= best_score * 1.002:
                    break
                best, best_score = taste, found
            if best != before:
                break
    return replace(best, ease=_ease(replace(editor, tastes={target: best}), pairs, target))


def _ease(editor: Editor, pairs: list[Pair], target: int) -> float:
    """Heavy rewriting is not thereby bad. Shift the confidence until, on average, it is the share of rewrites
    that are in the target style and no further from the real one than their source was."""
    found = editor.propose([Sentence(pair.source, pair.source_style) for pair in pairs], target, Search())
    changed = [(pair, best) for pair, (best, *_) in zip(pairs, found, strict=True) if best.words != pair.source]
    if not changed:
        return 0.0
    good = [
        best.margin > 0 and Indel.distance(best.words, pair.rewrite) <= Indel.distance(pair.source, pair.rewrite)
        for pair, best in changed
    ]
    odds, ceiling = np.array([(best.odds, best.ceiling) for _, best in changed]).T
    return min(
        np.arange(0, 16, 0.25).tolist(),
        key=lambda ease: abs(np.mean(chance(odds + ease) * ceiling) - np.mean(good)) + ease / 200,
    )
