"""The autoencoder and its classifier. Every batch holds sentences of one length, so nothing is padded."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.whitening.settings import Settings
from retone.nn.decoding import State


class Autoencoder(nn.Module):
    vectors: Tensor

    def __init__(self, settings: Settings, words: int, classes: int) -> None:
        super().__init__()
        width, both_ways = settings.width, settings.cell == "bigru"
        cell = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.code_width = width * (2 if cell is nn.LSTM else 1)
        self.register_buffer("vectors", torch.zeros(words, width))  # Frozen, for reading and for writing.
        self.encoder = cell(width, width // (1 + both_ways), batch_first=True, bidirectional=both_ways)
        self.decoder = cell(width, width, batch_first=True)
        self.reminder = nn.Linear(self.code_width, width)
        self.query = nn.Linear(width, width) if settings.attention else None
        self.output = nn.Linear(width * (1 + settings.attention), width)
        self.word_bias = nn.Parameter(torch.zeros(words))
        self.forms = nn.Parameter(torch.zeros(classes, self.code_width, self.code_width))
        for recurrent in (self.encoder, self.decoder):
            # The second gate is the LSTM's forget gate and the GRU's update gate: start by remembering.
            recurrent.get_parameter("bias_ih_l0").data.split(recurrent.hidden_size)[1].fill_(1)

    def encode(self, words: Tensor, visible: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """[batch, length] -> the sentence vectors [batch, code_width], and states [batch, length, width]."""
        inputs = self.vectors[words] if visible is None else self.vectors[words] * visible[..., None]
        # Read backwards, so that the words to be written first are the freshest.
        memory, last = self.encoder(inputs.flip(1))
        parts = last if isinstance(last, tuple) else (last,)
        return torch.cat([direction for part in parts for direction in part], 1).float(), memory

    def classify(self, codes: Tensor) -> Tensor:
        """The paper's W flatten(z zᵀ), which is the quadratic form zᵀ W z. Two styles share one W."""
        scores = ((codes @ self.forms) * codes).float().sum(-1).T / self.code_width**0.5
        return functional.pad(scores, (1, 0)) if len(self.forms) == 1 else scores

    def start(self, codes: Tensor, memory: Tensor) -> State:
        """The decoder's state: what it adds to each input, what it attends to, and its recurrent state."""
        attended = memory if self.query else memory[:, :0]
        return self.reminder(codes), attended, *codes.split(self.decoder.hidden_size, 1)

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """[batch, steps] words -> [batch, steps, width], to be compared with the word vectors."""
        reminder, memory, *recurrent = state
        hidden = tuple(part[None].contiguous() for part in recurrent)
        outputs, last = self.decoder(
            self.vectors[previous] + reminder[:, None], hidden if len(hidden) > 1 else hidden[0]
        )
        if self.query:
            memory_ = memory.to(outputs.dtype)
            context = functional.scaled_dot_product_attention(self.query(outputs).to(outputs.dtype), memory_, memory_)
            outputs = torch.cat([outputs, context], -1)
        parts = last if isinstance(last, tuple) else (last,)
        return self.output(outputs), (reminder, memory, *(part[0] for part in parts))

    def step(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        outputs, state = self.decode(previous[:, None], state)
        return functional.linear(outputs[:, 0], self.vectors, self.word_bias), state
