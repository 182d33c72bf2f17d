"""What a method is shown of a typed sentence, and how its answer gets the rest back."""

from collections.abc import Callable

from retone.text.conventions import Conventions
from retone.text.disguises import Unmasker
from retone.text.enclosures import with_enclosures, without_enclosures
from retone.text.lexicon import Lexicon
from retone.text.names import protect_greeting, protect_names
from retone.text.punctuation import dashes_as_commas, drop_stray_marks, with_one_stop
from retone.text.tokens import Tokens, Words


class Presenter:
    def __init__(self, lexicon: Lexicon, is_marker: Callable[[str], bool], as_typed: bool, spares_names: bool) -> None:
        self.lexicon, self.is_marker, self.as_typed, self.spares_names = lexicon, is_marker, as_typed, spares_names
        self.unmasker = Unmasker(lexicon.words, is_marker)

    def prepared(self, line: Conventions, tokens: Tokens) -> Tokens:
        """With markers brought into the open, and what only looks like one protected."""
        if not self.as_typed:
            tokens = dashes_as_commas(line.line, self.unmasker.spell_out(line.line, tokens), self.is_marker)
        if not self.spares_names:
            return tokens
        tokens = protect_greeting(line.line, tokens)
        if not line.lower_case:
            tokens = protect_names(line.line, tokens)
        return tokens if self.as_typed else self.unmasker.split_compounds(line.line, tokens)

    def shown(self, line: Conventions, tokens: Tokens) -> Words:
        return tokens.words if self.as_typed else without_enclosures(line.line, tokens)

    def completed(self, line: Conventions, tokens: Tokens, answer: Words) -> Words:
        words = with_enclosures(line.line, tokens, answer, droppable=self.as_typed)
        return with_one_stop(tokens.words, words if self.as_typed else drop_stray_marks(tokens.words, words))

    def names(self, line: Conventions, tokens: Tokens) -> frozenset[str]:
        """Capitalized words that are neither everyday words nor marks of a style."""
        if line.lower_case:
            return frozenset()
        return frozenset(
            word
            for at, (word, (start, end)) in enumerate(zip(*tokens, strict=True))
            if line.line[start].isupper()
            and not line.line[start:end].isupper()
            and self.lexicon.may_be_name(word, opens_sentence=at == 0)
            and not self.is_marker(word)
        )
