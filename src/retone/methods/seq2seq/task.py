"""Training by rebuilding each sentence. A method says what the network is shown, and what else it must learn."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.base import TrainingData
from retone.methods.scoring import best_rewrites
from retone.methods.seq2seq.network import HIDDEN, Network
from retone.methods.seq2seq.settings import Settings
from retone.methods.seq2seq.writer import Writer
from retone.nn.batching import Encoded
from retone.nn.device import send
from retone.nn.loop import Plan, Task, fit, linear_decay
from retone.nn.vocabulary import Vocabulary
from retone.run import Run
from retone.text import chinese
from retone.text.tokens import plain

STAGE = "autoencoder"
DEV_SENTENCES = 500  # For each style.


class Rebuilding(Task):
    network: Network
    network_class: Callable[[Any, int, int], Network]  # From the settings and the numbers of words and styles.
    default_steps: int
    decay = staticmethod(linear_decay)

    def __init__(self, data: TrainingData, settings: Settings, seed: int) -> None:
        torch.manual_seed(seed)
        self.data, self.settings, self.batch_words = data, settings, settings.batch_words
        self.grouped = [list(map(chinese.group, style)) for style in data.train.sentences]
        self.vocabulary = Vocabulary.learn((words for style in self.grouped for words in style), settings.vocabulary, 2)
        self.train = Encoded.of([list(map(self.vocabulary.encode, style)) for style in self.grouped])
        dev = (map(chinese.group, style[:DEV_SENTENCES]) for style in data.dev.sentences)
        self.dev = Encoded.of([list(map(self.vocabulary.encode, style)) for style in dev])
        sizes = torch.tensor(list(map(len, self.grouped)))
        self.style_weights = sizes.sum() / sizes / len(sizes)
        self.counts = self.train.counts(len(self.vocabulary))
        totals = self.counts.sum(1, keepdims=True)
        self.log_rates = np.log(self.counts * totals.mean() / totals + 3)  # [styles, words]
        markers = torch.from_numpy(np.ptp(self.log_rates, axis=0) > 1)
        self.hiding = settings.word_noise + settings.marker_noise * markers
        self.network = self.network_class(settings, len(self.vocabulary), len(data.styles))

    @abstractmethod
    def summed_loss(self, words: Tensor, styles: Tensor) -> Tensor: ...

    @abstractmethod
    def writer(self) -> Writer:
        """The method as it stands."""

    def pretrain(self, run: Run) -> None:
        """Prepare the network. A resumed run skips this, and takes the result from its checkpoint."""

    def noisy(self, words: Tensor) -> Tensor:
        """The words with some hidden at random, in training only."""
        return (
            words.masked_fill(torch.rand(words.shape) < self.hiding[words], HIDDEN) if self.network.training else words
        )

    def style_loss(self, logits: Tensor, styles: Tensor) -> Tensor:
        """A classifier's summed loss, with small styles counting as much as large ones."""
        weights = send(self.style_weights, self.device)
        return functional.cross_entropy(logits, send(styles, self.device), weights, reduction="sum")

    def batches(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        return self.train.batches(min(self.batch_words, max(200, len(self.train.words) // 200)), rng)

    def loss(self, batch: np.ndarray) -> Tensor:
        return self.summed_loss(*map(torch.from_numpy, self.train.take(batch))) / self.batch_words

    def dev_loss(self) -> float:
        torch.manual_seed(0)
        batches = (map(torch.from_numpy, self.dev.take(batch)) for batch in self.dev.batches(self.batch_words))
        return float(sum(self.summed_loss(*batch) for batch in batches)) / len(self.dev.lengths)

    def parameter_groups(self) -> list[dict[str, Any]]:
        # Word vectors are far larger than the other weights, and each is seldom used.
        others = [weight for weight in self.network.parameters() if weight is not self.network.vectors]
        return [{"params": others}, {"params": [self.network.vectors], "pace": 3}]

    def samples(self) -> list[str]:
        sources = self.data.dev.sentences[0][:3]
        rewrites = best_rewrites(self.writer(), sources, 0, len(self.data.styles) - 1)
        return [f"{plain(source)} -> {plain(rewrite)}" for source, rewrite in zip(sources, rewrites, strict=True)]

    def finish(self, run: Run) -> Writer:
        """The method to save, once the network is trained."""
        return self.writer()

    def learn(self, run: Run, folder: Path) -> dict[str, float]:
        """Train, fill the folder, and return dev scores."""
        if not (run.folder / f"{STAGE}.pt").exists():
            self.pretrain(run)
        settings = self.settings
        limits: dict[str, Any] = {
            "default_steps": self.default_steps,
            "steps": settings.steps,
            "patience": settings.patience,
        }
        fit(self, Plan(STAGE, settings.epochs, settings.learning_rate, 0.9, decay=self.decay, **limits), run)
        writer = self.finish(run)
        writer.save(folder)
        exact = [
            rebuilt == words
            for style, sentences in enumerate(self.data.dev.sentences)
            for words, rebuilt in zip(sentences[:200], writer.rebuild(sentences[:200], style), strict=True)
        ]
        return {"rebuilt exactly": float(np.mean(exact))}
