"""Documents in, documents out: split into pieces, let a model rewrite each, and put them back."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Protocol

from retone.errors import RetoneError, unknown
from retone.options import Options
from retone.text.conventions import Conventions
from retone.text.edits import Edit, apply_edits
from retone.text.sentences import clauses, lines, sentences, with_outbursts_joined
from retone.text.tokens import Tokens, Words, is_lexical, tokenize, words_in_code

Status = Literal["rewritten", "already", "failed", "unsupported"]
MAX_LINE = 1_000_000  # In characters.
WINDOW = 200_000  # Characters rewritten together: enough to fill batches, few enough to keep memory flat.
# A text takes the first of these that any of its pieces has, so that nothing unchecked passes as done.
_PRECEDENCE: tuple[Status, ...] = ("failed", "unsupported", "rewritten", "already")


@dataclass(frozen=True, slots=True)
class Rewrite:
    """Applying `edits` to `source` gives `text`."""

    source: str
    text: str
    status: Status
    confidence: float
    edits: list[Edit]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(slots=True)
class Piece:
    """A sentence, or a clause of a long one, on its way through a model."""

    line: Conventions
    offset: int  # Of the line in its document.
    tokens: Tokens
    clauses: Sequence[Piece] = ()  # For a clause, all those of its sentence.
    status: Status = "already"
    confidence: float = 1.0
    rewrites: list[tuple[list[Edit], float]] = field(default_factory=list)  # With confidences, best first.

    @property
    def opens(self) -> bool:
        return not self.clauses or self is self.clauses[0]

    @property
    def closes(self) -> bool:
        return not self.clauses or self is self.clauses[-1]


class PieceRewriter(Protocol):
    word_limit: int
    detoxifies: bool

    def forbids(self, words: Words, style: str) -> bool:
        """Whether text in this style can hold none of these words."""

    def rewrite_pieces(self, pieces: list[Piece], options: Options) -> None:
        """Fill in each piece's status, confidence and rewrites."""


class Rewriter(ABC):
    styles: list[str]

    @abstractmethod
    def model_for(self, sentence: Words) -> PieceRewriter | None:
        """The model that knows this sentence's language."""

    def rewrite(self, texts: str | Iterable[str], to: str, **options: Any) -> Any:
        """Rewrite into the style `to`: a string for a string, a list for many. `explain` lists the options."""

        def text(result: Any) -> Any:
            return result.text if isinstance(result, Rewrite) else list(map(text, result))

        return text(self.explain(texts, to, **options))

    def explain(self, texts: str | Iterable[str], to: str, **options: Any) -> Any:
        """Like `rewrite`, but each result is a `Rewrite`, with its status, confidence and edits.

        The options are `source_style`, `strength`, `min_confidence`, `beam`, `keep`, and `alternatives`,
        which makes each result a list.
        """
        parsed = Options.parse(to=to, **options)
        if hasattr(texts, "columns") or hasattr(texts, "column_names"):
            raise RetoneError("This is a table. Pass one of its columns, or use retone.files.rewrite_frame.")
        one = isinstance(texts, str | bytes) or not isinstance(texts, Iterable)
        found = self.stream([texts] if one else texts, parsed)
        results = [alternatives if parsed.alternatives else alternatives[0] for alternatives in found]
        return results[0] if one else results

    def stream(self, texts: Iterable[Any], options: Options) -> Iterator[list[Rewrite]]:
        """The alternatives for each text, the best first, reading only a window of texts at a time."""
        self.check(options)
        window: list[str] = []
        size = 0
        for number, text in enumerate(texts, 1):
            if not isinstance(text, str):
                raise RetoneError(f'Text {number} is {text!r:.40}, not a string. Use "" for a missing text.')
            window.append(text)
            size += len(text) + 20
            if size >= WINDOW:
                yield from self._rewrite_window(window, options)
                window, size = [], 0
        yield from self._rewrite_window(window, options)

    def check(self, options: Options) -> None:
        for style in (options.to, options.source_style):
            if style is not None:
                self.style_index(style)

    def style_index(self, name: str) -> int:
        if name in self.styles:
            return self.styles.index(name)
        folded = [style.casefold() for style in self.styles]
        if name.casefold() not in folded:
            raise unknown("style", name, self.styles)
        return folded.index(name.casefold())

    def _rewrite_window(self, texts: list[str], options: Options) -> Iterator[list[Rewrite]]:
        queues: dict[PieceRewriter, list[Piece]] = defaultdict(list)
        documents = [self._split(text, options, queues) for text in texts]
        for model, pieces in queues.items():
            model.rewrite_pieces(pieces, options)
        return map(_assemble, texts, documents, strict=True)

    def _split(self, text: str, options: Options, queues: dict[PieceRewriter, list[Piece]]) -> list[Piece]:
        """A text's pieces. Each also joins the queue of the model that is to rewrite it."""
        pieces = []
        for offset, line in lines(text):
            if len(line) > MAX_LINE:
                raise RetoneError(f"A line has {len(line):,} characters; the limit is {MAX_LINE:,}. Break it up.")
            conventions = Conventions(line)
            for sentence in with_outbursts_joined(sentences(line, tokenize(line, options.keep)), self._may_go):
                if self._forbids(words_in_code(line, sentence), options.to):  # No rewrite can reach them.
                    pieces.append(Piece(conventions, offset, sentence, status="failed", confidence=0.0))
                    continue
                if not any(map(is_lexical, sentence.words)):
                    continue
                if (model := self.model_for(sentence.words)) is None:
                    pieces.append(Piece(conventions, offset, sentence, status="unsupported", confidence=0.0))
                    continue
                cut = clauses(sentence, model.word_limit)
                parts = [Piece(conventions, offset, part) for part in cut if any(map(is_lexical, part.words))]
                for part in parts if len(parts) > 1 else ():
                    part.clauses = parts
                pieces += parts
                queues[model] += parts
        return pieces

    def _forbids(self, words: Words, style: str) -> bool:
        model = self.model_for(words[:1]) if words else None
        return model is not None and model.forbids(words, style)

    def _may_go(self, sentence: Words) -> bool:
        return (model := self.model_for(sentence)) is not None and model.detoxifies


def _assemble(source: str, pieces: list[Piece]) -> list[Rewrite]:
    """A document's alternatives. The n-th takes each piece's n-th rewrite, or its last."""
    status = _PRECEDENCE[min((_PRECEDENCE.index(piece.status) for piece in pieces), default=-1)]
    ceiling = min((piece.confidence for piece in pieces if piece.status == status != "rewritten"), default=1.0)
    rewritten = [piece.rewrites for piece in pieces if piece.rewrites]
    found: dict[str, Rewrite] = {}
    for rank in range(max(map(len, rewritten), default=1)):
        chosen = [rewrites[min(rank, len(rewrites) - 1)] for rewrites in rewritten]
        edits = [edit for edits, _ in chosen for edit in edits]
        confidence = round(min([ceiling, *(confidence for _, confidence in chosen)]), 4)
        text = apply_edits(source, edits)
        found.setdefault(text, Rewrite(source, text, status, confidence, edits))
    return list(found.values())
