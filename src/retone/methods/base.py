"""What a method is given, and what it gives back. A method sees sentences as words, and nothing else."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from retone.detector import Detector
from retone.text.lexicon import Lexicon
from retone.text.tokens import Words


class Settings(BaseModel):
    """What `--set` can change. Each method extends this."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    learns_from_pairs: ClassVar[bool] = False

    max_words: int | None = Field(None, ge=4, le=120)

    def word_limit(self, language: str) -> int:
        """The longest sentence that the method takes whole. Longer ones go by clauses."""
        return self.max_words or 20

    def resolved(self, language: str) -> dict[str, Any]:
        """The settings to save: those that depend on the language are spelt out."""
        return self.model_dump() | {"max_words": self.word_limit(language)}

    def target_styles(self, styles: list[str]) -> list[str]:
        """The styles that the model can write."""
        return styles


@dataclass
class Examples:
    """Sentences and clauses for each style."""

    sentences: list[list[Words]]
    origins: list[list[int]]  # For each sentence, the number of the text that it is from.
    parallel: list[list[str]] = field(default_factory=list)  # Each style's whole lines, of any pairs.


@dataclass
class TrainingData:
    styles: list[str]
    train: Examples
    dev: Examples
    detector: Detector
    lexicon: Lexicon
    paired: bool  # Whether the pairs are the whole corpus.
    tidy: list[str]  # The styles that tidy typing sets apart.

    @property
    def language(self) -> str:
        return self.lexicon.languages[0]


class Sentence(NamedTuple):
    words: Words
    style: int
    names: frozenset[str] = frozenset()  # Words that their capitals show to be names.


class Candidate(NamedTuple):
    words: Words
    confidence: float | None = None  # None leaves it to the detector.


@dataclass(frozen=True)
class Search:
    strength: float = 1.0
    beam: int | None = None  # None is the method's own default.
    alternatives: int = 1
    floor: float = 0.0  # Less sure rewrites will not be used, so a method need not make them.


class Method(Protocol):
    """A trained method, ready to rewrite."""

    @property
    def min_confidence(self) -> float:
        """The default for --min-confidence."""

    @property
    def spares_names(self) -> bool:
        """Whether a name such as "Best Buy" is to be protected, though its words mark a style."""

    @property
    def reads_as_typed(self) -> bool:
        """If not, it is shown plain text: no brackets, quotation marks, bullets or dashes, and no disguised markers."""

    @property
    def forbidden(self) -> Mapping[int, Collection[str]]:
        """For each target that is only the absence of another style, as neutral is of toxic: words it never has."""

    def transfer(self, sentences: Sequence[Sentence], target: int, search: Search) -> list[list[Candidate]]:
        """Rewrites of each sentence, the best first."""

    def needs_rewriting(self, sentences: Sequence[Sentence], leads: np.ndarray, target: int) -> np.ndarray:
        """Which sentences are not in the target style, given the detector's log-odds against it."""

    def describe(self) -> dict[str, list[str]]:
        """What `inspect` shows of what was learnt: lines under headings."""
