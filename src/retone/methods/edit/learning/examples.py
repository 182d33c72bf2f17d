"""Pairs as scripts, which is how the student learns them."""

from collections.abc import Sequence
from typing import NamedTuple

from retone.methods.edit.learning.alignment import learnt_owners, plain_owners
from retone.methods.edit.student.script import to_script
from retone.methods.edit.teaching.lessons import Pair
from retone.text.tokens import Words


class Example(NamedTuple):
    source: Words
    script: list[int]
    target: int


def scripted(pairs: Sequence[Pair], words: list[str], real: bool) -> list[Example]:
    """Made pairs swap whole phrases. In real ones, what stands for what has to be learnt, for each target."""
    ids = {word: at for at, word in enumerate(words)}
    if real:
        targets = {pair.target for pair in pairs}
        learnt = {at: learnt_owners([pair[:2] for pair in pairs if pair.target == at]) for at in targets}
        owners = [next(learnt[pair.target]) for pair in pairs]
    else:
        owners = [plain_owners(pair.source, pair.rewrite) for pair in pairs]
    return [Example(p.source, to_script(*p[:2], own, ids), p.target) for p, own in zip(pairs, owners, strict=True)]
