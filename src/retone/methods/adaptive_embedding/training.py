"""The loss of rebuilding trains the autoencoder, and the classifier's loss trains the style embeddings."""

from pathlib import Path

import numpy as np
from torch import Tensor

from retone.methods.adaptive_embedding.network import Autoencoder
from retone.methods.adaptive_embedding.settings import Settings
from retone.methods.adaptive_embedding.transfer import AdaptiveEmbedding
from retone.methods.base import TrainingData
from retone.methods.seq2seq.task import Rebuilding
from retone.run import Run

GAINS = np.geomspace(1, 100, 41).round(2).tolist()


class Training(Rebuilding):
    network: Autoencoder
    settings: Settings
    network_class = Autoencoder
    default_steps = 4_000

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        network = self.network
        codes = network.encode(self.noisy(words))
        rebuilding = network.rebuilding_loss(words, network.start(codes + network.labels(styles).detach()))
        return rebuilding + self.style_loss(codes.detach() @ network.labels.weight.T, styles)

    def writer(self) -> AdaptiveEmbedding:
        return AdaptiveEmbedding(self.network, self.vocabulary, self.data.detector, self.settings.gain)

    def finish(self, run: Run) -> AdaptiveEmbedding:
        writer = self.writer()
        writer.calibrate(GAINS, self.data, run)
        return writer


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
