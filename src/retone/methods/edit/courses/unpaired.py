"""From unpaired examples: the teacher's pairs, the student, the student's own pairs, and the student again."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from retone.methods.edit.courses.course import HELD_OUT, LEARNING_RATE, MIN_PAIRS, Course, sample
from retone.methods.edit.learning.imitation import favour_common_words, words_to_write
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.teaching.additions import additions
from retone.methods.edit.teaching.lessons import Pair, Rewriter, both_ways, made_lessons, with_extras
from retone.methods.edit.teaching.teacher import self_teach
from retone.methods.edit.teaching.transplants import transplants
from retone.nn.loop import Plan

TEACHER_WORDS, STUDENT_WORDS = 1_200_000, 700_000  # How much of the corpus each reads without --minutes, at most.
TRUSTED = 0.5  # The better share of the lessons, which are also learnt forwards.
ADDING_SHARE, PLANTED_SHARE = 0.04, 0.25  # Of the pairs, at most.
FIRST_STEPS, LATER_STEPS = 2_800, 1_900
SHYNESS = 0.6  # How much rarity counts against a word that was learnt from made pairs.


class UnpairedCourse(Course):
    def teach(self) -> Editor:
        rounds = self.settings.rounds
        pairs = self._made("mining pairs", self.study.teacher, TEACHER_WORDS, 0.2)
        self.enrol(pairs + self.real, words_to_write(pairs + self.real), dropout=self.guidance.between(0, 0.18))
        epochs = self.epochs(pairs, 600, 2)
        plan = Plan("student", epochs, LEARNING_RATE, 0.9 / (1 + rounds), self.affordable(FIRST_STEPS), checks=2)
        self._learn_made(plan, pairs, last=rounds == 0)
        itself = partial(self_teach, self.editor, self.study.jury)
        for number in range(1, rounds + 1):
            share = 1 / (rounds - number + 1)
            own = self._made(f"improving pairs {number}", lambda: itself, STUDENT_WORDS, 0.35 * share)
            steps = self.affordable(LATER_STEPS)
            plan = Plan(f"student {number + 1}", epochs * 0.6, LEARNING_RATE * 0.7, 0.92 * share, steps, checks=2)
            self._learn_made(plan, own + sample(pairs, max(MIN_PAIRS, len(own) // 3)), last=number == rounds)
        return self.editor

    def _made(self, stage: str, rewriter: Callable[[], Rewriter], words: int, time_share: float) -> list[Pair]:
        def make() -> list[Pair]:
            seed = [self.run.seed, *stage.encode()]
            most = math.inf if self.run.minutes else words
            share = time_share * self.guidance.between(1, 0.35)
            return made_lessons(stage, self.styles, rewriter(), self.study.jury, most, self.run.seconds(share), seed)

        return self.wanted(both_ways([Pair(*pair) for pair in self.run.once(stage, make)], TRUSTED))

    def _learn_made(self, plan: Plan, pairs: list[Pair], last: bool) -> None:
        dev = sample(pairs, min(HELD_OUT, len(pairs) // 20))
        # A pair that is learnt in both directions must not be on both sides.
        held = {tuple(both) for pair in dev for both in (pair.source + pair.rewrite, pair.rewrite + pair.source)}
        train = [pair for pair in pairs if tuple(pair.source + pair.rewrite) not in held] or pairs
        rng = np.random.default_rng([self.run.seed, *plan.name.encode()])
        planted = self.wanted(transplants(self.styles, self.study.reflections, self.study.critic, rng))
        train = with_extras(train + sample(planted, round(PLANTED_SHARE * len(train))), self.limit, rng)
        train += self.guidance.lessons(len(train), rng)
        if last:  # Any sooner, and the student would teach itself to add a word where it should swap one.
            train += sample(self.wanted(additions(self.styles, self.study.jury)), round(ADDING_SHARE * len(train)))
        self.learn(plan, train, dev + sample(self.real_dev, HELD_OUT))
        if last:
            rates = self.study.critic.rates(self.editor.words).max(1)
            favour_common_words(self.student, rates, self.guidance.between(SHYNESS, 0))
        self.export()
