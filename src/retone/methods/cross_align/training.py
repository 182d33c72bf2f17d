"""The loss of rebuilding, the discriminators' loss, and the generator's reward for deceiving them."""

import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.base import TrainingData
from retone.methods.cross_align.settings import Settings
from retone.methods.cross_align.transfer import Autoencoder, CrossAlign
from retone.methods.seq2seq.search import COMMON_WORDS
from retone.methods.seq2seq.task import Rebuilding
from retone.nn.device import send
from retone.nn.layers import frozen
from retone.run import Run

TRUSTED = 1.2  # Discriminators whose loss is above this have nothing to teach.


class Training(Rebuilding):
    network: Autoencoder
    settings: Settings
    network_class = Autoencoder
    default_steps = 3_000

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        network = self.network
        codes, inputs = network.encode(self.noisy(words), styles), network.teacher(words)
        states, _ = network.recur(inputs, network.start(codes, network.labels(styles)))
        rebuilding = network.surprise(network.output(states), words)
        if not network.training:
            return rebuilding
        rows, count = math.ceil(len(words) * self.settings.transferred), len(self.data.styles)
        targets = (styles[:rows] + torch.randint(1, count, (rows,))) % count
        transferred = self._run_freely(inputs[:rows], words[:rows], codes[:rows], targets)
        return rebuilding + len(words) * self._adversarial(states[:rows], styles[:rows], transferred, targets)

    def _run_freely(self, inputs: Tensor, words: Tensor, codes: Tensor, targets: Tensor) -> Tensor:
        """The generator's hidden states when it is fed its own soft choices, for as many steps as the source took."""
        network = self.network
        menu = torch.cat([torch.arange(min(COMMON_WORDS // 2, len(self.vocabulary))), words.flatten()]).unique()
        menu = send(menu, self.device)
        vectors, bias = network.vectors.index_select(0, menu), network.word_bias.index_select(0, menu)
        gumbel = -torch.empty(words.shape[1], len(words), len(menu), device=self.device).exponential_().log()
        hidden, state = network.recur(inputs[:, :1], network.start(codes, network.labels(targets)))
        states = [hidden]
        for noisy_bias in (gumbel + bias).unbind():
            logits = network.output(hidden) @ vectors.T + noisy_bias[:, None]
            hidden, state = network.recur((logits / self.settings.temperature).softmax(2) @ vectors, state)
            states.append(hidden)
        return torch.cat(states, 1)

    def _adversarial(self, real: Tensor, styles: Tensor, transferred: Tensor, targets: Tensor) -> Tensor:
        discriminators, styles, targets = (
            self.network.discriminators,
            *(send(s, self.device) for s in (styles, targets)),
        )
        verdicts = discriminators(torch.cat([real, transferred]).detach(), torch.cat([styles, targets]))
        on_real, on_transferred = verdicts.chunk(2)
        discriminating = (functional.softplus(-on_real) + functional.softplus(on_transferred)).mean()
        deceiving = functional.softplus(-frozen(discriminators, transferred, targets)).mean()
        return discriminating + self.settings.adversary * deceiving * (discriminating < TRUSTED)

    def writer(self) -> CrossAlign:
        return CrossAlign(self.network, self.vocabulary, self.data.detector)


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
