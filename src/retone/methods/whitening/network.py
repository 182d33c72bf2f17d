"""The autoencoder and its classifier."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.seq2seq.network import Network
from retone.methods.whitening.settings import Settings
from retone.nn.decoding import State
from retone.nn.layers import attention_weights, recurrent, unroll


class Autoencoder(Network):
    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(words, settings.width)
        self.vectors.requires_grad_(False)
        width, both_ways = settings.width, settings.cell == "bigru"
        cell = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.code_width = width * (2 if cell is nn.LSTM else 1)
        self.encoder = recurrent(cell, width, width // (1 + both_ways), bidirectional=both_ways)
        self.decoder = recurrent(cell, width, width)
        self.reminder = nn.Linear(self.code_width, width)
        self.query = nn.Linear(width, width) if settings.attention else None
        self.output = nn.Linear(width * (1 + settings.attention), width)
        self.forms = nn.Parameter(torch.zeros(1 if styles == 2 else styles, self.code_width, self.code_width))

    def load_state_dict(self, state_dict: Any, *options: Any, **named: Any) -> Any:
        self.forms.data = torch.empty_like(state_dict["forms"], device=self.device)  # Added styles have none.
        return super().load_state_dict(state_dict, *options, **named)

    def encode(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, length] -> the sentence vectors [batch, code_width], and states [batch, length, width]."""
        # Read backwards, so that the words to be written first are the freshest.
        memory, last = unroll(self.encoder, self.embed(words.flip(1)))
        return torch.cat(last, 1).float(), memory

    def classify(self, codes: Tensor) -> Tensor:
        """The paper's W flatten(z zᵀ), which is the quadratic form zᵀ W z. Two styles share one W."""
        scores = ((codes @ self.forms) * codes).float().sum(-1).T / self.code_width**0.5
        return functional.pad(scores, (1, 0)) if len(self.forms) == 1 else scores

    def start(self, codes: Tensor, memory: Tensor) -> State:
        """The decoder's state: what it adds to each input, what it attends to, and its recurrent state."""
        attended = memory if self.query else memory[:, :0]
        return self.reminder(codes), attended, *codes.split(self.decoder.hidden_size, 1)

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        reminder, memory, *hidden = state
        outputs, last = unroll(self.decoder, previous + reminder[:, None], *hidden)
        if self.query:
            outputs = torch.cat([outputs, attention_weights(self.query(outputs), memory) @ memory], -1)
        return self.output(outputs), (reminder, memory, *last)
