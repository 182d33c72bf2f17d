"""Turn a method's words into edits of the line that they came from, in that line's case and spacing."""

from collections.abc import Callable
from itertools import accumulate

from retone.text import chinese
from retone.text.capitals import capitalize, first_words, is_pronoun_i, is_shouted, with_case
from retone.text.conventions import QUOTES, Conventions
from retone.text.edits import Change, Edit, changes
from retone.text.lexicon import Lexicon
from retone.text.tokens import PROTECTED, SPAN, Tokens, Words, is_content, is_lexical

_VOWELS = frozenset("AEIOUY*")


type Retype = Callable[[Words, list[str]], list[str]]  # From words and how they would be typed to how they are.


def render(
    line: Conventions, old: Tokens, new: Words, lexicon: Lexicon, offset: int = 0, retype: Retype | None = None
) -> list[Edit]:
    """The edits that turn one sentence into `new`, which must keep its protected spans.

    `offset` is where the line starts in its document.
    """
    sentence = _Sentence(line, old, new, lexicon)
    written = sentence.write()
    return sentence.edits(retype(new, written) if retype else written, offset)


class _Sentence:
    def __init__(self, line: Conventions, old: Tokens, new: Words, lexicon: Lexicon) -> None:
        self.line, self.old, self.new, self.lexicon = line, old, new, lexicon
        self.surfaces = old.surfaces(line.line)
        # An English sentence keeps its own marks and spaces, though its line goes on in Chinese.
        foreign = line.is_chinese and not any(map(chinese.is_han, [*old.words, *new]))
        self.habits = Conventions(line.line[old.spans[0][0] : old.spans[-1][1]]) if foreign else line
        self.changes = changes(old.words, new)
        # For each new word, the old word that it still is, if any, and the old word whose place it takes.
        self.kept: list[int | None] = []
        self.replaces: dict[int, int] = {}
        done = 0
        for change in self.changes:
            self.kept += [*range(done, change.start), *[None] * (change.new_end - change.new_start)]
            if change.end > change.start:
                for step, at in enumerate(range(change.new_start, change.new_end)):
                    self.replaces[at] = min(change.start + step, change.end - 1)
            done = change.end
        self.kept += range(done, len(old.words))
        self.old_firsts, self.new_firsts = first_words(old.words), first_words(new)

    def edits(self, written: list[str], offset: int) -> list[Edit]:
        text, spans = self.line.line, self.old.spans
        edits = []
        for start, end, new_start, new_end in self._touched(written):
            left = spans[start - 1][1] if start else spans[0][0]
            right = spans[end][0] if end < len(spans) else spans[-1][1]
            parts = [part for at in range(new_start, new_end) for part in (self._gap(at), written[at])]
            before, after = text[left:right], "".join([*parts, self._gap(new_end)])
            while before[:1] == after[:1] and before[:1].isspace():
                before, after, left = before[1:], after[1:], left + 1
            while before[-1:] == after[-1:] and before[-1:].isspace():
                before, after = before[:-1], after[:-1]
            if before != after:
                edits.append(Edit(offset + left, offset + left + len(before), before, after))
        return edits

    def _touched(self, written: list[str]) -> list[Change]:
        """The changes, widened to the kept words whose case follows from them."""
        unchanged = [
            (old, new) for new, old in enumerate(self.kept) if old is not None and written[new] == self.surfaces[old]
        ]
        touched, last = [], (-1, -1)
        for old, new in [*unchanged, (len(self.surfaces), len(self.new))]:
            if (old - 1, new - 1) != last:
                touched.append(Change(last[0] + 1, old, last[1] + 1, new))
            last = old, new
        return touched

    def write(self) -> list[str]:
        """Every word of the rewrite as it will stand on the page."""
        protected = (s for word, s in zip(self.old.words, self.surfaces, strict=True) if word in PROTECTED)
        script = self._in_script()
        written = []
        for at, (word, old) in enumerate(zip(self.new, self.kept, strict=True)):
            if word in PROTECTED:
                written.append(next(protected))
            elif old is not None:
                written.append(self._recase_kept(at, old))
            else:
                written.append(self._case_new(at, self.habits.spell(script[at], self._opens(at))))
        return written

    def _in_script(self) -> list[str]:
        if not self.line.traditional:
            return self.new
        text = chinese.traditional("".join(self.new))
        ends = list(accumulate(map(len, self.new)))
        return [text[end - len(word) : end] or word for word, end in zip(self.new, ends, strict=True)]

    def _recase_kept(self, at: int, old: int) -> str:
        surface = self.surfaces[old]
        if at in self.new_firsts and old not in self.old_firsts and self._capitalized(old) and surface.islower():
            return capitalize(surface)
        demoted = old in self.old_firsts and at not in self.new_firsts
        if demoted and self._is_ordinary(old) and not self._shouted() and not self._title_cased():
            return surface[0].lower() + surface[1:]
        return surface

    def _case_new(self, at: int, written: str) -> str:
        word = self.new[at]
        if not is_lexical(word) or self.line.lower_case or chinese.is_han(word):
            return written
        place = self.replaces.get(at)
        replaced = "" if place is None or self.old.words[place] in PROTECTED else self.surfaces[place]
        is_acronym = _VOWELS.isdisjoint(replaced)  # The capitals of "WTF" are no stress.
        if self._shouted() or (replaced.isupper() and len(replaced) > 1 and not is_acronym):
            return written.upper()
        if word in self.old.words and not self._is_ordinary(moved := self.old.words.index(word)):
            written = self.surfaces[moved]
        elif is_pronoun_i(word):
            written = capitalize(written)
        else:
            written = self.lexicon.spellings.get(word, written)
        # Of several words that stand for one, only the first takes its capital.
        leads = place not in (*self.old_firsts, self.replaces.get(at - 1))
        stressed = leads and replaced.istitle() and not is_pronoun_i(replaced.lower())
        if (at in self.new_firsts and self._capitalized()) or stressed or self._title_cased():
            return capitalize(written)
        return written

    def _is_ordinary(self, old: int) -> bool:
        """Whether an old word has no capitals of its own, as a name or an acronym has."""
        surface, word = self.surfaces[old], self.old.words[old]
        if surface.islower():
            return True
        opens = old in self.old_firsts and surface[1:] == surface[1:].lower()
        return opens and self.lexicon.usual_spelling(word) == word and not is_pronoun_i(word)

    def _capitalized(self, old: int = 0) -> bool:
        """Whether the sentence that holds this old word opens with a capital. After "Corp." none does."""
        firsts = self.old_firsts[:1] + [at for at in self.old_firsts if at <= old]
        return bool(firsts) and self.surfaces[firsts[-1]][0].isupper()

    def _shouted(self) -> bool:
        return self._capitalized() and is_shouted(self.old.words, self.surfaces)

    def _title_cased(self) -> bool:
        words = with_case(self.old.words, self.surfaces) if self._capitalized() else []
        return len(words) > 2 and all(word[0].isupper() for word in words)

    def _opens(self, at: int) -> bool:
        return self.new[at] in QUOTES and self.new[:at].count(self.new[at]) % 2 == 0

    def _gap(self, at: int) -> str:
        """The white space before new word `at`."""
        if at in (0, len(self.new)):
            return ""
        left, right = self.new[at - 1 : at + 1]
        if self.line.segmented and chinese.is_han(left) and chinese.is_han(right):
            return " " * (at in accumulate(len(chinese.ungroup([word])) for word in chinese.group(self.new)))
        # Where like replaces like, the old spacing stays, be it a tab, two spaces or none.
        gap = self._old_gap(at)
        hugs = SPAN in (left, right) and (left == right or None in self.kept[at - 1 : at + 1])  # As in "<b>good</b>".
        fuses = _kind(left) == _kind(right) == "word" and not hugs
        if gap is not None and (gap or not fuses):
            return gap
        opens = {"left_opens": self._opens(at - 1), "right_opens": self._opens(at)}
        return " " * self.habits.needs_space(left, right, **opens)

    def _old_gap(self, at: int) -> str | None:
        """The source's white space between words of the same kinds, on one side or the other of this place."""
        left, right, words = self._place(at - 1), self._place(at), self.old.words
        kinds = list(map(_kind, self.new[at - 1 : at + 1]))
        gaps = [
            self.line.line[self.old.spans[old - 1][1] : self.old.spans[old][0]]
            for old in ((right, None if left is None else left + 1) if left != right else ())
            if old and list(map(_kind, words[old - 1 : old + 1])) == kinds
        ]
        return max(gaps, key=lambda gap: "\t" in gap, default=None)

    def _place(self, at: int) -> int | None:
        """The old word that new word `at` is, or replaces in kind."""
        place = self.kept[at] if self.kept[at] is not None else self.replaces.get(at)
        return place if place is not None and _kind(self.old.words[place]) == _kind(self.new[at]) else None


def _kind(word: str) -> str:
    if chinese.is_han(word):
        return "han"
    return "word" if is_content(word) else word
