"""The marks that set text off: brackets, quotation marks, stars for emphasis, and a line's bullet."""

import re
import unicodedata

from retone.text.edits import changes
from retone.text.tokens import Tokens, Words, is_content

_CLOSERS = dict(zip("([【《『\"'*_", ")]】》』\"'*_", strict=True))
_MARKS = frozenset([*_CLOSERS, *_CLOSERS.values()])
_HUGGING = frozenset("'*_")  # These enclose only as a pair that touches its text: not in "nothin'" or "f * * k".
_FACE = re.compile(r"[:;=-][()](?!\w)")
_BULLET = re.compile(r"\s{0,40}(?:(?:[-*+•–—>#]{1,6}|[a-z]\))\s|[-+•>](?=[^\W\d])){1,4}")

# For each mark's place, its partner's, which may be off either end of the sentence. A bullet is its own partner.
type Partners = dict[int, int]
type Placed = list[tuple[str, int | None]]  # Each word of a rewrite, with its place in the source if it has one.


def without_enclosures(line: str, tokens: Tokens) -> Words:
    partners = _partners(line, tokens)
    return [word for at, word in enumerate(tokens.words) if at not in partners]


def with_enclosures(line: str, old: Tokens, new: Words, droppable: bool) -> Words:
    """A rewrite with the marks that it lacks, less any pair that it left empty.

    If they are `droppable`, a mark comes back only where its partner stays.
    """
    if not (partners := _partners(line, old)):
        return new
    placed = _restored(old.words, new, partners, droppable)
    for opener, closer in partners.items():
        places = [at for _, at in placed]
        if opener < closer and opener in places and closer in places:
            inside = slice(places.index(opener), places.index(closer) + 1)
            if _says_something(old.words[opener:closer]) and not _says_something([word for word, _ in placed[inside]]):
                del placed[inside]
    return [word for word, _ in placed]


def _restored(old: Words, new: Words, partners: Partners, droppable: bool) -> Placed:
    edits = changes(old, new)
    dropped = {at for edit in edits for at in range(edit.start, edit.end) if droppable}
    owed = {at for at in partners if partners[at] not in dropped and new.count(old[at]) < old.count(old[at])}
    placed: Placed = []
    done = 0
    for start, end, new_start, new_end in edits:
        here = _place_for_words(old, start, end, partners)
        placed += [(old[at], at) for at in range(done, here) if at < start or at in owed]
        placed += [(word, None) for word in new[new_start:new_end]]
        placed += [(old[at], at) for at in range(here, end) if at in owed]
        done = end
    return placed + [(old[at], at) for at in range(done, len(old))]


def _place_for_words(old: Words, start: int, end: int, partners: Partners) -> int:
    """Where an edit's first old word stood. If it had none: outside the marks, unless they hold the sentence's end."""
    if replaced := [at for at in range(start, end) if at not in partners]:
        return replaced[0]
    if not _says_something(old[:start]):
        return end
    if not _says_something(old[end:]):
        return start
    return next((at for at in range(start, end) if partners[at] > at), end)


def _partners(line: str, tokens: Tokens) -> Partners:
    bullet = match.end() if (match := _BULLET.match(line)) else 0
    words, partners = tokens.words, {at: at for at, (start, _) in enumerate(tokens.spans) if start < bullet}
    waiting: list[int] = []
    for at, (word, (start, end)) in enumerate(zip(*tokens, strict=True)):
        if word not in _MARKS or at in partners or _FACE.match(line, max(0, start - 1)):
            continue
        follows_text = bool(line[start - 1 : start].strip()) and at - 1 not in waiting
        opener = next((other for other in reversed(waiting) if _CLOSERS[words[other]] == word), None)
        if opener is not None and (follows_text or word not in _HUGGING):
            partners |= {opener: at, at: opener}
            waiting.remove(opener)
        elif word in _HUGGING:
            waiting += [at] if not follows_text and line[end : end + 1].strip() else []
        elif _opens(line[start], likely=not follows_text or words[at:].count(word) % 2 == 0):
            partners[at] = len(words)
            waiting.append(at)
        else:
            partners[at] = -1
    return partners


def _opens(mark: str, likely: bool) -> bool:
    """`likely` decides for a straight quotation mark, whose shape does not tell."""
    kind = unicodedata.category(mark)
    return kind in ("Ps", "Pi") or (kind not in ("Pe", "Pf") and likely)


def _says_something(words: Words) -> bool:
    return any(map(is_content, words))
