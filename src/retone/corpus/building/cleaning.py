"""One text at a time: what is stripped from it, how long it is, and when two count as the same."""

from typing import NamedTuple

import regex

from retone.text.sentences import lines, sentences
from retone.text.tokens import PROTECTED, SPAN, is_lexical, is_symbol, tokenize

_INVISIBLE = regex.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")
# Which of the tokenizer's protected spans are addresses. A bare domain, such as Amazon.com, is a name.
_ADDRESS = regex.compile(r"(?i)[\w.+-]+@|[a-z]+://|www\.|[a-z\d.-]+/")
_MAY_HAVE_ADDRESS = regex.compile(r"(?i)[@/]|www\.")
_HANDLE = r"(?<![A-Za-z\d*#$%])[@＠][\w-]+(?:\.\w+)*"  # But not the end of "f@ck".
# A handle or a marked address, with what only served to quote it.
_STRIPPED = regex.compile(rf"(?:\bRT ?|回复 ?|// ?)?(?:{_HANDLE}(?:[:：](?![()]))?|\0)")


class Wording(NamedTuple):
    key: str  # The same for texts that differ only in case, spacing, punctuation or script.
    length: int  # In words, of which each Chinese character is one.


def wording(text: str) -> Wording:
    words = [text[start:end] if word in PROTECTED else word for word, (start, end) in zip(*tokenize(text), strict=True)]
    kept = [word for word in words if is_symbol(word) or any(map(str.isalnum, word))]
    return Wording(" ".join(kept), sum(not is_symbol(word) for word in kept) if any(map(is_lexical, kept)) else 0)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def without_addresses(text: str) -> str:
    """A visible text without its handles, URLs and e-mail addresses."""
    parts, done = [], 0
    for word, (start, end) in zip(*tokenize(text), strict=True) if _MAY_HAVE_ADDRESS.search(text) else ():
        if word == SPAN and _ADDRESS.match(text, start, end):
            parts.append(text[done:start])
            done = end
    return _STRIPPED.sub(" ", "\0".join([*parts, text[done:]]))


def split_sentences(text: str) -> list[str]:
    return [
        line[sentence.spans[0][0] : sentence.spans[-1][1]]
        for _, line in lines(text)
        for sentence in sentences(line, tokenize(line))
    ]
