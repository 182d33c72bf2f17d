"""Delete the markers, retrieve the target style's, and decode the two together."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import nn

from retone.methods.delete_only.transfer import Deleting
from retone.methods.delete_retrieve.library import Library
from retone.methods.delete_retrieve.settings import Settings
from retone.methods.seq2seq.gru import GruNetwork
from retone.methods.seq2seq.search import Ids, decode
from retone.methods.seq2seq.writer import Batch
from retone.nn.decoding import State
from retone.nn.layers import recurrent

FILE = "examples.safetensors"
NEIGHBOURS = 10


class Generator(GruNetwork):
    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(settings, words)
        self.marker_encoder = recurrent(nn.GRU, settings.word_width, settings.style_width)


@dataclass
class DeleteRetrieve(Deleting):
    network: Generator
    examples: dict[str, np.ndarray] = field(default_factory=dict)  # Of each style: "words N" and "marked N".
    _libraries: dict[int, Library] = field(default_factory=dict)

    network_class = Generator

    def library(self, style: int) -> Library:
        if style not in self._libraries:
            words, marked = self.examples[f"words {style}"], self.examples[f"marked {style}"]
            self._libraries[style] = Library(words, marked, len(self.vocabulary))
        return self._libraries[style]

    def start(self, batch: Batch, target: int, strength: float) -> State:
        """A row for each of a sentence's neighbours."""
        words, styles, _ = batch
        network, library = self.network, self.library(target)
        marked = self.markers.find(words, styles, self.vocabulary.words, strength)
        nearest = library.nearest(words.numpy(), marked.numpy(), NEIGHBOURS)
        theirs = (torch.from_numpy(array[nearest.ravel()]) for array in (library.sentences, library.marked))
        content = network.read(network.encoder, words, ~marked).repeat_interleave(nearest.shape[1], 0)
        return network.start(content, network.read(network.marker_encoder, next(theirs).long(), next(theirs)))

    def write(self, batch: Batch, target: int, strength: float, beam: int) -> list[list[Ids]]:
        state = self.start(batch, target, strength)
        each = len(state[0]) // len(batch.words)
        found = decode(self.network, batch.words.repeat_interleave(each, 0), state, beam)
        results = []
        for at in range(0, len(found), each):
            outputs = list({tuple(output): output for row in found[at : at + each] for output in row}.values())
            results.append(
                [outputs[rank] for rank in np.argsort(-self.library(target).fluency(outputs), kind="stable")]
            )
        return results

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file(self.examples, folder / FILE)

    def load_more(self, folder: Path) -> None:
        super().load_more(folder)
        self.examples = load_file(folder / FILE)


load = DeleteRetrieve.load
