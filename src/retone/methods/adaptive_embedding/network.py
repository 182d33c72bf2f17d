"""A Transformer autoencoder whose decoder sees only one vector."""

import torch
from torch import Tensor, nn

from retone.methods.adaptive_embedding.settings import Settings
from retone.methods.seq2seq.network import Labels, Network
from retone.nn.decoding import State
from retone.nn.layers import HEADS, TransformerLayer, positions


class Autoencoder(Network):
    stretch: Tensor

    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(words, settings.width)
        width, layers = settings.width, range(settings.layers)
        self.encoder = nn.ModuleList(TransformerLayer(width) for _ in layers)
        self.encoder_norm = nn.LayerNorm(width)
        self.labels = Labels(styles, width)
        nn.init.zeros_(self.labels.weight)
        # Attention to a single vector has nothing to choose, so it comes down to adding a linear map of it.
        self.reminders = nn.ModuleList(nn.Linear(width, width) for _ in layers)
        self.decoder = nn.ModuleList(TransformerLayer(width) for _ in layers)
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        nn.init.normal_(self.output.get_parameter("1.weight"), std=1 / width)
        self.register_buffer("stretch", torch.tensor(1.0))

    def _placed(self, vectors: Tensor, first: int = 0) -> Tensor:
        return vectors + positions(vectors.shape[2], self.device)[first : first + vectors.shape[1]]

    def encode(self, words: Tensor) -> Tensor:
        """The sum of the states' sigmoids, each centred so that length does not swamp the rest."""
        states = self._placed(self.embed(words))
        for layer in self.encoder:
            states, _, _ = layer(states)
        return (self.encoder_norm(states).float().sigmoid() - 0.5).sum(1)

    def start(self, codes: Tensor) -> State:
        """What each decoder layer adds to its input, and then each one's keys and values so far."""
        reminders = [reminder(codes)[:, None] for reminder in self.reminders]
        nothing = reminders[0].new_zeros(len(codes), 2, HEADS, 0, codes.shape[1] // HEADS)
        return *reminders, *[nothing] * len(reminders)

    def decode(self, previous: Tensor, state: State) -> tuple[Tensor, State]:
        reminders, pasts = state[: len(self.decoder)], list(state[len(self.decoder) :])
        done, steps = pasts[0].shape[3], previous.shape[1]
        future = torch.ones(steps, done + steps, dtype=torch.bool, device=self.device).triu(done + 1)
        states = self._placed(previous, done)
        for at, layer in enumerate(self.decoder):
            states, _, pasts[at] = layer(states + reminders[at], future, pasts[at])
        return self.output(states), (*reminders, *pasts)
