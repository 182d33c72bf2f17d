"""The GRU encoder and decoder of the older baselines. They have no attention: a sentence is one vector."""

import torch
from torch import Tensor, nn

from retone.methods.seq2seq.network import Network, keep_only
from retone.methods.seq2seq.settings import GruSettings
from retone.nn.decoding import State
from retone.nn.device import send
from retone.nn.layers import recurrent, unroll


class GruNetwork(Network):
    def __init__(self, settings: GruSettings, words: int) -> None:
        super().__init__(words, settings.word_width)
        width = settings.width + settings.style_width
        self.encoder = recurrent(nn.GRU, settings.word_width, settings.width)
        self.decoder = recurrent(nn.GRU, settings.word_width, width)
        self.reminder = nn.Linear(width, settings.word_width)
        self.output = nn.Linear(width, settings.word_width)

    def read(self, cell: nn.RNNBase, words: Tensor, kept: Tensor) -> Tensor:
        """One vector for the kept words. They are read backwards, so that those to be written first are freshest."""
        words, lengths = keep_only(words.flip(1), kept.flip(1))
        last = torch.arange(len(words)) * words.shape[1] + lengths - 1
        return unroll(cell, self.embed(words))[0].flatten(0, 1).index_select(0, send(last, self.device)).float()

    def start(self, content: Tensor, style: Tensor) -> State:
        """What the decoder adds to each input, and its first state."""
        code = torch.cat([content.float(), style], 1)
        return self.reminder(code), code

    def recur(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """The decoder's hidden states."""
        reminder, hidden = state
        states, last = unroll(self.decoder, previous + reminder[:, None], hidden)
        return states, (reminder, *last)

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        states, state = self.recur(previous, state)
        return self.output(states), state
