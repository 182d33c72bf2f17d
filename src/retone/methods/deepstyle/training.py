"""Embed the graph, then train the generator and the embeddings together to rebuild sentences with gaps."""

from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.base import TrainingData
from retone.methods.deepstyle import graph
from retone.methods.deepstyle.network import Generator
from retone.methods.deepstyle.settings import Settings
from retone.methods.deepstyle.transfer import DeepStyle, hide_markers
from retone.methods.seq2seq.task import Rebuilding
from retone.nn.loop import exponential_decay
from retone.run import Run
from retone.text.tokens import is_lexical

GAINS = (0.4, 3.0)  # Each sentence is hidden with a gain from this range, the low ones more often.
DOUBT = 10  # A word seen this often is believed to lean half as far as it seems to.


class Training(Rebuilding):
    network: Generator
    settings: Settings
    network_class = Generator
    default_steps = 4_000
    decay = staticmethod(exponential_decay)

    @torch.no_grad()
    def pretrain(self, run: Run) -> None:
        settings, network, words = self.settings, self.network, len(self.vocabulary)
        if settings.markers == "counts":
            network.leans.copy_(self._leans(self.log_rates))
        if "graph" not in (settings.embeddings, settings.markers):
            return
        rng = np.random.default_rng(run.seed)
        edges = graph.build(self.train, words, settings.alpha, rng)
        walks = graph.walk(edges, settings.walks, settings.walk_length, rng)
        vectors, contexts = graph.embed(walks, edges.shape[0], settings.width, run.seed, run.seconds(0.1))
        if settings.markers == "graph":
            network.leans.copy_(self._leans(vectors[words:] @ contexts[:words].T))
        if settings.embeddings == "graph":
            start = functional.normalize(torch.from_numpy(vectors - vectors.mean(0))) * settings.width**0.5 / 2
            # Keep some of the random start: walks leave rare words too alike to be copied.
            network.vectors.add_(start[:words]).mul_(0.5**0.5)
            network.labels.weight.copy_(start[words:])

    def _leans(self, nearness: np.ndarray) -> Tensor:
        """From nearness to each label [styles, words], in standard deviations over the corpus's running words."""
        seen = self.counts.sum(0)
        nearness = nearness - np.average(nearness, 1, seen)[:, None]
        leans = (nearness - nearness.mean(0)) * seen / (seen + DOUBT)
        leans *= list(map(is_lexical, self.vocabulary.words))  # Marks and placeholders are never hidden.
        return torch.from_numpy(leans / max(np.average(leans**2, 1, seen).mean() ** 0.5, 1e-9))

    @cached_property
    def leans(self) -> Tensor:
        return self.network.leans.cpu()

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        gains = torch.empty(len(words), 1).uniform_(*np.log(GAINS)).exp()
        shown = hide_markers(words, self.leans[styles[:, None], words], gains).minimum(self.noisy(words))
        return self.network.rebuilding_loss(words, self.network.start(shown, self.network.labels(styles)))

    def writer(self) -> DeepStyle:
        return DeepStyle(self.network, self.vocabulary, self.data.detector, self.settings.gain)


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
