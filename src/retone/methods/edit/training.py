"""The stages of training: the study of the corpus, pairs, student, the student's own pairs, student again."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import torch

from retone.console import note
from retone.errors import RetoneError
from retone.methods.base import Search, Sentence, TrainingData
from retone.methods.edit import transfer
from retone.methods.edit.cores import in_batches
from retone.methods.edit.grammar.mending import split_negations
from retone.methods.edit.judging.watch import Watch, markers_to_watch
from retone.methods.edit.learning.examples import scripted
from retone.methods.edit.learning.imitation import Imitating, favour_common_words, new_student, words_to_write
from retone.methods.edit.learning.phrasebook_training import counts_of, learn_phrasebook
from retone.methods.edit.learning.tuning import tune
from retone.methods.edit.rewriting.confidence import spoken_lengths
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.rewriting.taste import Taste
from retone.methods.edit.settings import Settings
from retone.methods.edit.student.export import export
from retone.methods.edit.student.graphs import OnnxGraphs
from retone.methods.edit.teaching.additions import additions
from retone.methods.edit.teaching.guidance import Guidance
from retone.methods.edit.teaching.lessons import Pair, Rewriter, both_ways, commonest_edits, made_lessons, with_extras
from retone.methods.edit.teaching.parallel import real_pairs, spare_for_dev
from retone.methods.edit.teaching.preparation import Study
from retone.methods.edit.teaching.teacher import self_teach
from retone.methods.edit.teaching.transplants import transplants
from retone.nn.device import has_bf16, pick_device
from retone.nn.loop import Plan, fit
from retone.run import Run
from retone.text.edits import changes

TEACHER_WORDS, STUDENT_WORDS = 1_200_000, 700_000  # How much of the corpus each reads without --minutes, at most.
TEACHER_TRUSTED, STUDENT_TRUSTED = 0.5, 0.5  # The better share of each one's lessons, also learnt forwards.
ADDING_SHARE, PLANTED_SHARE = 0.04, 0.25  # Of the pairs, at most.
FIRST_STEPS, LATER_STEPS, PAIRED_STEPS = 2_800, 1_900, 10_000
MUCH_WRITTEN = 400_000  # Words. Pairs that write more are too many to learn by heart.
LEARNING_RATE = 2e-3
MIN_PAIRS, HELD_OUT = 10, 400
LARGE = 20_000  # Sentences. A student that could learn a smaller corpus by heart would learn little else.
URGE = 1.0
SHYNESS = 0.6  # How much rarity counts against a word that was learnt from made pairs.


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    course = Course(data, settings, run, folder)
    editor = course.from_pairs() if data.paired else course.from_examples()
    editor.commonest = commonest_edits(course.demonstrate(), data.styles)
    transfer.save(editor, folder)
    return {}


class Course:
    def __init__(self, data: TrainingData, settings: Settings, run: Run, folder: Path) -> None:
        self.data, self.settings, self.run, self.folder = data, settings, run, folder
        self.limit = settings.word_limit(data.language)
        self.targets = [data.styles.index(name) for name in settings.target_styles(data.styles)]
        self.real = self._wanted(real_pairs(data.train, self.limit))
        self.real_dev = self._wanted(real_pairs(data.dev, self.limit))
        self.guidance = Guidance([] if data.paired else self.real)
        self.study = study = Study(data, settings, self.guidance, run, folder)
        self.styles = study.styles
        self.is_large = sum(map(len, self.styles)) >= LARGE
        watched = {at: markers_to_watch(study.critic, self.styles, at, data.lexicon.words) for at in self.targets}
        self.watches = {at: Watch(found, study.pieces, URGE) for at, found in watched.items() if found is not None}

    def from_pairs(self) -> Editor:
        pairs = self.real
        written = sum(c.new_end - c.new_start for old, new, *_ in pairs for c in changes(old, new))
        heaviness = min(1, written / max(1, sum(len(pair.source) for pair in pairs)))
        self._enrol(pairs, dropout=0.2 if written < MUCH_WRITTEN else 0.05)
        epochs = self._epochs(pairs, 300, 3 + 5 * heaviness)
        dev = _sample(self.real_dev, 5 * HELD_OUT)
        # A phrasebook makes rewrites more cautious, and a detoxifier had better edit too much than too little.
        kept, spared = (pairs, []) if self.watches else spare_for_dev(pairs, dev)
        # With many pairs a detoxifier's last weights are its best, though their boldness raises the dev loss.
        checks = 1 if self.watches and self.is_large else 6
        plan = Plan("student", epochs, LEARNING_RATE, 0.8, self._affordable(PAIRED_STEPS), checks)
        task = self._learn(plan, kept, dev + spared)
        self._export()
        for done, target in enumerate(self.targets):
            own, more = ([pair for pair in some if pair.target == target] for some in (dev, spared))
            self._refine(target, task, own, more, 0.7 / (len(self.targets) - done))
        return self.editor

    def _refine(self, target: int, task: Imitating, dev: list[Pair], spared: list[Pair], time_share: float) -> None:
        """Give a target its phrasebook and its taste, from the pairs that the student has not met."""
        train, held_out = ([e for e in examples if e.target == target] for examples in (task.train, task.dev))
        book = None if target in self.watches else learn_phrasebook(self.editor, train, held_out, self.folder)
        if book:
            self.editor.phrasebooks[target] = book
        if dev := _sample(dev, HELD_OUT):
            more = _sample(spared, HELD_OUT - len(dev))
            self.editor.tastes[target] = tune(self.editor, dev, more, target, self.run.seconds(time_share))
        if book and spared:  # They have served as dev, and can now be counted.
            book.counts = counts_of(train + held_out[-len(spared) :], book.writable)

    def from_examples(self) -> Editor:
        rounds = self.settings.rounds
        pairs = self._made("mining pairs", self.study.teacher, TEACHER_WORDS, 0.2, TEACHER_TRUSTED)
        self._enrol(pairs + self.real, dropout=self.guidance.between(0, 0.18))
        epochs = self._epochs(pairs, 600, 2)
        plan = Plan("student", epochs, LEARNING_RATE, 0.9 / (1 + rounds), self._affordable(FIRST_STEPS), checks=2)
        self._learn_made(plan, pairs, last=rounds == 0)
        for number in range(1, rounds + 1):
            share, itself = 1 / (rounds - number + 1), partial(self_teach, self.editor, self.study.jury)
            own = self._made(f"improving pairs {number}", lambda: itself, STUDENT_WORDS, 0.35 * share, STUDENT_TRUSTED)  # noqa: B023
            steps = self._affordable(LATER_STEPS)
            plan = Plan(f"student {number + 1}", epochs * 0.6, LEARNING_RATE * 0.7, 0.92 * share, steps, checks=2)
            self._learn_made(plan, own + _sample(pairs, max(MIN_PAIRS, len(own) // 3)), last=number == rounds)
        return self.editor

    def _wanted(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if pair.target in self.targets]

    def _epochs(self, pairs: list[Pair], scale: float, least: float) -> float:
        """Fewer pairs need more passes."""
        return self.settings.epochs or float(np.clip(scale / len(pairs) ** 0.5, least, 15))

    def _affordable(self, steps: int) -> int:
        """Without bf16, a CPU takes about twice as long over a step."""
        device = pick_device(self.run.device)
        return steps if device.type != "cpu" or has_bf16(device) else steps // 2

    def _made(
        self, stage: str, rewriter: Callable[[], Rewriter], words: int, time_share: float, trusted: float
    ) -> list[Pair]:
        def make() -> list[Pair]:
            seed = [self.run.seed, *stage.encode()]
            most = math.inf if self.run.minutes else words
            share = time_share * self.guidance.between(1, 0.35)
            return made_lessons(stage, self.styles, rewriter(), self.study.jury, most, self.run.seconds(share), seed)

        return self._wanted(both_ways([Pair(*pair) for pair in self.run.once(stage, make)], trusted))

    def _enrol(self, pairs: list[Pair], dropout: float) -> None:
        if len(pairs) < MIN_PAIRS:
            raise RetoneError(
                "Found too few phrases that tell the styles apart to learn any edits from. "
                "Add examples or, if the files go line for line, pass --paired."
            )
        torch.manual_seed(self.run.seed)
        study, words = self.study, words_to_write(pairs) or ["."]
        shape = self.settings.width, self.settings.resolved(self.data.language)["glances"]
        remembered = pairs if self.is_large else []
        self.student = new_student(study.encoder, study.pieces, remembered, words, len(self.styles), *shape, dropout)
        self.editor = Editor(self.student.run, study.pieces, words, study.critic, study.ear, {}, self.watches)
        self.editor.tastes = {at: self.guidance.shift(Taste(usual_fit=self._usual_fit(at))) for at in self.targets}

    def _usual_fit(self, style: int) -> float:
        sentences = list(map(split_negations, self.data.dev.sentences[style][:HELD_OUT]))
        heard = self.editor.review(sentences, np.full(len(sentences), style), style)
        return round(float(np.mean(heard.fit / spoken_lengths(sentences))), 2)

    def _learn_made(self, plan: Plan, pairs: list[Pair], last: bool) -> None:
        dev = _sample(pairs, min(HELD_OUT, len(pairs) // 20))
        # A pair that is learnt in both directions must not be on both sides.
        held = {tuple(both) for pair in dev for both in (pair.source + pair.rewrite, pair.rewrite + pair.source)}
        train = [pair for pair in pairs if tuple(pair.source + pair.rewrite) not in held] or pairs
        rng = np.random.default_rng([self.run.seed, *plan.name.encode()])
        planted = self._wanted(transplants(self.styles, self.study.reflections, self.study.critic, rng))
        train = with_extras(train + _sample(planted, round(PLANTED_SHARE * len(train))), self.limit, rng)
        train += self.guidance.lessons(len(train), rng)
        if last:  # Any sooner, and the student would teach itself to add a word where it should swap one.
            train += _sample(self._wanted(additions(self.styles, self.study.jury)), round(ADDING_SHARE * len(train)))
        self._learn(plan, train, dev + _sample(self.real_dev, HELD_OUT))
        if last:
            rates = self.study.critic.rates(self.editor.words).max(1)
            favour_common_words(self.student, rates, self.guidance.between(SHYNESS, 0))
        self._export()

    def _learn(self, plan: Plan, train: list[Pair], dev: list[Pair]) -> Imitating:
        note(f"Learning from {len(train):,} pairs.")
        clean = [Pair(words, words, at, at) for at in self.watches for words in self.styles[at]]
        examples = scripted(dev + train + _sample(clean, len(train) // 2), self.editor.words, self.data.paired)
        task = Imitating(self.student, self.editor, examples[len(dev) :], examples[: len(dev)], self.data)
        fit(task, plan, self.run)
        return task

    def _export(self) -> None:
        export(self.student, self.folder)
        self.editor.graphs = OnnxGraphs(self.folder)

    def demonstrate(self) -> list[Pair]:
        """The editor's rewrites of some training sentences."""
        pairs = []
        directions = [pair for pair in permutations(range(len(self.styles)), 2) if pair[1] in self.targets]
        for source, target in directions:
            style = self.styles[source]
            sample = [Sentence(words, source) for words in style[:: len(style) * len(directions) // 2_000 + 1]]
            found = in_batches(partial(self.editor.propose, target=target, options=Search(beam=1)), sample)
            pairs += [Pair(s.words, best[0].words, source, target) for s, best in zip(sample, found, strict=True)]
        return pairs


def _sample(pairs: Sequence[Pair], size: int) -> list[Pair]:
    return [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:size].tolist()]
