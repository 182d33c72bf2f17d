"""Tokens: the words that methods see, and where each stands in the text.

A word is the same however it was typed. "Don't", "don’t" and "do n't" are all "don't"; 質 is 质, and "，"
is ",". Every Chinese character is a word. A protected span is one of two markers.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from retone.text import chinese
from retone.text.conventions import Conventions

Words = list[str]

NUMBER = "<number>"
SPAN = "<span>"
PROTECTED = frozenset({NUMBER, SPAN})

_LETTER = r"[[\p{L}\p{M}\d]--\p{Han}]"
_URL_PART = r"""[^\s<>"“”()\[\]\p{Han}\u3000-\u303f\uff00-\uffef]"""
_URL_PATH_PART = r"""[^\s<>"“”()\[\]\u3000-\u303f\uff00-\uffef]"""
_DOMAIN = r"(?:[a-z\d-]{1,63}+\.){1,4}(?:com|org|net|edu|gov|io|co|cn|uk|de|ly|ai|dev)(?![a-z\d])"
_PATH = rf"(?:{_URL_PART}|\({_URL_PART}*\)|(?<=[/=]){_URL_PATH_PART}+)*(?<![.,;:!?'*])"
# Repeats that may fail are bounded, so that no input makes the scan quadratic.
_SPAN = "|".join(
    [
        rf"(?:[a-z]{{2,8}}://|www\.){_PATH}",
        r"[[\w.+-]--\p{Han}]{1,64}+@[a-z\d-]+(?:\.[a-z\d-]+)+",
        rf"{_DOMAIN}(?:/{_PATH})?",
        r"@\w+(?:[.-]\w+)*",
        r"\$?\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}",
        r"%(?:\(\w{1,64}\)|\d\$)?[sd]\b",
        r"</?[a-z][^<>]{0,500}>",
        r"\[(?:\p{Han}{1,2}|/[a-z]{1,8}|[a-z]{1,8}=[^\]\s]{1,500}|(?P<tag>[a-z]{1,8})(?=\].{0,500}?\[/(?P=tag)\]))\]",
        r"[a-z][a-z\d_-]{0,63}+\.(?:png|jpe?g|gif|pdf|txt|csv|docx?|xlsx?|zip|json|html|exe)\b|c\+\+|[cf]#(?![\w#@$])",
        r"&(?:[a-z]{2,8}|#\d{1,6}|#x[\da-f]{1,5});",
        r"```.{1,2000}?```|``(?! )(?:(?!'').){1,2000}?``|`[^`]{1,2000}`",
    ]
)
_DIGITS = rf"(?:[[\p{{L}}_]--\p{{Han}}]{{1,32}}+-?)?\d{_LETTER}*(?:[-.,:/_]\d{_LETTER}*)*"
_NUMBER = rf"(?:[$€£¥￥] ?|(?<!\S)[-+#])?(?:_num_|{_DIGITS})(?: ?%)?"
_CONTRACTION = r"(?: n['’]t| ['’](?:[stdm]|ve|ll|re)| ['’] (?:[stdm]|ve|ll|re))(?![\w'’])"
_APOSTROPHE = regex.compile(r"[’‘´`]|&(?:apos|#0?39|#x27);", regex.I)
_ENDING = rf"(?:{_APOSTROPHE.pattern})(?:[stdm]|ve|ll|re)(?![\w`])"
_UNSEEN = "\u00ad\u200b\u2060"  # A soft hyphen, a space of no width, a joiner.
_WORD = rf"{_LETTER}+(?:(?!--)['’*_{_UNSEEN}-]+{_LETTER}+)*(?:{_ENDING}|{_CONTRACTION})?"
# Most tokens are plain words; trying them first spares the patterns above.
_PLAIN = r"[a-z]++(?= (?!n?['’])|[,!?]|\.?$|\. )|\p{Han}"
_MARK = r"``|''|\.{2,}|(?P<mark>[!?。！？，,~～…—-])(?P=mark)*|(?=\S)\X"

_PAUSE = regex.compile(r"\p{Han}\s++\p{Han}")
_CODE, _LONG_WORD = regex.compile(r"[{`<$]|\w{0,32}\d\w*$"), regex.compile(r"[a-z]{4,}")
_SAME_MARK = {"。": ".", "…": "...", "‘": "'", "’": "'"} | dict.fromkeys(["``", "''", *"“”「」"], '"')


class Tokens(NamedTuple):
    """The words of a text, and the start and end of each in code points."""

    words: Words
    spans: list[tuple[int, int]]

    def slice(self, start: int, end: int) -> Tokens:
        return Tokens(self.words[start:end], self.spans[start:end])

    def surfaces(self, text: str) -> list[str]:
        """The words as they are typed."""
        return [text[start:end] for start, end in self.spans]


@lru_cache(maxsize=1)
def _token_pattern() -> regex.Pattern:
    return regex.compile(rf"{_PLAIN}|(?P<span>{_SPAN})|(?P<number>{_NUMBER})|{_WORD}|{_MARK}", regex.V1 | regex.I)


@lru_cache(maxsize=100_000)
def _word(surface: str) -> str:
    if chinese.is_han(surface):
        return chinese.simplified(surface)
    if not surface[0].isalpha() and len(set(surface)) == 1 and surface not in _SAME_MARK:
        surface = "..." if surface[0] == "." and len(surface) > 1 else surface[0]
    surface = _SAME_MARK.get(surface, surface)
    if surface[0].isalpha():
        surface = _APOSTROPHE.sub("'", surface).translate(dict.fromkeys(map(ord, _UNSEEN)))
    word = "".join(unicodedata.normalize("NFKC", surface).lower().split())
    # A sign such as ㊗ or ㍿ normalizes to Chinese characters, but is no word.
    return word if word and not chinese.is_han(word) else surface.strip()


def tokenize(text: str, keep: Sequence[str] = ()) -> Tokens:
    """Cut one line into tokens. Whatever lies between them is white space."""
    matches = list(_token_pattern().finditer(text))
    words = [
        _word(match[0]) if match.lastgroup in (None, "mark") else SPAN if match.lastgroup == "span" else NUMBER
        for match in matches
    ]
    tokens = Tokens(words, [match.span() for match in matches])
    if keep:
        tokens = _protect_terms(text, tokens, tuple(keep))
    if not text.isascii() and _PAUSE.search(text) and not Conventions(text).segmented:
        tokens = _with_pauses(tokens)
    return tokens


def _with_pauses(tokens: Tokens) -> Tokens:
    """In Chinese that is not cut into words, a space between two characters is a comma."""
    found = tokens.slice(0, 1)
    for word, span in zip(tokens.words[1:], tokens.spans[1:], strict=True):
        if (end := found.spans[-1][1]) < span[0] and chinese.is_han(found.words[-1]) and chinese.is_han(word):
            found.words.append(",")
            found.spans.append((end, span[0]))
        found.words.append(word)
        found.spans.append(span)
    return found


@lru_cache(maxsize=16)
def _term_pattern(terms: tuple[str, ...]) -> regex.Pattern:
    edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return regex.compile(rf"{edge}\L<terms>{edge}", regex.V1 | regex.I, terms=[term.strip() for term in terms])


def _protect_terms(text: str, tokens: Tokens, terms: tuple[str, ...]) -> Tokens:
    """Merge the tokens that each occurrence of a term touches into one protected span."""
    kept = {at for match in _term_pattern(terms).finditer(text, overlapped=True) for at in range(*match.span())}
    merged = Tokens([], [])
    for word, (start, end) in zip(*tokens, strict=True):
        if start in kept and start - 1 in kept and merged.words:
            merged.words[-1], merged.spans[-1] = SPAN, (merged.spans[-1][0], end)
        else:
            merged.words.append(word if kept.isdisjoint(range(start, end)) else SPAN)
            merged.spans.append((start, end))
    return merged


def words_in_code(text: str, tokens: Tokens) -> Words:
    """The longer words inside protected code, braces, tags and numbers. An address or a name says nothing."""
    protected = (text[start:end] for word, (start, end) in zip(*tokens, strict=True) if word in PROTECTED)
    return [word for span in protected if _CODE.match(span) for word in _LONG_WORD.findall(span.lower())]


def is_lexical(word: str) -> bool:
    """Whether this is a word of some language, not a mark, an emoji or a protected span."""
    return word[:1].isalpha()


def is_content(word: str) -> bool:
    """Whether this says something, as a word or a protected span does."""
    return is_lexical(word) or word in PROTECTED


def is_symbol(word: str) -> bool:
    """Whether this is an emoji or another sign that is neither word nor punctuation."""
    return not word.isascii() and unicodedata.category(word[0])[0] in "SC"


def plain(words: Sequence[str]) -> str:
    """Words as one readable string, for progress reports and lists of edits."""
    return regex.sub(r"(?<=\p{Han}) (?=\p{Han})| (?=[,.!?;:])", "", " ".join(words))
