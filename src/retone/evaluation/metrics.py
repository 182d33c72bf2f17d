"""Scores from per-text statistics, so that any subset or resample is scored by summing them."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from retone.evaluation.normalize import normalize

RESAMPLES = 1_000
Statistics = dict[str, np.ndarray]  # Each is [texts, ...].


class Metrics:
    def __init__(self, language: str, sources: Sequence[str], references: Sequence[Sequence[str]]) -> None:
        self.sources = list(map(normalize, sources))
        # sacrebleu takes None for a missing reference, but needs one for each text.
        columns = list(zip_longest(*([normalize(text) for text in row] or [""] for row in references)))
        bleu = partial(BLEU, tokenize="zh" if language == "zh" else "13a", force=True)
        self.overlaps: dict[str, Any] = {
            "self_bleu": bleu(references=[self.sources]),
            "self_chrf": CHRF(references=[self.sources]),
        }
        if columns:
            self.overlaps |= {"ref_bleu": bleu(references=columns), "chrf": CHRF(references=columns)}

    def signature(self) -> str:
        return str(self.overlaps.get("ref_bleu", self.overlaps["self_bleu"]).get_signature())

    def overlap(self, outputs: Sequence[str], chrf: bool = True) -> Statistics:
        outputs = list(map(normalize, outputs))
        statistics = {"unchanged": np.array([new == old for new, old in zip(outputs, self.sources, strict=True)])}
        for name, metric in self.overlaps.items():
            if chrf or isinstance(metric, BLEU):
                statistics[name] = np.array(metric._extract_corpus_statistics(outputs, None))
        return statistics

    def _scores(self, sums: Statistics, count: int) -> dict[str, float]:
        scores = {}
        for name, total in sums.items():
            if name in self.overlaps:
                scores[name] = self.overlaps[name]._compute_score_from_stats(total.tolist()).score
            elif name == "perplexity":
                scores[name] = math.exp(total[0] / max(total[1], 1))
            else:
                scores[name] = 100 * total.item() / count
        scores["mean"] = (scores["accuracy"] + scores["self_bleu"]) / 2
        if "ref_bleu" in scores:
            scores["g"] = math.sqrt(scores["accuracy"] * scores["ref_bleu"])
        return scores

    def scores(self, statistics: Statistics) -> dict[str, float]:
        sums = {name: column.sum(0) for name, column in statistics.items()}
        return {name: round(value, 2) for name, value in self._scores(sums, len(statistics["accuracy"])).items()}

    def summarize(self, statistics: Statistics) -> dict[str, Any]:
        """Each score, and under "intervals" its 95% bootstrap interval."""
        count = len(statistics["accuracy"])
        values = {name: column.astype(np.float64) for name, column in statistics.items()}
        rng = np.random.default_rng(0)

        def resample() -> dict[str, float]:
            weights = np.bincount(rng.integers(count, size=count), minlength=count) * 1.0
            return self._scores({name: weights @ column for name, column in values.items()}, count)

        scores, draws = self.scores(statistics), [resample() for _ in range(RESAMPLES)]
        intervals = {
            name: np.percentile([draw[name] for draw in draws], [2.5, 97.5]).round(2).tolist() for name in scores
        }
        absent = dict.fromkeys(["ref_bleu", "chrf", "g", "perplexity"])
        return {"texts": count, **absent, **scores, "intervals": intervals}
