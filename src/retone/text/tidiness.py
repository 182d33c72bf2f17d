"""Tidy typing: capitals where they belong and nowhere else, and each mark in its standard form.

Methods see no capitals, so where tidiness sets a style apart, as it does formal writing from chat, it is seen to here.
"""

from collections.abc import Mapping, Sequence

from retone.text import chinese
from retone.text.capitals import capitalize, first_words, is_pronoun_i, is_shouted
from retone.text.conventions import FULL_WIDTH
from retone.text.lexicon import Lexicon
from retone.text.tokens import Words, is_lexical, tokenize

SAMPLE = 1_000  # Lines of each style.
MOST_SLIPS, LEAST_GAP = 0.15, 0.2  # Shares of untidy lines: in a tidy style, and how many more in another.
_PAUSES = frozenset(",!?;:")


def tidy_styles(lines: Mapping[str, Sequence[str]], lexicon: Lexicon) -> list[str]:
    """The styles that are nearly always typed tidily, if another often is not."""

    def slips(line: str) -> bool:
        tokens = tokenize(line)
        return is_untidy(tokens.words, tokens.surfaces(line), lexicon)

    samples = {style: own[:: len(own) // SAMPLE + 1] for style, own in lines.items()}
    shares = {style: sum(map(slips, sample)) / len(sample) for style, sample in samples.items()}
    return [style for style, share in shares.items() if share <= min(MOST_SLIPS, max(shares.values()) - LEAST_GAP)]


def is_untidy(words: Words, typed: list[str], lexicon: Lexicon, opens: bool = True) -> bool:
    return tidied(words, typed, lexicon, opens) != typed


def tidied(words: Words, typed: list[str], lexicon: Lexicon, opens: bool = True) -> list[str]:
    """How these words are typed in a tidy style. `opens` is False for a later clause of a sentence."""
    shouted, is_chinese = is_shouted(words, typed), any(map(chinese.is_han, words))

    def tidy(word: str, surface: str) -> str:
        if is_chinese and (word in _PAUSES or word == "."):
            return FULL_WIDTH[word]
        if word in _PAUSES:
            return word
        return _cased(word, surface, lexicon, shouted) if is_lexical(word) and not is_chinese else surface

    surfaces = list(map(tidy, words, typed, strict=True))
    for at in first_words(words)[not opens :]:
        if is_lexical(words[at]) and surfaces[at].islower() and not is_chinese:
            surfaces[at] = capitalize(surfaces[at])
    return surfaces


def _cased(word: str, surface: str, lexicon: Lexicon, shouted: bool) -> str:
    """In doubt, capitals stay: "IT" and "SAT" may be meant."""
    if is_pronoun_i(word):
        return capitalize(surface.lower())
    stem, apostrophe, _ = word.partition("'")
    usual = lexicon.usual_spelling(stem) or (stem if shouted or (apostrophe and word in lexicon.common) else None)
    is_loud = surface.isupper() and (shouted or not lexicon.may_be_acronym(surface))
    if usual and (is_loud or surface.islower()) and surface.lower().startswith(stem):
        return usual + surface[len(stem) :].lower()
    return surface
