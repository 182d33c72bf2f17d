"""What both courses do: study the corpus, make a student, have it learn some pairs, and export it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from retone.console import note
from retone.errors import RetoneError
from retone.methods.base import TrainingData
from retone.methods.edit.grammar.mending import split_negations
from retone.methods.edit.judging.watch import Watch, markers_to_watch
from retone.methods.edit.learning.blur import Blur
from retone.methods.edit.learning.examples import scripted
from retone.methods.edit.learning.imitation import Imitating, new_student
from retone.methods.edit.rewriting.confidence import spoken_lengths
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.settings import Settings
from retone.methods.edit.student.encoder import whole_words
from retone.methods.edit.student.export import export
from retone.methods.edit.student.graphs import OnnxGraphs
from retone.methods.edit.teaching.guidance import Guidance
from retone.methods.edit.teaching.lessons import Pair
from retone.methods.edit.teaching.parallel import real_pairs
from retone.methods.edit.teaching.preparation import Study
from retone.nn.device import has_bf16, pick_device
from retone.nn.loop import Plan, fit
from retone.run import Run

LEARNING_RATE = 2e-3
MIN_PAIRS, HELD_OUT = 10, 400
LARGE = 20_000  # Sentences. A student that could learn a smaller corpus by heart would learn little else.
WATCHFUL_URGE = 1.0


class Course(ABC):
    def __init__(self, data: TrainingData, settings: Settings, run: Run, folder: Path) -> None:
        self.data, self.settings, self.run, self.folder = data, settings, run, folder
        self.limit = settings.word_limit(data.language)
        self.targets = [data.styles.index(name) for name in settings.target_styles(data.styles)]
        tidy = list(map(data.styles.index, data.tidy))
        self.real = self.wanted(real_pairs(data.train, self.limit, tidy))
        self.real_dev = self.wanted(real_pairs(data.dev, self.limit, tidy))
        self.guidance = Guidance([] if data.paired else self.real)
        self.study = study = Study(data, settings, self.guidance, run, folder)
        self.styles = study.styles
        self.is_large = sum(map(len, self.styles)) >= LARGE
        watched = {at: markers_to_watch(study.critic, self.styles, at, data.lexicon.words) for at in self.targets}
        self.watches = {at: Watch(found, study.pieces) for at, found in watched.items() if found is not None}

    @abstractmethod
    def teach(self) -> Editor: ...

    def wanted(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if pair.target in self.targets]

    def epochs(self, pairs: list[Pair], scale: float, least: float) -> float:
        """Fewer pairs need more passes."""
        return self.settings.epochs or float(np.clip(scale / len(pairs) ** 0.5, least, 15))

    def affordable(self, steps: int) -> int:
        """Without bf16, a CPU takes about twice as long over a step."""
        device = pick_device(self.run.device)
        return steps if device.type != "cpu" or has_bf16(device) else steps // 2

    def enrol(self, pairs: list[Pair], words: list[str], dropout: float) -> None:
        """Make the student that is to learn these pairs and write these words, and the editor around it."""
        if len(pairs) < MIN_PAIRS:
            raise RetoneError(
                "Found too few phrases that tell the styles apart to learn any edits from. "
                "Add examples or, if the files go line for line, pass --paired."
            )
        torch.manual_seed(self.run.seed)
        study, words = self.study, words or ["."]
        shape = self.settings.width, self.settings.resolved(self.data.language)["glances"]
        remembered = pairs if self.is_large else []
        self.student = new_student(study.encoder, study.pieces, remembered, words, len(self.styles), *shape, dropout)
        self.editor = Editor(self.student.run, study.pieces, words, study.critic, study.ear, {}, self.watches)
        self.editor.urges = dict.fromkeys(self.watches, WATCHFUL_URGE)
        self.editor.tastes = {at: self.guidance.shift(Taste(usual_fit=self._usual_fit(at))) for at in self.targets}

    def _usual_fit(self, style: int) -> float:
        sentences = list(map(split_negations, self.data.dev.sentences[style][:HELD_OUT]))
        heard = self.editor.review(sentences, np.full(len(sentences), style), style)
        return round(float(np.mean(heard.fit / spoken_lengths(sentences))), 2)

    def learn(self, plan: Plan, train: list[Pair], dev: list[Pair], blurred: bool = False) -> Imitating:
        note(f"Learning from {len(train):,} pairs.")
        editor = self.editor
        clean = [Pair(words, words, at, at) for at in editor.urges for words in self.styles[at]]
        train = train + sample(clean, len(train) // (2 if self.watches else 4))
        examples = scripted(dev + train, editor.words, self.data.paired, editor.endings)
        learnt, held_out = examples[len(dev) :], examples[: len(dev)]
        blur = Blur(learnt, editor.words, whole_words(editor.pieces, self.data.language)) if blurred else None
        task = Imitating(self.student, editor, learnt, held_out, self.data, blur)
        fit(task, plan, self.run)
        return task

    def export(self) -> None:
        export(self.student, self.folder)
        self.editor.graphs = OnnxGraphs(self.folder)


def sample(pairs: Sequence[Pair], size: int) -> list[Pair]:
    return [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:size].tolist()]
