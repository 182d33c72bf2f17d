"""Decoding among the common words and each sentence's own. That is quick, and makes up no rare word."""

import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.seq2seq.network import Network
from retone.nn.decoding import State, beam_search
from retone.nn.vocabulary import SPECIAL

COMMON_WORDS = 2_000

Ids = list[int]


def decode(network: Network, words: Tensor, state: State, beam: int) -> list[list[Ids]]:
    """Up to `beam` outputs for each row of `state`, whose source is that row of `words`."""
    common = min(COMMON_WORDS, len(network.vectors))
    common_vectors, common_bias = network.vectors[:common], network.word_bias[:common].clone()
    common_bias[1 : len(SPECIAL)] = -torch.inf  # A placeholder that the source lacks would stand for nothing.
    own = words.to(network.device)
    repeated = (own[:, :, None] == own[:, None]).tril(-1).any(2)
    own_bias = network.word_bias[own].masked_fill(repeated | (own < common) & (own >= len(SPECIAL)), -torch.inf)

    def step(choices: Tensor, state: State) -> tuple[Tensor, State]:
        """A choice is the id of a common word or, past those, a place in the source."""
        own, own_vectors, own_bias = state[:3]
        previous = choices.where(choices < common, own.gather(1, (choices[:, None] - common).clamp_min(0))[:, 0])
        outputs, following = network.decode(network.vectors[previous[:, None]], state[3:])
        logits = functional.linear(outputs[:, 0], common_vectors, common_bias)
        return torch.cat([logits, (outputs @ own_vectors.mT)[:, 0] + own_bias], 1), (*state[:3], *following)

    found = beam_search(step, (own, network.vectors[own], own_bias, *state), beam, 2 * words.shape[1] + 4)
    return [
        [[choice if choice < common else row[choice - common] for choice in output] for output in outputs]
        for row, outputs in zip(words.tolist(), found, strict=True)
    ]
