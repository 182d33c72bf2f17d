"""Edits: what changed, as replacements in the source text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from retone.text.tokens import PROTECTED, Words


@dataclass(frozen=True, slots=True)
class Edit:
    """Put `after` in place of `source[start:end]`, which is `before`. Offsets count code points."""

    start: int
    end: int
    before: str
    after: str


class Change(NamedTuple):
    """Words `start:end` of a source became words `new_start:new_end` of its rewrite."""

    start: int
    end: int
    new_start: int
    new_end: int


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """Apply edits that are in order and do not overlap."""
    parts: list[str] = []
    done = 0
    for edit in edits:
        parts += source[done : edit.start], edit.after
        done = edit.end
    return "".join([*parts, source[done:]])


def changes(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    """The runs of words that differ, around a longest common subsequence."""
    found, old_at, new_at = [], 0, 0
    for block in Indel.editops(old, new).as_matching_blocks():
        if block.a > old_at or block.b > new_at:
            found.append(Change(old_at, block.a, new_at, block.b))
        old_at, new_at = block.a + block.size, block.b + block.size
    return found


def keeps_protected(old: Words, new: Words) -> bool:
    """Whether a rewrite has exactly the protected spans of its source, in their order."""
    return [word for word in old if word in PROTECTED] == [word for word in new if word in PROTECTED]
