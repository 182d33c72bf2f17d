"""Train the autoencoder: the loss of rebuilding each sentence, plus alpha times the classifier's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from retone.methods.base import Search, Sentence, TrainingData
from retone.methods.whitening.network import Autoencoder
from retone.methods.whitening.settings import Settings
from retone.methods.whitening.transfer import STYLE_SENTENCES, Whitening
from retone.nn.batching import batches_by_length
from retone.nn.loop import Plan, Task, fit
from retone.nn.vocabulary import BOUNDARY, Vocabulary
from retone.nn.words import cbow_vectors, sampled_cross_entropy
from retone.run import Run
from retone.text import chinese
from retone.text.tokens import Words, plain

BATCH_WORDS = 1_400
DEFAULT_STEPS = 18_000
GAINS = np.geomspace(1, 5, 24).round(2).tolist()
REACHED = 0.82  # As a share of how often the detector recognizes real text.
Example = tuple[list[int], int]  # Word ids, and a style.


class Rebuilding(Task):
    network: Autoencoder

    def __init__(self, data: TrainingData, settings: Settings) -> None:
        self.data, self.settings = data, settings
        grouped = [list(map(chinese.group, style)) for style in data.train.sentences]
        everything = (words for style in grouped for words in style)
        self.vocabulary = Vocabulary.learn(everything, settings.vocabulary, min_count=2)
        self.by_style = [list(map(self.vocabulary.encode, style)) for style in grouped]
        self.train = [(ids, style) for style, sentences in enumerate(self.by_style) for ids in sentences]
        self.lengths = np.array([len(ids) for ids, _ in self.train])
        self.dev = [
            (self.vocabulary.encode(chinese.group(words)), style)
            for style, sentences in enumerate(data.dev.sentences)
            for words in sentences[:500]
        ]
        sizes = torch.tensor(list(map(len, grouped)))
        self.style_weights = sizes.sum() / sizes / len(sizes)
        self.hiding = settings.word_noise + settings.marker_noise * self._markers()
        self.network = Autoencoder(settings, len(self.vocabulary), 1 if len(sizes) == 2 else len(sizes))

    def _markers(self) -> Tensor:
        """Which words are far commoner in one style than in another."""
        counts = np.stack(
            [np.bincount(np.concatenate(style), minlength=len(self.vocabulary)) for style in self.by_style]
        )
        totals = counts.sum(1, keepdims=True)
        return torch.from_numpy(np.ptp(np.log(counts * totals.mean() / totals + 3), axis=0) > 1)

    def batches(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        return batches_by_length(self.lengths, min(BATCH_WORDS, max(200, self.lengths.sum() // 200)), rng, exact=True)

    def loss(self, batch: np.ndarray) -> Tensor:
        return self._loss([self.train[at] for at in batch]) / BATCH_WORDS

    def _loss(self, examples: list[Example]) -> Tensor:
        network, noisy = self.network, self.network.training
        words, styles = (torch.tensor(column) for column in zip(*examples, strict=True))
        visible = (torch.rand(words.shape) >= self.hiding[words]).to(self.device) if noisy else None
        words, styles = words.to(self.device), styles.to(self.device)
        codes, memory = network.encode(words, visible)
        weights = self.style_weights.to(self.device)
        classifying = functional.cross_entropy(network.classify(codes), styles, weights, reduction="sum")
        outputs, _ = network.decode(functional.pad(words, (1, 0), value=BOUNDARY), network.start(codes, memory))
        targets = functional.pad(words, (0, 1), value=BOUNDARY).flatten()
        rebuilding = sampled_cross_entropy(outputs.flatten(0, 1), targets, network.vectors, network.word_bias)
        return rebuilding + self.settings.alpha * classifying

    def dev_loss(self) -> float:
        torch.manual_seed(0)
        batches = batches_by_length([len(ids) for ids, _ in self.dev], BATCH_WORDS, exact=True)
        return sum(self._loss([self.dev[at] for at in batch]).item() for batch in batches) / len(self.dev)

    def method(self, sentences: int) -> Whitening:
        """The method as it stands, with styles measured on at most so many sentences each."""
        method = Whitening(self.network, self.vocabulary, [], self.settings.gain or 1.5)
        method.styles = [method.style_of(style[:: len(style) // sentences + 1]) for style in self.by_style]
        return method

    def samples(self) -> list[str]:
        sources = [Sentence(words, 0) for words in self.data.dev.sentences[0][:3]]
        results = self.method(4_000 // len(self.by_style)).transfer(sources, len(self.by_style) - 1, Search())
        return [
            f"{plain(s.words)} -> {plain(found[0].words)}" for s, found in zip(sources, results, strict=True) if found
        ]


def _spread(vectors: np.ndarray) -> Tensor:
    """Decorrelate word vectors. CBOW crowds rare words together, where the decoder cannot tell them apart."""
    unit = functional.normalize(torch.from_numpy(vectors).double())
    unit -= unit.mean(0)
    values, directions = torch.linalg.eigh(unit.T @ unit)
    white = unit @ directions / values.clamp_min(values.max() * 1e-5) ** 0.5
    return functional.normalize(white).float() * vectors.shape[1] ** 0.5 / 2


def _choose_gain(method: Whitening, data: TrainingData, sentences: int) -> float:
    """The least stretch of the paper's map at which the detector finds most dev rewrites in their target."""
    styles = len(data.styles)
    samples = [style[:: len(style) * styles // sentences + 1] for style in data.dev.sentences]

    def recognized(texts: list[Words], style: int) -> float:
        return float(np.mean(data.detector.log_odds(texts).argmax(1) == style))

    def reached(gain: float) -> float:
        total = 0.0
        for style, sample in enumerate(samples):
            sources, target = [Sentence(words, style) for words in sample], (style + 1) % styles
            results = replace(method, gain=gain).transfer(sources, target, Search())
            total += recognized([r[0].words if r else s for s, r in zip(sample, results, strict=True)], target)
        return total

    real = sum(recognized(sample, style) for style, sample in enumerate(samples))
    tried = {}
    for gain in GAINS:
        tried[gain] = reached(gain)
        if tried[gain] >= REACHED * real:
            break
    return max(tried, key=tried.__getitem__)


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    torch.manual_seed(run.seed)
    task = Rebuilding(data, settings)
    if not (run.folder / "autoencoder.pt").exists():
        sentences = [ids for ids, _ in task.train]
        vectors = cbow_vectors(sentences, len(task.vocabulary), settings.width, run.seed, run.seconds(0.1))
        task.network.vectors.copy_(_spread(vectors))
    fit(task, Plan("autoencoder", settings.epochs, 3e-3, time_share=0.9, default_steps=DEFAULT_STEPS), run)
    # The time that is kept back must also cover measuring the styles.
    affordable = max(1_000, min(STYLE_SENTENCES, run.seconds(0.3) * 5_000 / len(data.styles)))
    method = task.method(int(affordable))
    method.gain = settings.gain or _choose_gain(method, data, int(np.clip(run.seconds(0.6) * 20, 40, 1_000)))
    method.save(folder)

    sources = [Sentence(words, 0) for style in data.dev.sentences for words in style[:200]]
    rebuilt = method.transfer(sources, 0, Search(strength=0))
    exact = [bool(found) and found[0].words == s.words for s, found in zip(sources, rebuilt, strict=True)]
    return {"rebuilt exactly": float(np.mean(exact))}
