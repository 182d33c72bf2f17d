"""Make pairs by search: swap the strongest marker that is left, until the critic finds none."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from retone.methods.edit.critic import WEAK, Critic, Opinion
from retone.methods.edit.phrases import PHRASES, Phrase, Swaps
from retone.methods.edit.search import best_of_each
from retone.text import chinese
from retone.text.tokens import Words, is_lexical

BEAM, ROUNDS = 2, 6
SWAP, FIT, STYLE, RESIDUE, EDIT = 1.0, 0.7, 2.0, 9.0, 0.5  # The weights of a draft's score.
DELETION = -4.0  # The log-probability given to dropping a word.
ENOUGH = 3.0  # A margin beyond which more style earns little.


class Draft(NamedTuple):
    words: Words  # Chinese is grouped into words here.
    settled: tuple[bool, ...]  # Words that are not to be touched again.
    cost: float = 0.0  # Of the swaps made.
    edits: int = 0
    luck: float = 0.0  # Noise, so that not every "bad" becomes the same "good".


class Lesson(NamedTuple):
    source: Words
    rewrite: Words
    quality: float

    def passes(self, margin: float, residue: float) -> bool:
        return margin > 0.5 and residue < 0.25 and self.rewrite != self.source and any(map(is_lexical, self.rewrite))


def style_score(opinion: Opinion) -> np.ndarray:
    return -STYLE * np.logaddexp(0, ENOUGH - opinion.margin) - RESIDUE * opinion.residue


def teach(
    sentences: list[Words],
    source: int,
    target: int,
    swaps: dict[tuple[int, int], Swaps],
    critic: Critic,
    rng: np.random.Generator,
) -> list[Lesson | None]:
    """The best rewrite found for each sentence, if it reaches the target style."""
    original_fit = critic.review(sentences, source, target, fit_to_source=True).fit
    drafts = [Draft(words, tuple(not is_lexical(word) for word in words)) for words in map(chinese.group, sentences)]
    owners, flat = np.arange(len(drafts)), sentences
    best_scores = np.full(len(drafts), -np.inf)
    lessons: list[Lesson | None] = [None] * len(drafts)
    for round_ in range(ROUNDS + 1):
        opinion = critic.review(flat, source, target)
        cost, edits, luck = np.array([draft[2:] for draft in drafts]).T
        quality = SWAP * cost + FIT * (opinion.fit - original_fit[owners]).clip(max=2 * edits) + style_score(opinion)
        scores = quality - EDIT * edits + luck
        followers: list[Draft] = []
        parents, seen = [], set()
        for at in best_of_each(owners, scores, BEAM).tolist():
            owner, draft = int(owners[at]), drafts[at]
            if draft.edits and scores[at] > best_scores[owner]:
                lesson = Lesson(sentences[owner], flat[at], quality[at] / draft.edits**0.5)
                best_scores[owner] = scores[at]
                lessons[owner] = lesson if lesson.passes(opinion.margin[at], opinion.residue[at]) else None
            if round_ < ROUNDS and (opinion.residue[at] > 0.05 or opinion.margin[at] < ENOUGH / 2):
                evidence = opinion.evidence[opinion.starts[at] : opinion.starts[at] + len(flat[at])]
                for follower in _followers(draft, evidence, swaps[source, target], rng):
                    if (key := (owner, *follower.words)) not in seen:
                        seen.add(key)
                        followers.append(follower)
                        parents.append(owner)
        if not followers:
            break
        drafts, owners = followers, np.array(parents)
        flat = [chinese.ungroup(draft.words) for draft in drafts]
    return lessons


def _followers(draft: Draft, evidence: np.ndarray, swaps: Swaps, rng: np.random.Generator) -> Iterator[Draft]:
    """Every way to replace or drop a phrase around the strongest marker."""
    words, settled = draft.words, draft.settled
    if len(evidence) > len(words):
        evidence = np.maximum.reduceat(evidence, np.cumsum([0, *(len(chinese.ungroup([word])) for word in words[:-1])]))
    evidence = np.where(settled, -1, evidence)
    marker = len(words) - 1 - int(evidence[::-1].argmax())  # Of a compound, the head.
    if evidence[marker] < WEAK / 2:
        return
    options: list[tuple[int, int, Phrase, float]] = []
    for length in range(1, len(PHRASES) + 1):
        for start in range(max(marker - length + 1, 0), min(marker, len(words) - length) + 1):
            end = start + length
            if not any(settled[start:end]):
                options += [(start, end, *swap) for swap in swaps.get(tuple(words[start:end]), ())]
                if length < len(words) - 1:
                    neutral = float((evidence[start:end] < WEAK / 2).sum())
                    options.append((start, end, (), DELETION * (1 + neutral / 2 + (length - 1) / 4)))
    for (start, end, phrase, cost), luck in zip(
        options, (0.5 * rng.gumbel(size=len(options)) - 0.3).tolist(), strict=True
    ):
        # A word that is already there would only be said twice.
        repeats = sum(word in words[max(start - 3, 0) : start] or word in words[end : end + 3] for word in phrase)
        yield Draft(
            [*words[:start], *phrase, *words[end:]],
            settled[:start] + (True,) * len(phrase) + settled[end:],
            draft.cost + cost - 6 * repeats,
            draft.edits + 1,
            draft.luck + luck,
        )
