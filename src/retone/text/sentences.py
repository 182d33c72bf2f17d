"""Lines, sentences, and the clauses of sentences that are too long to take whole."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from retone.text.tokens import Tokens, Words, is_lexical

_LINE = regex.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_SURROGATE = regex.compile(r"[\ud800-\udfff]")
CLAUSE = 16  # Words. A sentence that must be cut is cut small, since short clauses are rewritten more surely.
STOPS = frozenset({".", "!", "?", "..."})
CLAUSE_MARKS = STOPS | {",", ";", ":", "—", "-", "~"}


def lines(text: str) -> Iterator[tuple[int, str]]:
    """Each non-empty line without its line end, and where it starts."""
    return ((match.start(), match[0]) for match in _LINE.finditer(text))


def sentences(line: str, tokens: Tokens) -> list[Tokens]:
    if STOPS.isdisjoint(tokens.words[:-1]):
        return [tokens] if tokens.words else []
    starts = [start for start, _ in tokens.spans]
    boundaries = sentencex.get_sentence_boundaries("en", _SURROGATE.sub("\ufffd", line))
    cuts = {0, len(starts), *(bisect_left(starts, boundary["end_index"]) for boundary in boundaries)}
    return [tokens.slice(start, end) for start, end in pairwise(sorted(cuts))]


def with_outbursts_joined(found: list[Tokens], may_go: Callable[[Words], bool]) -> list[Tokens]:
    """No rewrite is empty, so a sentence such as "Damn!" can go only as a part of the next."""
    joined = found[:1]
    for sentence in found[1:]:
        words, spans = joined[-1]
        if words[1:] == ["!"] and may_go(words):
            joined[-1] = Tokens(words + sentence.words, spans + sentence.spans)
        else:
            joined.append(sentence)
    return joined


def clause_ranges(words: Sequence[str], limit: int, spaced: Sequence[bool] = ()) -> list[tuple[int, int]]:
    """Cover a sentence with ranges of at most `limit` words, each cut at the best pause within reach.

    `spaced` marks the words that follow white space, which in Chinese often stands for a comma.
    """

    def pause(cut: int) -> int:
        if not is_lexical(words[cut]) and words[cut] in CLAUSE_MARKS:
            return -1
        if words[cut - 1] in CLAUSE_MARKS:
            return 3 if words[cut - 1] in STOPS else 2
        return bool(spaced) and spaced[cut]

    ranges, start = [], 0
    while (left := len(words) - start) > limit:
        even = start + left / -(-left // limit)
        reach = range(start + max(1, limit // 5), start + limit + 1)
        cut = max(reach, key=lambda at: (pause(at), -abs(at - even)))
        ranges.append((start, cut))
        start = cut
    return [*ranges, (start, len(words))]


def clauses(sentence: Tokens, limit: int) -> list[Tokens]:
    """The sentence itself or, if it has more than `limit` words, its clauses."""
    if len(sentence.words) <= limit:
        return [sentence]
    spaced = [False, *(start > end for (_, end), (start, _) in pairwise(sentence.spans))]
    return [sentence.slice(start, end) for start, end in clause_ranges(sentence.words, min(limit, CLAUSE), spaced)]


def pieces(line: str, tokens: Tokens, limit: int) -> list[Words]:
    """A line as the sentences and clauses that a method would be given."""
    return [clause.words for sentence in sentences(line, tokens) for clause in clauses(sentence, limit)]


def at_every_pause(words: Words, whole: int = 0) -> list[Words]:
    """A sentence of more than `whole` words, cut after each mark that has a few words on both sides."""
    if len(words) <= whole or CLAUSE_MARKS.isdisjoint(words[3:-3]):
        return [words]
    parts: list[Words] = [[]]
    for at, word in enumerate(words):
        parts[-1].append(word)
        if word in CLAUSE_MARKS and len(parts[-1]) > 3 and len(words) - at > 3:
            parts.append([])
    return parts
