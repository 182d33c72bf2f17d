"""Rewriting with a trained network: words to ids, a search for the best output, and ids back to words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.detector import MARGIN, Detector
from retone.methods.base import Candidate, Search, Sentence
from retone.methods.seq2seq.network import Network
from retone.nn.batching import batches_by_length
from retone.nn.decoding import State, beam_search
from retone.nn.vocabulary import SPECIAL, Vocabulary
from retone.text import chinese
from retone.text.edits import keeps_protected
from retone.text.tokens import Words

BATCH_WORDS = 4_000
COMMON_WORDS = 2_000  # The decoder chooses among so many of the commonest words, and those of its input.

Ids = list[int]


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

    @abstractmethod
    def start(self, words: Tensor, styles: Tensor, target: int, strength: float) -> State:
        """The state from which the decoder is to write these sentences in the target style."""

    @property
    def min_confidence(self) -> float:
        return 1 / len(self.detector.table.totals)

    def needs_rewriting(self, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
        return leads >= MARGIN

    def describe(self) -> dict[str, list[str]]:
        weights = sum(weight.numel() for weight in self.network.parameters())
        return {"Network": [f"{weights:,} weights, {len(self.vocabulary):,} words"]}

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        if search.strength == 0 and not self.rebuilds_at_zero:
            return [[Candidate(sentence.words)] for sentence in sentences]
        beam = max(search.beam or 1, search.alternatives)
        results: list[list[Words]] = [[] for _ in sentences]
        best, short = np.full(len(sentences), -np.inf), np.arange(len(sentences))
        for gain in self.tries if self.gain is None and search.strength else [self.gain or 1]:
            found = self._attempt([sentences[at] for at in short], target, search.strength * gain, beam)
            scores = self.detector.log_odds([outputs[0] if outputs else [] for outputs in found])
            leads = scores[:, target] - np.delete(scores, target, 1).max(1)
            for at, outputs, lead in zip(short, found, leads, strict=True):
                if outputs and lead > best[at]:
                    results[at], best[at] = outputs, lead
            if not len(short := short[best[short] <= self.lead]):
                break
        return [list(map(Candidate, outputs)) for outputs in results]

    def rebuild(self, sentences: Sequence[Words], style: int) -> list[Words]:
        """What the network makes of sentences when it is asked for their own style."""
        found = self._attempt([Sentence(words, style) for words in sentences], style, 1, 1)
        return [outputs[0] if outputs else [] for outputs in found]

    @torch.inference_mode()
    def _attempt(self, sentences: Sequence[Sentence], target: int, strength: float, beam: int) -> list[list[Words]]:
        sources = [chinese.group(sentence.words) for sentence in sentences]
        ids = [self.vocabulary.encode(words, s.names) for words, s in zip(sources, sentences, strict=True)]
        results: list[list[Words]] = [[] for _ in sentences]
        for batch in batches_by_length(list(map(len, ids)), BATCH_WORDS // beam, exact=True):
            words, styles = torch.tensor([ids[at] for at in batch]), torch.tensor([sentences[at].style for at in batch])
            for at, outputs in zip(batch, self.write(words, styles, target, strength, beam), strict=True):
                decoded = (chinese.ungroup(self.vocabulary.decode(output, sources[at], ids[at])) for output in outputs)
                results[at] = [output for output in decoded if output and keeps_protected(sources[at], output)]
        return results

    def write(self, words: Tensor, styles: Tensor, target: int, strength: float, beam: int) -> list[list[Ids]]:
        """The outputs for each sentence of a batch, the best first."""
        return self.search(words, self.start(words, styles, target, strength), beam)

    def search(self, words: Tensor, state: State, beam: int) -> list[list[Ids]]:
        """Decode, choosing among the common words and the row's own. That is quick, and makes up no rare word."""
        network, length = self.network, words.shape[1]
        common = min(COMMON_WORDS, len(self.vocabulary))
        common_vectors, common_bias = network.vectors[:common], network.word_bias[:common].clone()
        common_bias[1 : len(SPECIAL)] = -torch.inf  # A placeholder that the source lacks would stand for nothing.
        own = words.to(network.device)
        listed = (own < common) & (own >= len(SPECIAL)) | (own[:, :, None] == own[:, None]).tril(-1).any(2)
        own_bias = network.word_bias[own].masked_fill(listed, -torch.inf)

        def step(choices: Tensor, state: State) -> tuple[Tensor, State]:
            own, own_vectors, own_bias = state[:3]
            previous = choices.where(choices < common, own.gather(1, (choices[:, None] - common).clamp_min(0))[:, 0])
            outputs, following = network.decode(network.vectors[previous[:, None]], state[3:])
            logits = functional.linear(outputs[:, 0], common_vectors, common_bias)
            return torch.cat([logits, (own_vectors * outputs).sum(2) + own_bias], 1), (*state[:3], *following)

        found = beam_search(step, (own, network.vectors[own], own_bias, *state), beam, 2 * length + 4)
        return [
            [[choice if choice < common else row[choice - common] for choice in output] for output in outputs]
            for row, outputs in zip(words.tolist(), found, strict=True)
        ]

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
