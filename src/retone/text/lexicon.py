"""What a corpus shows about its words: which are common, how they are spelt, and in what language."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING

import regex

from retone.text import chinese, english
from retone.text.tokens import Tokens, is_lexical

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

MAX_WORDS = 30_000
COMMON_WORDS = 1_000
_KANA_OR_HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")
_LATIN = regex.compile(r"\p{Latin}")


@cache
def _identifier() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _language_shares(words: Sequence[str]) -> dict[str, float]:
    """The shares of English and Chinese, going by script alone. Two characters count as a word."""
    text = "".join(words)
    if text.isascii():
        return {"en": 1.0, "zh": 0.0}
    han = sum(map(chinese.is_han, words))
    latin = sum(_LATIN.match(word) is not None for word in words)
    other = len(words) - han - latin
    total = han / 2 + latin + other
    japanese_or_korean = len(_KANA_OR_HANGUL.findall(text)) > max(1, han / 4)
    return {"en": latin / total, "zh": 0.0 if japanese_or_korean else han / 2 / total}


def languages_of(texts: Iterable[Sequence[str]]) -> list[str]:
    """The languages that each make up a tenth or more of these texts, the main one first."""
    shares = (_language_shares([word for word in words if is_lexical(word)]) for words in texts)
    counts = Counter(language for share in shares for language in share if share[language] >= 0.5)
    return [language for language, count in counts.most_common() if count >= counts.total() / 10]


@dataclass
class Lexicon:
    languages: list[str]
    words: list[str]  # The commonest first.
    spellings: dict[str, str] = field(default_factory=dict)  # Words that have capitals even mid-sentence.

    @classmethod
    def learn(cls, texts: Sequence[str], tokens: Sequence[Tokens]) -> Lexicon:
        counts = Counter(word for line in tokens for word in line.words)
        inner: Counter[tuple[str, str]] = Counter()
        for text, (words, spans) in zip(texts, tokens, strict=True):
            if text != text.lower():
                for before, word, (start, end) in zip(words, words[1:], spans[1:], strict=False):
                    if is_lexical(before):
                        inner[word, text[start:end]] += 1
        spellings = {
            word: surface
            for (word, surface), count in inner.items()
            if count >= max(2, counts[word] / 4) and count > 4 * inner[word, word] and surface.lower() == word
        }
        known = [word for word, count in counts.most_common(MAX_WORDS) if count > 1 and is_lexical(word)]
        sample = tokens[:: len(tokens) // 5_000 + 1]
        return cls(languages_of(line.words for line in sample), known, spellings)

    def to_dict(self) -> dict[str, object]:
        return asdict(self)

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def common(self) -> frozenset[str]:
        """Words that have a capital only when they open a sentence."""
        return frozenset(self.words[:COMMON_WORDS]).difference(self.spellings)

    def usual_spelling(self, word: str) -> str | None:
        """With the capitals that it has in the middle of a sentence, or None if that is in doubt."""
        if word in self.spellings:
            return self.spellings[word]
        if len(spellings := english.spellings(word)) == 1:
            return spellings[0]
        return word if word in self.common else None

    def may_be_acronym(self, capitals: str) -> bool:
        return len(capitals) <= 2 or capitals in english.spellings(capitals.lower())

    def may_be_name(self, word: str, opens_sentence: bool) -> bool:
        """Whether a capitalized word may be a name. A corpus with capitals, or the dictionary, shows what is not."""
        if word in self.common or len(word.partition("'")[0]) < 2:
            return False
        if word in self.spellings or not opens_sentence:
            return True
        return not (self.spellings and word in self.known) and self.usual_spelling(word) != word

    def understands(self, sentence: Sequence[str]) -> bool:
        """Whether a sentence is in a language of the corpus."""
        words = [word for word in sentence if is_lexical(word)]
        if not words:
            return True
        shares = _language_shares(words)
        if "zh" in self.languages and shares["zh"] >= 0.25:
            return True
        if "en" not in self.languages or shares["en"] < 0.4:
            return False
        # The identifier is slow to load and unsure of short texts, so it only hears doubtful cases.
        latin = [word for word in words if not chinese.is_han(word)]
        if len(latin) < 3 or sum(word in self.common for word in latin) > len(latin) / 2:
            return True
        if sum(word in self.known for word in latin) > len(latin) * 0.75:
            return True
        odds = dict(_identifier().rank(" ".join(latin)))
        return odds["en"] > max(odds.values()) / 100
