"""Learn to rebuild each sentence from its unmarked words and its style's vector."""

from pathlib import Path

from torch import Tensor

from retone.methods.base import TrainingData
from retone.methods.delete_only.markers import Markers
from retone.methods.delete_only.settings import Settings
from retone.methods.delete_only.transfer import DeleteOnly, Generator
from retone.methods.seq2seq.task import Rebuilding
from retone.run import Run


class Training(Rebuilding):
    network: Generator
    network_class = Generator
    default_steps = 4_000

    def __init__(self, data: TrainingData, settings: Settings, seed: int) -> None:
        super().__init__(data, settings, seed)
        self.markers = Markers.learn(self.grouped, settings)

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        network, marked = self.network, self.markers.find(words, styles, self.vocabulary.words)
        content = network.read(network.encoder, self.noisy(words), ~marked)
        return network.rebuilding_loss(words, network.start(content, network.labels(styles)))

    def writer(self) -> DeleteOnly:
        writer = DeleteOnly(self.network, self.vocabulary, self.data.detector)
        writer.markers = self.markers
        return writer


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
