"""Train the autoencoder: the loss of rebuilding each sentence, plus alpha times the classifier's."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.base import TrainingData
from retone.methods.seq2seq.task import Rebuilding
from retone.methods.whitening.network import Autoencoder
from retone.methods.whitening.settings import Settings
from retone.methods.whitening.transfer import STYLE_SENTENCES, Whitening
from retone.nn.words import cbow_vectors
from retone.run import Run

GAINS = np.geomspace(1, 5, 25).round(2).tolist()


class Training(Rebuilding):
    network: Autoencoder
    settings: Settings
    network_class = Autoencoder
    default_steps = 18_000

    def pretrain(self, run: Run) -> None:
        size, width = self.network.vectors.shape
        self.network.vectors.copy_(
            _spread(cbow_vectors(self.train.to_lists(), size, width, run.seed, run.seconds(0.1)))
        )

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        codes, memory = self.network.encode(self.noisy(words))
        classifying = self.style_loss(self.network.classify(codes), styles)
        return (
            self.network.rebuilding_loss(words, self.network.start(codes, memory)) + self.settings.alpha * classifying
        )

    def writer(self, sentences: int = 4_000) -> Whitening:
        """The method as it stands, with its styles measured on about so many sentences in all."""
        writer = Whitening(self.network, self.vocabulary, self.data.detector, self.settings.gain)
        each = min(STYLE_SENTENCES, sentences // len(self.grouped))
        writer.styles = [writer.style_of(style[:: len(style) // each + 1]) for style in self.grouped]
        return writer

    def finish(self, run: Run) -> Whitening:
        # The time that is kept back must also cover measuring the styles.
        writer = self.writer(int(np.clip(run.seconds(0.3) * 5_000, 1_000 * len(self.grouped), 1e9)))
        writer.calibrate(GAINS, self.data, run)
        return writer


def _spread(vectors: np.ndarray) -> Tensor:
    """Decorrelate word vectors. CBOW crowds rare words together, where the decoder cannot tell them apart."""
    unit = functional.normalize(torch.from_numpy(vectors).double())
    unit -= unit.mean(0)
    values, directions = torch.linalg.eigh(unit.T @ unit)
    white = unit @ directions / values.clamp_min(values.max() * 1e-5) ** 0.5
    return functional.normalize(white).float() * vectors.shape[1] ** 0.5 / 2


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
