"""Scores any number of systems on one test set. Each model is loaded once, when it is first needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from retone.corpus.read import Corpus
from retone.errors import unknown
from retone.evaluation.judges import KINDS, Judge, get_judge
from retone.evaluation.metrics import Metrics, Statistics
from retone.evaluation.systems import System
from retone.evaluation.testset import Direction
from retone.text.lexicon import languages_of
from retone.text.tokens import tokenize

if TYPE_CHECKING:
    from retone.evaluation.fluency import Fluency


@dataclass(frozen=True)
class Measures:
    judge: str = "bert"
    judge_model: str | None = None
    perplexity: bool = True
    fluency_model: str | None = None

    def __post_init__(self) -> None:
        if self.judge not in KINDS:
            raise unknown("judge", self.judge, KINDS)


class Scorer:
    def __init__(self, corpus: Corpus, directions: list[Direction], measures: Measures, device: str = "auto") -> None:
        self.corpus, self.directions, self.measures, self.device = corpus, directions, measures, device
        self.sources = [text for direction in directions for text in direction.texts]
        self.references = [row for direction in directions for row in direction.references]
        sample = self.sources[:: len(self.sources) // 500 + 1]
        self.language = next(iter(languages_of(tokenize(text).words for text in sample)), "en")
        self._owners = np.repeat(np.arange(len(directions)), [len(direction.texts) for direction in directions])
        self._targets = np.array([corpus.styles.index(direction.target) for direction in directions])[self._owners]

    @cached_property
    def metrics(self) -> Metrics:
        return Metrics(self.language, self.sources, self.references)

    @cached_property
    def judge(self) -> Judge:
        return get_judge(self.measures.judge, self.corpus, self.language, self.measures.judge_model, self.device)

    @cached_property
    def fluency(self) -> Fluency | None:
        if not self.measures.perplexity:
            return None
        from retone.evaluation.fluency import MODELS, Fluency

        return Fluency(self.measures.fluency_model or MODELS[self.language], self.device)

    def point(self, outputs: list[str]) -> dict[str, float]:
        """Only accuracy and BLEU, with no intervals: a place on the curve of style against content."""
        return self.metrics.scores(self._statistics(outputs, chrf=False))

    def row(self, system: System) -> dict[str, Any]:
        """Every score with its interval, overall and under "directions"."""
        # Fluency comes first, so that a wrong --fluency-model is refused before a judge is trained.
        surprise = {"perplexity": self.fluency.surprise(system.outputs)} if self.fluency else {}
        flags = {name: np.array(values) for name, values in system.flags.items()}
        statistics = flags | self._statistics(system.outputs, chrf=True) | surprise
        parts = [
            {
                "direction": direction.name,
                **self.metrics.summarize({name: values[self._owners == at] for name, values in statistics.items()}),
            }
            for at, direction in enumerate(self.directions)
        ]
        return {"system": system.name, **self.metrics.summarize(statistics), **self._method, "directions": parts}

    def _statistics(self, outputs: list[str], chrf: bool) -> Statistics:
        return self.metrics.overlap(outputs, chrf) | {"accuracy": self.judge.classify(outputs) == self._targets}

    @cached_property
    def _method(self) -> dict[str, Any]:
        # The judge's own accuracy is on the inputs or, where they have no style, on dev.
        styles = self.corpus.styles
        labelled = {d.source: d.texts for d in self.directions if d.source in styles} or self.corpus.dev
        right = [self.judge.classify(texts) == styles.index(style) for style, texts in labelled.items()]
        return {
            "judge": self.measures.judge,
            "judge_accuracy": round(100 * float(np.concatenate(right).mean()), 2),
            "bleu_signature": self.metrics.signature(),
            "perplexity_measure": self.fluency and self.fluency.label,
        }
