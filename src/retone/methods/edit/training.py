"""The stages of training: critic, pairs, student, the student's own pairs, student again, export."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import torch

from retone.console import note
from retone.errors import RetoneError
from retone.methods.base import Search, Sentence, TrainingData
from retone.methods.edit import encoder, pieces, transfer
from retone.methods.edit.critic_training import learn_critic
from retone.methods.edit.editor import Editor, Taste
from retone.methods.edit.export import export
from retone.methods.edit.grammar import split_negations
from retone.methods.edit.lessons import Pair, Rewriter, commonest_edits, made_pairs, with_extras
from retone.methods.edit.parallel import real_pairs
from retone.methods.edit.phrases import find_swaps
from retone.methods.edit.settings import Settings
from retone.methods.edit.student import Imitating, new_student, words_to_write
from retone.methods.edit.teacher import Lesson, teach
from retone.methods.edit.tuning import tune
from retone.methods.edit.usage import Usage
from retone.methods.edit.watch import Watch, markers_to_watch
from retone.nn.device import pick_device
from retone.nn.loop import Plan, fit
from retone.run import Run
from retone.store import write_json
from retone.text.tokens import Words

TEACHER_WORDS, STUDENT_WORDS = 4_500_000, 800_000  # How much of the corpus each rewrites, at most.
FIRST_STEPS, LATER_STEPS, PAIRED_STEPS = 5_000, 1_300, 7_000
LEARNING_RATE = 2e-3
MIN_PAIRS, HELD_OUT = 10, 400


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    course = _Course(data, settings, run)
    paired = bool(data.train.parallel)
    editor = course.from_pairs() if paired else course.from_examples()
    export(course.student, folder)
    editor.graphs = transfer.OnnxGraphs(folder)
    for done, target in enumerate(course.targets):
        if (markers := markers_to_watch(editor.critic, course.styles, target, data.lexicon.words)) is not None:
            editor.watches[target] = Watch(markers, editor.pieces)
        dev = _sample([pair for pair in course.real_dev if pair.target == target], HELD_OUT)
        seconds = run.seconds(0.6 / (len(course.targets) - done))
        editor.tastes[target] = tune(editor, dev, target, seconds) if dev else Taste()
    editor.critic.save(folder)
    editor.pieces.tokenizer.save(str(folder / pieces.FILE), pretty=False)
    saved = {
        "words": editor.words,
        "tastes": {target: asdict(taste) for target, taste in editor.tastes.items()},
        "commonest": commonest_edits(course.demonstrate(), data.styles),
    }
    watched = {target: watch.markers for target, watch in editor.watches.items()}
    write_json(folder / transfer.FILE, saved | {"watched": watched} if watched else saved)
    return {}


class _Course:
    def __init__(self, data: TrainingData, settings: Settings, run: Run) -> None:
        self.data, self.settings, self.run = data, settings, run
        self.styles = [list(map(split_negations, style)) for style in data.train.sentences]
        self.limit = settings.word_limit(data.language)
        self.targets = [data.styles.index(name) for name in settings.target_styles(data.styles)]
        resolved = settings.resolved(data.language)
        self.layers = resolved["layers"]
        vocabulary = {word for style in self.styles for words in style for word in words}
        self.load_encoder = partial(encoder.load_encoder, resolved["encoder"], words=vocabulary)
        self.encoder, self.pieces = self.load_encoder(self.layers)
        self.usage = Usage.learn(self.styles, run.seed, run.seconds(0.02))
        self.critic = learn_critic(self.styles, self.usage, partial(encoder.embed_words, self.encoder, self.pieces))
        self.real_dev = self._wanted(real_pairs(data.dev, self.limit))

    def from_pairs(self) -> Editor:
        pairs = self._wanted(real_pairs(self.data.train, self.limit))
        self._enrol(pairs, dropout=0.2)
        plan = Plan("student", self._epochs(pairs, 320, 3), LEARNING_RATE, 0.9, PAIRED_STEPS, checks=6)
        self._learn(plan, pairs, _sample(self.real_dev, 2 * HELD_OUT))
        return self.editor

    def from_examples(self) -> Editor:
        rounds = self.settings.rounds
        pairs = self._made("mining pairs", self._teacher, TEACHER_WORDS, time_share=0.15)
        self._enrol(pairs, dropout=0.0)
        epochs = self._epochs(pairs, 700, 2)
        self._learn_made(Plan("student", epochs, LEARNING_RATE, 0.9 / (1 + rounds), FIRST_STEPS, checks=2), pairs)
        for number in range(1, rounds + 1):
            share = 1 / (rounds - number + 1)
            own = self._made(f"improving pairs {number}", lambda: self._self_teach, STUDENT_WORDS, 0.3 * share)
            plan = Plan(f"student {number + 1}", epochs / 2, LEARNING_RATE / 2, 0.92 * share, LATER_STEPS, checks=2)
            self._learn_made(plan, own + _sample(pairs, max(MIN_PAIRS, len(own) // 2)))
        return self.editor

    def _wanted(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if pair.target in self.targets]

    def _epochs(self, pairs: list[Pair], scale: float, least: float) -> float:
        """Fewer pairs need more passes."""
        return self.settings.epochs or float(np.clip(scale / len(pairs) ** 0.5, least, 15))

    def _made(self, stage: str, rewriter: Callable[[], Rewriter], words: int, time_share: float) -> list[Pair]:
        def make() -> list[Pair]:
            rng = np.random.default_rng([self.run.seed, *stage.encode()])
            return made_pairs(stage, self.styles, rewriter(), self.critic, words, self.run.seconds(time_share), rng)

        return self._wanted([Pair(*pair) for pair in self.run.once(stage, make)])

    def _teacher(self) -> Rewriter:
        # Phrases' meanings are read only once, so more layers are affordable.
        model, model_pieces = self.load_encoder(2 * self.layers)
        embed = partial(encoder.embed_phrases, model.to(pick_device(self.run.device)), model_pieces)
        swaps = find_swaps(self.usage, self.critic, embed)
        return partial(teach, swaps=swaps, critic=self.critic, rng=np.random.default_rng(self.run.seed))

    def _self_teach(self, sentences: list[Words], source: int, target: int) -> list[Lesson | None]:
        if target not in self.targets:
            return [None] * len(sentences)
        found = self.editor.propose([Sentence(words, source) for words in sentences], target, Search(beam=6))
        lessons = (
            (Lesson(words, best.words, best.soundness), best)
            for words, (best, *_) in zip(sentences, found, strict=True)
        )
        return [lesson if lesson.passes(best.margin, best.residue) else None for lesson, best in lessons]

    def _enrol(self, pairs: list[Pair], dropout: float) -> None:
        if len(pairs) < MIN_PAIRS:
            raise RetoneError(
                "Found too few phrases that tell the styles apart to learn any edits from. "
                "Add examples or, if the files go line for line, pass --paired."
            )
        torch.manual_seed(self.run.seed)
        words = words_to_write(pairs) or ["."]
        self.student = new_student(self.encoder, self.pieces, words, len(self.styles), self.settings.width, dropout)
        self.editor = Editor(self.student.run, self.pieces, words, self.critic, dict.fromkeys(self.targets, Taste()))

    def _learn_made(self, plan: Plan, pairs: list[Pair]) -> None:
        dev = _sample(pairs, min(HELD_OUT, len(pairs) // 20))
        # A pair that is learnt in both directions must not be on both sides.
        held = {tuple(both) for pair in dev for both in (pair.source + pair.rewrite, pair.rewrite + pair.source)}
        train = [pair for pair in pairs if tuple(pair.source + pair.rewrite) not in held] or pairs
        self._learn(plan, with_extras(train, self.limit, np.random.default_rng(self.run.seed)), dev)

    def _learn(self, plan: Plan, train: list[Pair], dev: list[Pair]) -> None:
        note(f"Learning from {len(train):,} pairs.")
        fit(Imitating(self.student, self.editor, train, dev, self.data), plan, self.run)

    def demonstrate(self) -> list[Pair]:
        """The editor's rewrites of some training sentences."""
        pairs = []
        directions = [pair for pair in permutations(range(len(self.styles)), 2) if pair[1] in self.targets]
        for source, target in directions:
            style = self.styles[source]
            sample = [Sentence(words, source) for words in style[:: len(style) * len(directions) // 2_000 + 1]]
            found = self.editor.propose(sample, target, Search(beam=1))
            pairs += [Pair(s.words, best[0].words, source, target) for s, best in zip(sample, found, strict=True)]
        return pairs


def _sample(pairs: list[Pair], size: int) -> list[Pair]:
    return [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:size]]
