"""Quick scores under the model's own detector, for training to report and to tune by."""

from collections.abc import Sequence

import numpy as np

from retone.detector import Detector
from retone.methods.base import Method, Search, Sentence
from retone.text.tokens import Words


def best_rewrites(
    method: Method, sentences: Sequence[Words], source: int, target: int, strength: float = 1
) -> list[Words]:
    """Each sentence's first rewrite or, if it gets none, the sentence itself."""
    results = method.transfer([Sentence(words, source) for words in sentences], target, Search(strength))
    return [found[0].words if found else words for words, found in zip(sentences, results, strict=True)]


def share_in_style(detector: Detector, sentences: Sequence[Words], style: int) -> float:
    return float(np.mean(detector.log_odds(sentences).argmax(1) == style))
