"""Train the ear: an LSTM that foresees each next word, and guesses the style from the words so far."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.edit.judging.ear import GRAPH, Ear
from retone.methods.edit.student.export import export_graph
from retone.methods.edit.study.critic_training import Styles
from retone.nn.batching import batches_by_length
from retone.nn.loop import Plan, Task, fit
from retone.nn.vocabulary import BOUNDARY, Vocabulary
from retone.run import Run
from retone.text.sentences import at_every_pause

WORDS, WORD_WIDTH, WIDTH = 8_000, 128, 256
BATCH_WORDS, STEPS, LEARNING_RATE = 1_000, 4_000, 8e-3
NOISE_WORDS = 256
RARITY_FORGIVEN = 0.7  # Fit should not reward swapping a precise word for a common one.


class Listener(nn.Module):
    def __init__(self, vectors: Tensor, styles: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors, freeze=False)
        self.word_bias = nn.Embedding.from_pretrained(torch.zeros(len(vectors), 1), freeze=False)
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(WORD_WIDTH, WIDTH, batch_first=True)
        self.expect = nn.Linear(WIDTH, WORD_WIDTH)
        self.style = nn.Sequential(nn.Linear(WIDTH, 64), nn.ReLU(), nn.Linear(64, styles))

    def listen(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[batch, words + 2] -> after each but the last: how well the next was foreseen, the style, the expectation."""
        vectors = self.words(ids)
        states = self.dropout(self.lstm(self.dropout(3 * vectors[:, :-1]))[0])
        expected = self.expect(states)
        return (expected * vectors[:, 1:]).sum(-1) + self.word_bias(ids[:, 1:])[..., 0], self.style(states), expected

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        return self.listen(ids)[:2]


class Listening(Task):
    """Noise-contrastive estimation. A word's score becomes the log of its probability over its share of the noise,
    with no softmax to pay for."""

    network: Listener

    def __init__(self, train: Styles, dev: Styles, embed_words: Callable[[list[str], int], Tensor]) -> None:
        self.vocabulary = Vocabulary.learn((words for style in train for words in style), WORDS, min_count=2)
        self.train, self.dev = self._examples(train), self._examples([style[:500] for style in dev])
        self.lengths = np.array([len(ids) for ids, _ in self.train])
        counts = np.bincount([word for ids, _ in self.train for word in ids[1:]], minlength=len(self.vocabulary))
        self.noise = torch.from_numpy(counts + 1.0) ** RARITY_FORGIVEN
        self.prior = torch.bincount(torch.tensor([style for _, style in self.train])).log()
        self.passes = float(np.clip((3e6 / self.lengths.sum()) ** 0.6, 1.3, 8))
        vectors = 1.5 * embed_words(self.vocabulary.words, WORD_WIDTH)
        self.network = Listener(vectors, len(train), dropout=0.25 if self.passes > 2 else 0.0)

    def _examples(self, styles: Styles) -> list[tuple[list[int], int]]:
        return [
            ([BOUNDARY, *self.vocabulary.encode(clause), BOUNDARY], style)
            for style, sentences in enumerate(styles)
            for words in sentences
            for clause in at_every_pause(words)
        ]

    def batches(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        return batches_by_length(
            self.lengths, int(np.clip(self.lengths.sum() // 60, 200, BATCH_WORDS)), rng, exact=True
        )

    def loss(self, batch: np.ndarray) -> Tensor:
        return self._loss([self.train[at] for at in batch]) / BATCH_WORDS

    def _loss(self, examples: list[tuple[list[int], int]]) -> Tensor:
        ids, styles = (torch.tensor(column).to(self.device) for column in zip(*examples, strict=True))
        foreseen, logits, expected = self.network.listen(ids)
        noise = torch.multinomial(self.noise, NOISE_WORDS, replacement=True).to(self.device)
        odds = math.log(NOISE_WORDS)
        mistaken = functional.linear(expected, self.network.words(noise), self.network.word_bias(noise)[:, 0] - odds)
        words = functional.softplus(odds - foreseen).sum() + functional.softplus(mistaken).sum(dtype=torch.float32)
        # With the prior added here, the logits are those of styles of equal size.
        logits = (logits + self.prior.to(self.device)).flatten(0, 1)
        return words + functional.cross_entropy(logits, styles.repeat_interleave(ids.shape[1] - 1), reduction="sum")

    def dev_loss(self) -> float:
        torch.manual_seed(0)
        batches = batches_by_length([len(ids) for ids, _ in self.dev], BATCH_WORDS, exact=True)
        return sum(self._loss([self.dev[at] for at in batch]).item() for batch in batches) / len(self.dev)


def learn_ear(
    train: Styles, dev: Styles, embed_words: Callable[[list[str], int], Tensor], run: Run, folder: Path
) -> Ear:
    """Train an ear, and save it in the folder."""
    torch.manual_seed(run.seed)
    task = Listening(train, dev, embed_words)
    fit(task, Plan("language model", task.passes, LEARNING_RATE, 0.08, STEPS, checks=3), run)
    export_graph(task.network, {"ids": torch.zeros(2, 5, dtype=torch.int64)}, folder / f"{GRAPH}.onnx")
    task.vocabulary.save(folder)
    return Ear.load(folder)
