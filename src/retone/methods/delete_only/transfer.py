"""Delete the markers, and decode the rest with the target's vector."""

from dataclasses import dataclass, field
from pathlib import Path

import torch

from retone.methods.delete_only.markers import Markers
from retone.methods.delete_only.settings import Settings
from retone.methods.seq2seq.gru import GruNetwork
from retone.methods.seq2seq.network import Labels
from retone.methods.seq2seq.writer import Batch, Writer
from retone.nn.decoding import State


class Generator(GruNetwork):
    def __init__(self, settings: Settings, words: int, styles: int) -> None:
        super().__init__(settings, words)
        self.labels = Labels(styles, settings.style_width)


@dataclass
class Deleting(Writer):
    markers: Markers = field(init=False)

    def describe(self) -> dict[str, list[str]]:
        return super().describe() | {"Markers": [f"threshold: {self.markers.threshold:.1f}"]}

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.markers.save(folder)

    def load_more(self, folder: Path) -> None:
        self.markers = Markers.load(folder)


class DeleteOnly(Deleting):
    network: Generator
    network_class = Generator

    def start(self, batch: Batch, target: int, strength: float) -> State:
        words, styles, _ = batch
        network, marked = self.network, self.markers.find(words, styles, self.vocabulary.words, strength)
        return network.start(
            network.read(network.encoder, words, ~marked), network.labels(torch.full_like(styles, target))
        )


load = DeleteOnly.load
