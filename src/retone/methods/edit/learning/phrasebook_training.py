"""Count what the training pairs did, and teach the referee on dev pairs, which are new to the student too."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from retone.methods.base import Sentence
from retone.methods.edit.learning.examples import Example
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.student import phrasebook
from retone.methods.edit.student.counts import Counts, count
from retone.methods.edit.student.export import export_graph
from retone.methods.edit.student.graphs import OnnxGraphs
from retone.methods.edit.student.phrasebook import Phrasebook
from retone.methods.edit.student.reading import read
from retone.methods.edit.student.script import KEEP
from retone.methods.edit.student.search import Views, walk
from retone.methods.edit.student.situations import Situations, numbered_sources, situations_at
from retone.nn.batching import pad

MOST_STEPS = 4_000_000  # Of the scripts that are counted.
LEAST_DEV_STEPS = 1_000
HIDDEN, UPDATES, BATCH, LEARNING_RATE, WEIGHT_DECAY = 64, 800, 400, 0.02, 0.2
WELL_FORESEEN = 0.97  # A student that gets this share of the steps right alone is not worth a slower search.


class Referee(nn.Module):
    """[steps, options, signs] -> the log-probability of each option, and of any other action."""

    def __init__(self, evidence: Tensor) -> None:
        super().__init__()
        real = evidence[evidence[..., 0] > phrasebook.NEVER]
        self.mean, self.spread = nn.Buffer(real.mean(0)), nn.Buffer(2 * real.std(0) + 0.1)
        self.score = nn.Sequential(nn.Linear(real.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))
        self.other = nn.Parameter(torch.tensor(-2.0))

    def forward(self, evidence: Tensor) -> Tensor:
        # The first sign is the student's log-probability, which the rest only correct.
        scores = evidence[..., 0] + self.score(((evidence - self.mean) / self.spread).clamp(-5, 5))[..., 0]
        return torch.cat([scores, self.other.expand(scores.shape[0], 1)], 1).log_softmax(1)


def learn_phrasebook(editor: Editor, train: list[Example], dev: list[Example], folder: Path) -> Phrasebook | None:
    """From examples of one target. None if the student does well alone, or if dev is too small to learn from."""
    if not train or sum(len(example.script) for example in dev) < LEAST_DEV_STEPS:
        return None
    target, writable = dev[0].target, phrasebook.writable(editor.words)
    counts = counts_of(train, writable)
    situations, truth = steps_of(dev, writable)
    actions, signs = phrasebook.options(counts, _views(editor, dev, target), situations, writable)
    answers = np.hstack([actions == truth, np.ones_like(truth, bool)]).argmax(1)
    if np.mean(signs[..., 0].argmax(1) == answers) > WELL_FORESEEN:
        return None
    evidence, name = torch.from_numpy(signs), f"phrasebook-{target}"
    referee = _taught(evidence, torch.from_numpy(answers))
    export_graph(referee, {"evidence": evidence[:2]}, folder / f"{name}.onnx", quantize=False)
    return Phrasebook(counts, editor.words, OnnxGraphs(folder, [name]), name)


def counts_of(examples: list[Example], writable: np.ndarray) -> Counts:
    sample = examples[:: sum(len(example.script) for example in examples) // MOST_STEPS + 1]
    return count(*steps_of(sample, writable), writable)


def steps_of(examples: list[Example], writable: np.ndarray) -> tuple[Situations, np.ndarray]:
    """The situation before each action of some scripts, and the action."""
    scripts = pad([[KEEP, *example.script] for example in examples], -1)
    rows, steps = np.nonzero(scripts[:, 1:] >= 0)
    sources = numbered_sources([example.source for example in examples])
    return situations_at(sources, scripts, writable, rows, steps), scripts[rows, steps + 1, None]


def _views(editor: Editor, examples: list[Example], target: int) -> Views:
    """The student's, before each action of some scripts."""
    reading = read(editor.graphs, editor.pieces, [Sentence(example.source, target) for example in examples], target)
    scripts = pad([example.script for example in examples], -1)
    steps = [
        (rows, kinds, *editor.graphs("write", seen)) for rows, kinds, seen in walk(editor.graphs, reading, scripts)
    ]
    rows, *views = map(np.concatenate, zip(*steps, strict=True))
    return Views(*(view[np.argsort(rows, stable=True)] for view in views))


def _taught(evidence: Tensor, answers: Tensor) -> Referee:
    torch.manual_seed(0)
    referee, updates = Referee(evidence), min(UPDATES, len(answers) // 30)
    optimizer = torch.optim.AdamW(referee.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, updates)
    for batch in torch.randint(len(answers), (updates, BATCH)):
        optimizer.zero_grad()
        functional.nll_loss(referee(evidence[batch]), answers[batch]).backward()
        optimizer.step()
        schedule.step()
    return referee
