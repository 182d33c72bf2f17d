"""Rewriting with a trained network: words to ids, a search for the best output, and ids back to words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from retone.detector import MARGIN, Detector
from retone.methods.base import Candidate, Search, Sentence
from retone.methods.seq2seq.network import Network
from retone.methods.seq2seq.search import Ids, decode
from retone.nn.batching import batches_by_length
from retone.nn.decoding import State
from retone.nn.vocabulary import Vocabulary
from retone.text import chinese
from retone.text.edits import keeps_protected
from retone.text.tokens import Words

BATCH_WORDS = 4_000


class Batch(NamedTuple):
    words: Tensor
    styles: Tensor
    encoded: State

    def only(self, rows: Tensor) -> Batch:
        return Batch(self.words[rows], self.styles[rows], tuple(part[rows] for part in self.encoded))


@dataclass
class Writer(ABC):
    network: Any
    vocabulary: Vocabulary
    detector: Detector
    gain: float | None = 1.0  # Multiplies the strength. With None, each sentence takes the least of `tries` that works.

    network_class: ClassVar[type[Network]]
    rebuilds_at_zero: ClassVar[bool] = False  # Whether strength 0 still passes a sentence through the network.
    lead: ClassVar[float] = 0.0  # In log-odds: how surely the detector must find a try in the target style.

    @property
    def tries(self) -> Sequence[float]:
        return (1.0,)

    def encode(self, words: Tensor) -> State:
        """Whatever is the same for every try."""
        return ()

    @abstractmethod
    def start(self, batch: Batch, target: int, strength: float) -> State:
        """The state from which the decoder is to write these sentences in the target style."""

    def write(self, batch: Batch, target: int, strength: float, beam: int) -> list[list[Ids]]:
        """The outputs for each sentence, the best first."""
        return decode(self.network, batch.words, self.start(batch, target, strength), beam)

    @property
    def min_confidence(self) -> float:
        return 1 / len(self.detector.table.totals)

    @property
    def spares_names(self) -> bool:
        return False  # It seldom writes a protected span back.

    @property
    def reads_as_typed(self) -> bool:
        return True

    @property
    def forbidden(self) -> dict[int, list[str]]:
        return {}

    def needs_rewriting(self, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
        return leads >= MARGIN

    def describe(self) -> dict[str, list[str]]:
        weights = sum(weight.numel() for weight in self.network.parameters())
        return {"Network": [f"{weights:,} weights, {len(self.vocabulary):,} words"]}

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if search.strength == 0 and not self.rebuilds_at_zero:
            return [[Candidate(sentence.words)] for sentence in sentences]
        gains = self.tries if self.gain is None and search.strength else [self.gain or 1]
        beam = max(search.beam or 1, search.alternatives)
        found = self._rewrite(sentences, target, [search.strength * gain for gain in gains], beam)
        return [list(map(Candidate, outputs)) for outputs in found]

    def rebuild(self, sentences: Sequence[Words], style: int) -> list[Words]:
        """What the network makes of sentences when it is asked for their own style."""
        found = self._rewrite([Sentence(words, style) for words in sentences], style, [1], 1)
        return [outputs[0] if outputs else [] for outputs in found]

    @torch.inference_mode()
    def _rewrite(
        self, sentences: Sequence[Sentence], target: int, strengths: list[float], beam: int
    ) -> list[list[Words]]:
        """Try each strength in turn on the sentences that the detector does not yet find in the target style."""
        sources = [chinese.group(sentence.words) for sentence in sentences]
        ids = [self.vocabulary.encode(words, s.names) for words, s in zip(sources, sentences, strict=True)]
        results: list[list[Words]] = [[] for _ in sentences]
        best = np.full(len(sentences), -np.inf)
        for rows in batches_by_length(list(map(len, ids)), BATCH_WORDS // beam, exact=True):
            words, styles = torch.tensor([ids[at] for at in rows]), torch.tensor([sentences[at].style for at in rows])
            batch = Batch(words, styles, self.encode(words))
            for strength in strengths:
                written = zip(rows, self.write(batch, target, strength, beam), strict=True)
                found = [self._spell(outputs, sources[at], ids[at]) for at, outputs in written]
                for at, outputs, lead in zip(rows, found, self._leads(found, target), strict=True):
                    if outputs and lead > best[at]:
                        results[at], best[at] = outputs, lead
                if not (short := best[rows] <= self.lead).any():
                    break
                rows, batch = rows[short], batch.only(torch.from_numpy(short))
        return results

    def _spell(self, outputs: list[Ids], source: Words, source_ids: Ids) -> list[Words]:
        decoded = (self.vocabulary.decode(output, source, source_ids) for output in outputs)
        return [chinese.ungroup(words) for words in decoded if words and keeps_protected(source, words)]

    def _leads(self, found: list[list[Words]], target: int) -> np.ndarray:
        scores = self.detector.log_odds([outputs[0] if outputs else [] for outputs in found])
        return scores[:, target] - np.delete(scores, target, 1).max(1)

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        self.network.save(folder)

    def load_more(self, folder: Path) -> None:  # noqa: B027
        """Read whatever else `save` wrote."""

    @classmethod
    def load(cls, folder: Path, settings: Any, device: str, detector: Detector | None = None) -> Self:
        detector = detector or Detector.load(folder)
        network = cls.network_class.load(folder, settings, len(detector.table.totals), device)
        writer = cls(network, Vocabulary.load(folder), detector, getattr(settings, "gain", 1.0))
        writer.load_more(folder)
        return writer
