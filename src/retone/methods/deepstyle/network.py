"""The encoder, and the LSTM decoder that attends to it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.deepstyle.settings import Settings
from retone.methods.seq2seq.network import HIDDEN, Labels, Network, keep_only
from retone.nn.decoding import State
from retone.nn.device import send
from retone.nn.layers import TransformerLayer, attention_weights, positions, recurrent, unroll

CELLS = {"rnn": nn.RNN, "lstm": nn.LSTM, "gru": nn.GRU}
SHORTCUT = 32  # Over the width: how much of the attended state goes straight to the output, which eases copying.


class Generator(Network):
    leans: Tensor

    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(words, settings.width)
        width, cell = settings.width, CELLS.get(settings.encoder)
        self.labels = Labels(styles, width)
        self.register_buffer(
            "leans", torch.zeros(styles, words)
        )  # How much nearer a word is to a style than to others.
        self.layers = nn.ModuleList(TransformerLayer(width) for _ in range(0 if cell else settings.layers))
        self.cell = cell and recurrent(cell, width, width, num_layers=settings.layers)
        self.norm = nn.LayerNorm(width)
        self.keys = nn.Linear(2 * width, width)
        self.styling = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh())
        self.decoder = recurrent(nn.LSTM, width, width)
        self.query = nn.Linear(2 * width, width)
        self.output = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width))

    def encode(self, words: Tensor, padding: Tensor | None = None) -> tuple[Tensor, list[Tensor]]:
        """The states [batch, length, width], and each Transformer layer's attention."""
        states = self.embed(words) * 2 + positions(self.vectors.shape[1], self.device)[: words.shape[1]]
        if self.cell:
            states = states + unroll(self.cell, states)[0]
        attention = []
        for layer in self.layers:
            states, weights, _ = layer(states, None if padding is None else padding[:, None])
            attention.append(weights)
        return self.norm(states), attention

    def start(self, words: Tensor, labels: Tensor) -> State:
        """Each run of hidden words is read as one gap, so that it can be filled with any number of words."""
        hidden = words == HIDDEN
        words, lengths = keep_only(words, ~(hidden & functional.pad(hidden, (1, -1))))
        padding = send(torch.arange(words.shape[1]) >= lengths[:, None, None], self.device)
        memory, _ = self.encode(words, padding)
        # A key also holds the word before, so the decoder can look up what follows the word that it just wrote.
        keys = self.keys(torch.cat([memory, functional.pad(memory, (0, 0, 1, -1))], 2))
        return labels, memory, keys, padding, torch.zeros_like(labels), torch.zeros_like(labels)

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        labels, memory, keys, padding, *hidden = state
        inputs = self.styling(torch.cat([previous, labels[:, None].expand_as(previous)], 2))
        outputs, last = unroll(self.decoder, inputs, *hidden)
        outputs = torch.cat([outputs.to(inputs.dtype), inputs], 2)
        context = attention_weights(self.query(outputs), keys, padding) @ memory
        outputs = self.output(torch.cat([outputs, context], 2)) + context * (SHORTCUT / context.shape[2])
        return outputs, (*state[:4], *last)
