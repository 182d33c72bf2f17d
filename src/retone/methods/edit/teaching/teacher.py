"""Make pairs by search: swap or negate the strongest marker that is left, until the critic finds none.

The critic is fast enough to see every draft. The jury then picks among the few best.
"""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from retone.methods.base import Sentence
from retone.methods.edit.grammar.mending import mend
from retone.methods.edit.judging.critic import WEAK, Opinion
from retone.methods.edit.rewriting.editor import Editor
from retone.methods.edit.student.reading import read
from retone.methods.edit.student.search import Effort, Tally, best_of_each, search
from retone.methods.edit.teaching.drafts import SETTLED, Draft, Moves, first_draft, reframed
from retone.methods.edit.teaching.jury import Entry, Jury, Lesson
from retone.text.tokens import Words

BEAM, ROUNDS, REFRAMED, FINALISTS = 2, 4, 4, 10
SWAP, FIT, STYLE, RESIDUE, EDIT = 0.8, 0.7, 0.8, 3.5, 0.5  # The weights of a draft's score.
ENOUGH = 3.0  # A margin beyond which more style earns little.
CREDIT = 0.4  # How much the jury heeds the swaps' probabilities.
OWN_CREDIT, TRUSTED_CREDIT = 0.25, 0.65  # Likewise the student's, and how much more as real pairs earn it trust.
OWN_EFFORT = Effort(6, 7.0, Tally(edits=1.5))


@dataclass
class Teacher:
    jury: Jury
    moves: Moves

    def __call__(
        self, sentences: list[Words], source: int, target: int, rng: np.random.Generator
    ) -> list[Lesson | None]:
        drafts, owners, scores = self._search(sentences, source, target)
        finalists = best_of_each(owners, scores, FINALISTS).tolist()
        entries = []
        for at in finalists:
            old, draft = sentences[owners[at]], drafts[at]
            words = mend(old, draft.words)
            entries.append(Entry(owners[at], words, CREDIT * draft.cost))
        return self.jury.choose(sentences, entries, source, target, rng)

    def _search(self, sentences: list[Words], source: int, target: int) -> tuple[list[Draft], np.ndarray, np.ndarray]:
        """Every draft that was tried, with its sentence and its score."""
        critic = self.jury.critic
        original_fit = critic.review(sentences, source, target, fit_to_source=True).fit
        tried: list[Draft] = []
        all_owners, all_scores = [], []

        def weigh(drafts: list[Draft], owners: np.ndarray) -> tuple[Opinion, np.ndarray]:
            opinion = critic.review([draft.words for draft in drafts], source, target)
            # A negated marker is still there, but has been seen to.
            open_ = np.fromiter(chain.from_iterable(draft.states for draft in drafts), np.int8) != SETTLED
            residue = np.add.reduceat((opinion.evidence - WEAK).clip(0) * np.where(open_, 1, 0.2), opinion.starts)
            cost, edits = np.array([draft[2:] for draft in drafts]).T
            scores = SWAP * cost + FIT * (opinion.fit - original_fit[owners]).clip(max=edits) - EDIT * edits
            scores -= STYLE * np.logaddexp(0, ENOUGH - opinion.margin) + RESIDUE * residue
            tried.extend(drafts)
            all_owners.append(owners)
            all_scores.append(np.where(edits > 0, scores, -np.inf))
            return replace(opinion, evidence=np.where(open_, opinion.evidence, -1)), scores

        drafts, owners = list(map(first_draft, sentences)), np.arange(len(sentences))
        for round_ in range(ROUNDS + 1):
            opinion, scores = weigh(drafts, owners)
            followers: dict[tuple[int, tuple[str, ...]], Draft] = {}
            for at in best_of_each(owners, scores, BEAM).tolist() if round_ < ROUNDS else ():
                draft = drafts[at]
                left = opinion.evidence[opinion.starts[at] :][: len(draft.words)]
                if not draft.edits or left.max(initial=0) > WEAK or opinion.margin[at] < ENOUGH / 2:
                    for follower in self.moves.followers(draft, left, source, target):
                        key = int(owners[at]), tuple(follower.words)
                        if key not in followers or follower.cost > followers[key].cost:
                            followers[key] = follower
            if not followers:
                break
            drafts, owners = list(followers.values()), np.array([owner for owner, _ in followers])
        owners = np.concatenate(all_owners)
        best = best_of_each(owners, np.concatenate(all_scores), REFRAMED).tolist()
        if framed := [(draft, owners[at]) for at in best for draft in reframed(sentences[owners[at]], tried[at])]:
            weigh([draft for draft, _ in framed], np.array([owner for _, owner in framed]))
        return tried, np.concatenate(all_owners), np.concatenate(all_scores)


def self_teach(
    editor: Editor, jury: Jury, sentences: list[Words], source: int, target: int, rng: np.random.Generator
) -> list[Lesson | None]:
    """The student as its own teacher: it searches widely, and the jury picks."""
    if target not in editor.tastes:
        return [None] * len(sentences)
    reading = read(editor.graphs, editor.pieces, [Sentence(words, source) for words in sentences], target)
    credit = OWN_CREDIT + TRUSTED_CREDIT * editor.tastes[target].trust
    entries = [
        Entry(found.row, editor.written(sentences[found.row], found, target), credit * found.tally.likelihood)
        for found in search(editor.graphs, reading, np.arange(len(sentences)), OWN_EFFORT)
    ]
    return jury.choose(sentences, entries, source, target, rng)
