"""The loss of rebuilding, the classifier's loss, and the encoder's reward for the classifier's entropy."""

from pathlib import Path

from torch import Tensor

from retone.methods.base import TrainingData
from retone.methods.seq2seq.task import Rebuilding
from retone.methods.style_embedding.settings import Settings
from retone.methods.style_embedding.transfer import Autoencoder, StyleEmbedding
from retone.nn.layers import frozen
from retone.run import Run


class Training(Rebuilding):
    network: Autoencoder
    settings: Settings
    network_class = Autoencoder
    default_steps = 4_000

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        network = self.network
        codes = network.encode(self.noisy(words))
        rebuilding = network.rebuilding_loss(words, network.start(codes, network.labels(styles)))
        if not network.training:
            return rebuilding
        classifying = self.style_loss(network.classifier(codes.detach()), styles)
        beliefs = frozen(network.classifier, codes).float().log_softmax(1)
        return rebuilding + classifying + self.settings.adversary * (beliefs.exp() * beliefs).sum()

    def writer(self) -> StyleEmbedding:
        return StyleEmbedding(self.network, self.vocabulary, self.data.detector)


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
