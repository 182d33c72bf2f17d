"""Teach the student the scripts of some pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.base import Search, Sentence, TrainingData
from retone.methods.edit.learning.blur import Blur
from retone.methods.edit.learning.examples import Example
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.student.encoder import embed_words
from retone.methods.edit.student.network import Memory, Reader, Student, Walker
from retone.methods.edit.student.pieces import Pieces
from retone.methods.edit.student.script import KEEP, WRITE
from retone.methods.edit.teaching.lessons import Pair
from retone.nn.batching import batches_by_length, pad
from retone.nn.device import send
from retone.nn.loop import Task
from retone.text.edits import changes
from retone.text.tokens import PROTECTED, is_symbol, plain

MAX_WRITTEN, MAX_REMEMBERED = 5_000, 4_000
BATCH_WORDS = 800
ENCODER_PACE = 0.15  # The pretrained layers learn more slowly than the new ones.
WORD_PACE = 5.0  # Each word's own weights are seldom touched, so they learn faster.
MEMORY_PACE = 40.0  # Most of these are touched only a few times in all.
ALWAYS_RIVALS = 500  # The commonest words. A step's softmax takes only a sample of the rest.
COMMON = 1 / 200  # The rate from which a word is common.


def words_to_write(pairs: Sequence[Pair]) -> list[str]:
    counts = Counter(word for old, new, *_ in pairs for c in changes(old, new) for word in new[c.new_start : c.new_end])
    least = 1 if counts.total() < 20_000 else 2
    words = [w for w, count in counts.most_common() if count >= least and w not in PROTECTED and not is_symbol(w)]
    return words[:MAX_WRITTEN]


def _to_remember(pairs: Sequence[Pair], pieces: Pieces, writing: Tensor) -> list[int]:
    """The pieces that the pairs take out most often, of those that have no vector for being written."""
    taken = (word for old, new, *_ in pairs for c in changes(old, new) for word in old[c.start : c.end])
    counts = Counter(chain.from_iterable(map(pieces.of_word, taken)))
    return [piece for piece, _ in counts.most_common() if writing[piece] == KEEP][:MAX_REMEMBERED]


def new_student(
    encoder: nn.Module,
    pieces: Pieces,
    remembered: Sequence[Pair],
    words: list[str],
    styles: int,
    width: int,
    glances: int,
    dropout: float,
) -> Student:
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # Drawing its masks would take a quarter of the time on a CPU.
    walker = Walker(len(words), width, dropout)
    writing = torch.full((pieces.tokenizer.get_vocab_size(),), KEEP)
    for action, word in enumerate(words, WRITE):
        if len(spelling := pieces.of_word(word)) == 1:
            writing[spelling] = action
    memory = Memory(_to_remember(remembered, pieces, writing), len(writing), width)
    reader = Reader(encoder, walker.actions, writing, memory, styles, glances, dropout)
    with torch.no_grad():
        # Words start where the encoder has them, so that the student can write one that it rarely saw written.
        walker.actions.weight.mul_(0.1)
        walker.actions.weight[WRITE:-1] += embed_words(encoder, pieces, words, width) * width**0.5 * 0.4
    return Student(reader, walker)


@torch.no_grad()
def favour_common_words(student: Student, rates: np.ndarray, shyness: float) -> None:
    """Made pairs vary their words on purpose. In a rewrite, the plain word is the likelier to fit."""
    bias, rarity = student.walker.word_bias, np.log(rates / COMMON).clip(max=0)
    bias.add_(torch.from_numpy(np.append(rarity, rarity.min())).to(bias), alpha=shyness)


class Imitating(Task):
    network: Student

    def __init__(
        self,
        student: Student,
        editor: Editor,
        train: list[Example],
        dev: list[Example],
        data: TrainingData,
        blur: Blur | None,
    ) -> None:
        self.network, self.editor, self.data = student, editor, data
        self.train, self.dev, self.blur = train, dev, blur
        self.lengths = np.array([sum(map(len, map(editor.pieces.of_word, e.source))) + 2 for e in self.train])

    def parameter_groups(self) -> list[dict[str, Any]]:
        walker = self.network.walker
        paces: dict[Tensor, float] = dict.fromkeys(self.network.reader.encoder.parameters(), ENCODER_PACE)
        paces |= dict.fromkeys([walker.actions.weight, walker.word_bias], WORD_PACE)
        paces[self.network.reader.memory.vectors.weight] = MEMORY_PACE
        learning = [weight for weight in self.network.parameters() if weight.requires_grad]
        return [
            {"params": [weight for weight in learning if paces.get(weight, 1) == pace], "pace": pace}
            for pace in (ENCODER_PACE, 1, WORD_PACE, MEMORY_PACE)
        ]

    def batches(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        return batches_by_length(self.lengths, int(np.clip(self.lengths.sum() // 50, 200, BATCH_WORDS)), rng)

    def loss(self, batch: np.ndarray) -> Tensor:
        examples = [self.train[at] for at in batch]
        if self.blur:
            rng = np.random.default_rng(torch.initial_seed())  # Each step has its own, which a resumed run repeats.
            examples = [self.blur(example, rng) for example in examples]
        return self._loss(examples) / BATCH_WORDS * 10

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
        return kinds + self._word_loss(thoughts[writing], words)

    def _word_loss(self, thoughts: Tensor, words: Tensor) -> Tensor:
        walker, size = self.network.walker, len(self.network.walker.word_bias)
        if not walker.training or self.device.type != "cpu":
            return functional.cross_entropy(walker.word_logits(thoughts), words, ignore_index=-1, reduction="sum")
        chances = (ALWAYS_RIVALS / torch.arange(1, size + 1)).clamp_max(1) ** 1.5
        chances[words] = 1
        drawn = torch.rand(size) < chances
        order = torch.argsort(~drawn, stable=True)
        rivals = order[: -(-int(drawn.sum()) // 64) * 64]
        logits = walker.word_logits(thoughts, rivals) - chances[rivals].log()
        return functional.cross_entropy(
            logits, order.argsort()[words].where(words >= 0, -1), ignore_index=-1, reduction="sum"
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
