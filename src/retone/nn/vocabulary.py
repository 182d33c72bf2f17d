"""A closed vocabulary, and the way back for the words that it lacks."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from retone.store import read_json, write_json
from retone.text.edits import changes
from retone.text.tokens import NUMBER, SPAN, Words, is_symbol

BOUNDARY, UNKNOWN = 0, 1
SPECIAL = ["</s>", "<unk>", NUMBER, SPAN]
FILE = "vocabulary.json"


class Vocabulary:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.ids = {word: at for at, word in enumerate(words)}

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def learn(cls, sentences: Iterable[Words], size: int, min_count: int) -> Vocabulary:
        """The commonest words. Emoji are left out, so that they are carried over and never made up."""
        counts = Counter(word for words in sentences for word in words)
        common = (word for word, count in counts.most_common() if count >= min_count and not is_symbol(word))
        return cls([*SPECIAL, *(word for word in common if word not in SPECIAL)][:size])

    def encode(self, words: Words, hidden: Collection[str] = ()) -> list[int]:
        return [UNKNOWN if word in hidden else self.ids.get(word, UNKNOWN) for word in words]

    def decode(self, ids: Sequence[int], source: Words, source_ids: Sequence[int]) -> Words:
        """Words for `ids`, with the source's unknown words back in place. None is lost and none is made up."""
        old, new = [self.words[at] for at in source_ids], [self.words[at] for at in ids]
        unknown = [word for word, at in zip(source, source_ids, strict=True) if at == UNKNOWN]
        if list(ids).count(UNKNOWN) != len(unknown):
            for start, end, new_start, new_end in reversed(changes(old, new)):
                lost = SPECIAL[UNKNOWN] in old[start:end]
                known = [word for word in new[new_start:new_end] if word != SPECIAL[UNKNOWN]]
                new[new_start:new_end] = old[start:end] if lost else known
        originals = iter(unknown)
        return [next(originals) if word == SPECIAL[UNKNOWN] else word for word in new]

    def save(self, folder: Path) -> None:
        write_json(folder / FILE, self.words)

    @classmethod
    def load(cls, folder: Path) -> Vocabulary:
        return cls(read_json(folder / FILE))
