"""Encode, move towards the target's embedding, decode."""

from pathlib import Path

from torch import Tensor

from retone.methods.adaptive_embedding.network import Autoencoder
from retone.methods.seq2seq.stretch import StretchingWriter
from retone.methods.seq2seq.writer import Batch
from retone.nn.decoding import State


class AdaptiveEmbedding(StretchingWriter):
    network: Autoencoder
    network_class = Autoencoder

    def encode(self, words: Tensor) -> State:
        return (self.network.encode(words),)

    def start(self, batch: Batch, target: int, strength: float) -> State:
        return self.network.start(batch.encoded[0] + self.network.labels.toward(batch.styles, target, strength))

    def save(self, folder: Path) -> None:
        self.network.stretch.fill_(self.stretch)
        super().save(folder)

    def load_more(self, folder: Path) -> None:
        self.stretch = round(self.network.stretch.item(), 2)


load = AdaptiveEmbedding.load
