"""From pairs: the student, then each target's phrasebook and taste, from pairs that the student has not met."""

from dataclasses import replace

from retone.methods.edit.courses.course import HELD_OUT, LEARNING_RATE, Course, sample
from retone.methods.edit.learning.imitation import Imitating, words_to_write
from retone.methods.edit.learning.phrasebook_training import counts_of, learn_phrasebook
from retone.methods.edit.learning.tuning import tune
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.student.endings import REENDED, Endings
from retone.methods.edit.teaching.lessons import Pair
from retone.methods.edit.teaching.parallel import spare_for_dev
from retone.nn.loop import Plan
from retone.text.edits import changes

STEPS = 10_000
MUCH_WRITTEN = 400_000  # Words. Pairs that write more are too many to learn by heart.
LIGHT = 0.5  # Words written for each word of the sources.


class PairedCourse(Course):
    def teach(self) -> Editor:
        pairs, few = self.real, not self.is_large
        written = sum(c.new_end - c.new_start for old, new, *_ in pairs for c in changes(old, new))
        heaviness = min(1, written / max(1, sum(len(pair.source) for pair in pairs)))
        by_heart = written < MUCH_WRITTEN
        self._enrol(dropout=0.2 if by_heart else 0.05)
        if few and heaviness < LIGHT:  # The detector has met too few words to tell such styles apart alone.
            self.editor.urges = dict.fromkeys(self.targets, 0.0) | self.editor.urges

        dev = sample(self.real_dev, 5 * HELD_OUT)
        # A phrasebook makes rewrites more cautious, and a detoxifier had better edit too much than too little.
        kept, spared = (pairs, []) if self.watches else spare_for_dev(pairs, dev)
        resumes = few and bool(spared)
        # Dev loss rises as a student grows bold, and with few pairs it is lowest before the student can write well.
        # A detoxifier, which mostly deletes, is best early where it has few pairs, and bold where it has many.
        checks = 6 if few == bool(self.watches) else 1
        epochs, time_share = self.epochs(pairs, 300, 3 + 5 * heaviness), 0.55 if resumes else 0.8
        plan = Plan("student", epochs, LEARNING_RATE, time_share, self.affordable(STEPS), checks)
        # Blur would make a detoxifier unsure of clean text.
        task = self.learn(plan, kept, dev + spared, blurred=by_heart and not self.watches)
        self.export()
        for done, target in enumerate(self.targets):
            own, more = ([pair for pair in some if pair.target == target] for some in (dev, spared))
            self._refine(target, task, own, more, (0.3 if resumes else 0.7) / (len(self.targets) - done))
        if resumes:
            again = replace(
                plan, name="student 2", epochs=epochs / 2, learning_rate=LEARNING_RATE * 0.7, time_share=0.8
            )
            self.learn(again, pairs, dev, blurred=True)
            self.export()
        return self.editor

    def _enrol(self, dropout: float) -> None:
        learnt = {at: Endings.learn(pair[:2] for pair in self.real if pair.target == at) for at in self.targets}
        endings = {at: found for at, found in learnt.items() if found}
        self.enrol(self.real, [REENDED] * bool(endings) + words_to_write(self.real), dropout)
        self.editor.endings = endings

    def _refine(self, target: int, task: Imitating, dev: list[Pair], spared: list[Pair], time_share: float) -> None:
        train, held_out = ([e for e in examples if e.target == target] for examples in (task.train, task.dev))
        book = None if target in self.watches else learn_phrasebook(self.editor, train, held_out, self.folder)
        if book:
            self.editor.phrasebooks[target] = book
        if dev := sample(dev, HELD_OUT):
            more, seconds = sample(spared, HELD_OUT - len(dev)), self.run.seconds(time_share)
            self.editor.tastes[target] = tune(self.editor, dev, more, target, seconds, few=not self.is_large)
        if book and spared:  # They have served as dev, and can now be counted.
            book.counts = counts_of(train + held_out[-len(spared) :], book.writable)
