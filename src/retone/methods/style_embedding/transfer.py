"""Encode, and decode with the target's vector."""

import torch
from torch import Tensor, nn

from retone.methods.seq2seq.gru import GruNetwork
from retone.methods.seq2seq.network import Labels
from retone.methods.seq2seq.writer import Batch, Writer
from retone.methods.style_embedding.settings import Settings
from retone.nn.decoding import State


class Autoencoder(GruNetwork):
    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(settings, words)
        self.labels = Labels(styles, settings.style_width)
        hidden = settings.width // 2
        self.classifier = nn.Sequential(nn.Linear(settings.width, hidden), nn.ReLU(), nn.Linear(hidden, styles))

    def encode(self, words: Tensor) -> Tensor:
        return self.read(self.encoder, words, torch.ones_like(words, dtype=torch.bool))


class StyleEmbedding(Writer):
    network: Autoencoder
    network_class = Autoencoder

    def start(self, batch: Batch, target: int, strength: float) -> State:
        words, styles, _ = batch
        return self.network.start(self.network.encode(words), self.network.labels.toward(styles, target, strength))


load = StyleEmbedding.load
