"""Learn to rebuild each sentence from its unmarked words and its markers."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from retone.methods.base import TrainingData
from retone.methods.delete_only.markers import Markers
from retone.methods.delete_retrieve.settings import Settings
from retone.methods.delete_retrieve.transfer import DeleteRetrieve, Generator
from retone.methods.seq2seq.task import Rebuilding
from retone.nn.batching import Encoded
from retone.run import Run

EXAMPLES = 50_000  # The most to keep of each style.


class Training(Rebuilding):
    network: Generator
    settings: Settings
    network_class = Generator
    default_steps = 4_000

    def __init__(self, data: TrainingData, settings: Settings, seed: int) -> None:
        super().__init__(data, settings, seed)
        self.markers = Markers.learn(self.grouped, settings)
        self._writer = DeleteRetrieve(self.network, self.vocabulary, data.detector)
        self._writer.markers = self.markers
        for style in range(len(data.styles)):
            self._writer.examples[f"words {style}"], self._writer.examples[f"marked {style}"] = self._examples(style)

    def _examples(self, style: int) -> tuple[np.ndarray, np.ndarray]:
        """Some of a style's sentences that have markers, padded, and where the markers are."""
        sample = self.grouped[style][:: len(self.grouped[style]) // EXAMPLES + 1]
        encoded = Encoded.of([list(map(self.vocabulary.encode, sample))])
        words = np.zeros((len(sample), encoded.lengths.max()), np.int32)
        marked = np.zeros_like(words, bool)
        for batch in encoded.batches(100_000):
            rows, styles = map(torch.from_numpy, encoded.take(batch))
            words[batch, : rows.shape[1]] = rows
            marked[batch, : rows.shape[1]] = self.markers.find(rows, styles + style, self.vocabulary.words)
        useful = marked.any(1) if marked.any() else slice(None)
        return words[useful], marked[useful]

    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor:
        network, marked = self.network, self.markers.find(words, styles, self.vocabulary.words)
        content = network.read(network.encoder, self.noisy(words), ~marked)
        markers = network.read(network.marker_encoder, self._swapped(words, marked, styles), marked)
        return network.rebuilding_loss(words, network.start(content, markers))

    def _swapped(self, words: Tensor, marked: Tensor, styles: Tensor) -> Tensor:
        """Swap some marker words for others of their style, since retrieved markers seldom fit as they are."""
        words = words.clone()
        for style in styles.unique() if self.network.training else ():
            pool = words[places := marked & (styles == style)[:, None]]
            words[places] = pool.where(
                torch.rand(len(pool)) >= self.settings.swap_noise, pool[torch.randperm(len(pool))]
            )
        return words

    def writer(self) -> DeleteRetrieve:
        return self._writer


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    return Training(data, settings, run.seed).learn(run, folder)
