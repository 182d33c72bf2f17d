"""Pairs as scripts, which is how the student learns them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retone.methods.edit.learning.alignment import learnt_owners, plain_owners
from retone.methods.edit.student.endings import REENDED, Endings
from retone.methods.edit.student.script import to_script
from retone.methods.edit.teaching.lessons import Pair
from retone.text.tokens import Words


class Example(NamedTuple):
    source: Words
    script: list[int]
    target: int


def scripted(pairs: Sequence[Pair], words: list[str], real: bool, endings: Mapping[int, Endings]) -> list[Example]:
    """Made pairs swap whole phrases. In real ones, what stands for what has to be learnt, for each target."""
    ids = {word: at for at, word in enumerate(words)}
    if real:
        targets = {pair.target for pair in pairs}
        learnt = {at: learnt_owners([pair[:2] for pair in pairs if pair.target == at]) for at in targets}
        owners = [next(learnt[pair.target]) for pair in pairs]
    else:
        owners = [plain_owners(pair.source, pair.rewrite) for pair in pairs]
    return [
        Example(
            pair.source, to_script(pair.source, _by_rule(pair, own, endings.get(pair.target)), own, ids), pair.target
        )
        for pair, own in zip(pairs, owners, strict=True)
    ]


def _by_rule(pair: Pair, owners: list[int], endings: Endings | None) -> Words:
    """The rewrite, with REENDED for each word that a rule makes of its owner."""
    if endings is None:
        return pair.rewrite
    forms = [*map(endings, pair.source), None]
    return [REENDED if word == forms[owner] else word for word, owner in zip(pair.rewrite, owners, strict=True)]
