"""Teach the student the scripts of some pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.base import Search, Sentence, TrainingData
from retone.methods.edit.editor import Editor
from retone.methods.edit.encoder import embed_words
from retone.methods.edit.lessons import Pair
from retone.methods.edit.network import Reader, Student, Walker
from retone.methods.edit.pieces import Pieces
from retone.methods.edit.script import KEEP, WRITE, affinities, to_script
from retone.nn.batching import batches_by_length, pad
from retone.nn.device import send
from retone.nn.loop import Task
from retone.text.edits import changes
from retone.text.tokens import PROTECTED, Words, is_symbol, plain

MAX_WRITTEN = 5_000
BATCH_WORDS = 800
ENCODER_PACE = 0.15  # The pretrained layers learn more slowly than the new ones.


def words_to_write(pairs: Sequence[Pair]) -> list[str]:
    counts = Counter(word for old, new, *_ in pairs for c in changes(old, new) for word in new[c.new_start : c.new_end])
    least = 1 if counts.total() < 20_000 else 2
    words = [w for w, count in counts.most_common() if count >= least and w not in PROTECTED and not is_symbol(w)]
    return words[:MAX_WRITTEN]


def new_student(
    encoder: nn.Module, pieces: Pieces, words: list[str], styles: int, width: int, glances: int, dropout: float
) -> Student:
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # Drawing its masks would take a quarter of the time on a CPU.
    reader, walker = Reader(encoder, styles, width, glances, dropout), Walker(len(words), width, dropout)
    with torch.no_grad():
        # Words start where the encoder has them, so that the student can write one that it rarely saw written.
        walker.actions.weight.mul_(0.1)
        walker.actions.weight[WRITE:] += embed_words(encoder, pieces, words, width) * width**0.5 * 0.4
    return Student(reader, walker)


class Example(NamedTuple):
    source: Words
    script: list[int]
    target: int


class Imitating(Task):
    network: Student

    def __init__(
        self, student: Student, editor: Editor, train: Sequence[Pair], dev: Sequence[Pair], data: TrainingData
    ) -> None:
        self.network, self.editor, self.data = student, editor, data
        self.affinity = affinities(pair[:2] for pair in train) if data.train.parallel else None
        self.train, self.dev = self._examples(train), self._examples(dev)
        self.lengths = np.array([sum(map(len, map(editor.pieces.of_word, e.source))) + 2 for e in self.train])

    def _examples(self, pairs: Sequence[Pair]) -> list[Example]:
        ids = {word: at for at, word in enumerate(self.editor.words)}
        return [
            Example(old, script, target)
            for old, new, _, target in pairs
            if (script := to_script(old, new, ids, self.affinity))
        ]

    def parameter_groups(self) -> list[dict[str, Any]]:
        pretrained = set(self.network.reader.encoder.parameters())
        learning = [weight for weight in self.network.parameters() if weight.requires_grad]
        return [
            {"params": [weight for weight in learning if weight in pretrained], "pace": ENCODER_PACE},
            {"params": [weight for weight in learning if weight not in pretrained]},
        ]

    def batches(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        return batches_by_length(self.lengths, int(np.clip(self.lengths.sum() // 50, 200, BATCH_WORDS)), rng)

    def loss(self, batch: np.ndarray) -> Tensor:
        return self._loss([self.train[at] for at in batch]) / BATCH_WORDS * 10

    def _loss(self, examples: Sequence[Example]) -> Tensor:
        sources, scripts, targets = zip(*examples, strict=True)
        arrays = *self.editor.pieces.encode(sources), np.array(targets), pad(scripts, -1)
        *inputs, actions = (send(torch.from_numpy(array), self.device) for array in arrays)
        places, walker = self.network.reader(*inputs), self.network.walker
        previous = functional.pad(actions[:, :-1], (1, 0), value=KEEP).clamp_min(0)
        at = ((previous < WRITE).cumsum(1) - 1).clamp_max(places.shape[1] - 1)
        rows = torch.arange(len(at), device=self.device)[:, None] * places.shape[1]
        thoughts = walker(functional.embedding(rows + at, places.flatten(0, 1)), previous).flatten(0, 1)
        actions = actions.flatten()
        kinds = functional.cross_entropy(
            walker.kind(thoughts), actions.clamp_max(WRITE), ignore_index=-1, reduction="sum"
        )
        # Rounding the number of rows up keeps the CPU's kernel cache small.
        writing = torch.argsort(actions < WRITE, stable=True)[: -(-int((arrays[-1] >= WRITE).sum()) // 32) * 32]
        words = (actions[writing] - WRITE).clamp_min(-1)
        return kinds + functional.cross_entropy(
            walker.word_logits(thoughts[writing]), words, ignore_index=-1, reduction="sum"
        )

    def dev_loss(self) -> float:
        examples = self.dev or self.train[:200]
        batches = batches_by_length([len(example.source) for example in examples], BATCH_WORDS)
        return sum(self._loss([examples[at] for at in batch]).item() for batch in batches) / len(examples)

    def samples(self) -> list[str]:
        lines = []
        for target in list(self.editor.tastes)[:2]:
            source = int(target == 0)
            sources = [Sentence(words, source) for words in self.data.dev.sentences[source][:2]]
            found = replace(self.editor, graphs=self.network.run).propose(sources, target, Search())
            lines += [f"{plain(s.words)} -> {plain(best[0].words)}" for s, best in zip(sources, found, strict=True)]
        return lines
