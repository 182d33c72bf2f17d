"""Hide the words that lean to the old style, and decode with the new style's label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from retone.errors import RetoneError
from retone.methods.deepstyle.network import Generator
from retone.methods.seq2seq.network import HIDDEN
from retone.methods.seq2seq.writer import Batch, Writer
from retone.nn.decoding import State
from retone.nn.layers import MAX_POSITIONS
from retone.nn.vocabulary import BOUNDARY, SPECIAL
from retone.text import chinese
from retone.text.tokens import Words


class Embeddings(NamedTuple):
    words: list[str]  # The commonest first.
    word_vectors: np.ndarray  # [words, width]
    label_vectors: np.ndarray  # [styles, width], in the order of the model's styles.
    leans: np.ndarray  # [styles, words]: above 0 where a word leans to a style.


def hide_markers(words: Tensor, leans: Tensor, gain: Tensor | float) -> Tensor:
    """Hide each word that leans further than 1 / gain and, at a gain of 0.5 or more, the one that leans most."""
    foremost = (leans == leans.amax(1, keepdim=True)) & (leans > 0) & (gain >= 0.5)
    return words.masked_fill((leans * gain > 1) | foremost, HIDDEN)


class DeepStyle(Writer):
    network: Generator
    network_class = Generator
    lead = 1.0

    @property
    def tries(self) -> Sequence[float]:
        return (0.6, 1.1, 2.2, 5.0) if self.network.leans.any() else (1.0,)

    def start(self, batch: Batch, target: int, strength: float) -> State:
        words, styles, _ = batch
        leans = self.network.leans.cpu()[styles[:, None], words]
        labels = self.network.labels(torch.full_like(styles, target))
        return self.network.start(hide_markers(words, leans, strength), labels)

    def embeddings(self) -> Embeddings:
        """The words' and the labels' vectors after joint training."""
        network, first = self.network, len(SPECIAL)
        tensors = network.vectors[first:], network.labels.weight, network.leans[:, first:]
        return Embeddings(self.vocabulary.words[first:], *(tensor.detach().cpu().numpy() for tensor in tensors))

    @torch.no_grad()
    def attention(self, words: Words) -> tuple[Words, np.ndarray]:
        """The words as the encoder groups them, and its self-attention [layers, heads, from, to], with none hidden.

        The last of them is the mark that ends every sentence.
        """
        if self.network.cell:
            raise RetoneError("Only a Transformer encoder has self-attention, and this model's is recurrent.")
        if not 0 < len(grouped := chinese.group(words)) < MAX_POSITIONS:
            raise RetoneError(f"Give a sentence of 1 to {MAX_POSITIONS - 1} words.")
        _, layers = self.network.encode(torch.tensor([[*self.vocabulary.encode(grouped), BOUNDARY]]))
        return [*grouped, SPECIAL[BOUNDARY]], torch.cat(layers).cpu().numpy()


load = DeepStyle.load
