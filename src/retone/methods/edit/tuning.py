"""With real pairs at hand, choose the search's settings on dev."""

import time
from dataclasses import replace

import numpy as np
from sacrebleu.metrics import BLEU

from retone.methods.base import Search, Sentence
from retone.methods.edit.editor import Editor, Taste
from retone.methods.edit.lessons import Pair
from retone.text.tokens import Words

START = Taste(edit=0.0, write=0.0, style=0.3, fit=0.0)
STEPS = {"write": 0.4, "edit": 0.7, "style": 0.3}
MAX_STEPS = 4


def tune(editor: Editor, pairs: list[Pair], target: int, seconds: float) -> Taste:
    """Climb towards the taste whose rewrites are most like the real ones, in wording and in style."""
    deadline = time.monotonic() + seconds
    sources = [Sentence(pair.source, pair.source_style) for pair in pairs]
    styles = np.array([pair.source_style for pair in pairs])
    bleu = BLEU(tokenize="none", force=True, references=[[" ".join(pair.rewrite) for pair in pairs]])

    def in_style(sentences: list[Words]) -> float:
        return float(np.mean(editor.critic.review(sentences, styles, target).margin > 0))

    def score(taste: Taste) -> float:
        found = replace(editor, tastes={target: taste}).propose(sources, target, Search())
        outputs = [proposals[0].words for proposals in found]
        wording = bleu.corpus_score([" ".join(words) for words in outputs], None).score
        return wording * min(1, in_style(outputs) / real) ** 0.3

    real = max(in_style([pair.rewrite for pair in pairs]), 0.01)
    best, best_score = START, score(START)
    for name, step in STEPS.items():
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
    return best
