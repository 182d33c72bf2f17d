"""Encode with the source's vector, and generate with the target's."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.cross_align.settings import Settings
from retone.methods.seq2seq.gru import GruNetwork
from retone.methods.seq2seq.network import Labels
from retone.methods.seq2seq.writer import Batch, Writer
from retone.nn.decoding import State
from retone.nn.layers import unroll

FILTER_SIZE = 3


class Discriminators(nn.Module):
    """A CNN over hidden states, with one verdict for each style."""

    def __init__(self, width: int, filters: int, styles: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, filters)
        self.filters = nn.Linear(FILTER_SIZE * filters, 2 * filters)
        self.verdicts = nn.Linear(2 * filters, styles)

    def forward(self, states: Tensor, styles: Tensor) -> Tensor:
        """The log-odds that each row of states comes from a real sentence of its style."""
        windows = functional.pad(self.narrow(states), (0, 0, 1, 1)).unfold(1, FILTER_SIZE, 1).flatten(2)
        features = functional.leaky_relu(self.filters(windows).amax(1))
        return self.verdicts(features).float().gather(1, styles[:, None])[:, 0]


class Autoencoder(GruNetwork):
    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(settings, words)
        self.source_labels = Labels(styles, settings.word_width)
        self.labels = Labels(styles, settings.style_width)
        self.discriminators = Discriminators(self.decoder.hidden_size, settings.word_width, styles)

    def encode(self, words: Tensor, styles: Tensor) -> Tensor:
        """The encoder is told the style, so that it need not keep it."""
        inputs = torch.cat([self.source_labels(styles)[:, None], self.embed(words.flip(1))], 1)
        return unroll(self.encoder, inputs)[1][0]


class CrossAlign(Writer):
    network: Autoencoder
    network_class = Autoencoder

    def start(self, batch: Batch, target: int, strength: float) -> State:
        words, styles, _ = batch
        network = self.network
        return network.start(network.encode(words, styles), network.labels.toward(styles, target, strength))


load = CrossAlign.load
