"""Documents in, documents out: everything around a method that all methods share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from retone import methods, store
from retone.detector import Detector
from retone.errors import RetoneError, unknown
from retone.methods.base import Candidate, Method, Search, Sentence
from retone.options import Options
from retone.text.conventions import Conventions
from retone.text.edits import Edit, apply_edits, keeps_protected
from retone.text.lexicon import Lexicon
from retone.text.render import render
from retone.text.sentences import clauses, lines, sentences
from retone.text.tokens import Tokens, is_lexical, tokenize

Status = Literal["rewritten", "already", "failed", "unsupported"]
LEXICON = "lexicon.json"
MAX_LINE = 1_000_000  # In characters.
WINDOW = 200_000  # Characters rewritten together: enough to fill batches, few enough to keep memory flat.


@dataclass(frozen=True, slots=True)
class Rewrite:
    """Applying `edits` to `source` gives `text`."""

    source: str
    text: str
    status: Status
    confidence: float
    edits: list[Edit]

    def to_dict(self) -> dict[str, Any]:
        edits = [{"start": e.start, "end": e.end, "before": e.before, "after": e.after} for e in self.edits]
        return {
            "source": self.source,
            "text": self.text,
            "status": self.status,
            "confidence": self.confidence,
            "edits": edits,
        }


@dataclass(slots=True)
class _Piece:
    """A sentence, or a clause of a long one, on its way through the model."""

    document: int
    offset: int  # Of its line in the document.
    line: Conventions
    tokens: Tokens
    sentence: list["_Piece"] | None = None  # For a clause, all the clauses of its sentence.
    style: int | None = None
    status: Status = "already"
    confidence: float = 1.0
    rewrites: list[tuple[list[Edit], float]] = field(default_factory=list)


class Model:
    """A trained model. Get one from `retone.load` or `retone.train`."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.folder = folder
        self.config = store.open_folder(folder)
        self.settings = methods.parse_settings(self.config.method, self.config.settings)
        self.detector = Detector.load(folder)
        self.lexicon = Lexicon(**store.read_json(folder / LEXICON))
        transfer = methods.module(self.config.method, "transfer")
        self.method: Method = transfer.load(folder, self.settings, len(self.styles), device)

    def __repr__(self) -> str:
        return f"<retone model: {self.config.method}, {self.config.language}, {', '.join(self.styles)}>"

    @property
    def styles(self) -> list[str]:
        return self.config.styles

    def rewrite(self, texts: str | Iterable[str], to: str, **options: Any) -> Any:
        """Rewrite a text, or each of many, into the style `to`. See `explain` for the options."""

        def text(result: Any) -> Any:
            return result.text if isinstance(result, Rewrite) else list(map(text, result))

        return text(self.explain(texts, to, **options))

    def explain(self, texts: str | Iterable[str], to: str, **options: Any) -> Any:
        """Like `rewrite`, but each result is a `Rewrite`, with its status, confidence and edits.

        The options are `source_style`, `strength`, `min_confidence`, `beam`, `keep`, and `alternatives`,
        which makes each result a list.
        """
        parsed = Options.parse(to=to, **options)
        one = isinstance(texts, str) or not isinstance(texts, Iterable)
        results = [
            found if parsed.alternatives else found[0]
            for found in self.stream([texts] if one else texts, parsed)
        ]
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
        folded = [style.casefold() for style in self.styles]
        if name not in self.styles and name.casefold() not in folded:
            raise unknown("style", name, self.styles)
        return self.styles.index(name) if name in self.styles else folded.index(name.casefold())

    def _rewrite_window(self, texts: list[str], options: Options) -> Iterator[list[Rewrite]]:
        pieces = [piece for at, text in enumerate(texts) for piece in self._split(at, text, options.keep)]
        understood = [piece for piece in pieces if piece.status != "unsupported"]
        target = self.style_index(options.to)
        scores = self.detector.log_odds([piece.tokens.words for piece in understood])
        detected = self.detector.other_styles(scores, target)
        source = None if options.source_style is None else self.style_index(options.source_style)
        for piece, style in zip(understood, detected, strict=True):
            piece.style = style if source is None else source if source != target else None
        self._transfer([piece for piece in understood if piece.style is not None], target, options)
        for piece, style in zip(understood, detected, strict=True):
            # A long sentence may well have clauses with no style to change.
            if (
                piece.status == "failed"
                and style is None
                and any(part.rewrites for part in piece.sentence or ())
            ):
                piece.status = "already"
        by_document: list[list[_Piece]] = [[] for _ in texts]
        for piece in pieces:
            by_document[piece.document].append(piece)
        for text, parts in zip(texts, by_document, strict=True):
            yield _assemble(text, parts)

    def _split(self, document: int, text: str, keep: Sequence[str]) -> Iterator[_Piece]:
        limit = self.settings.word_limit(self.config.language)
        for offset, line in lines(text):
            if len(line) > MAX_LINE:
                raise RetoneError(
                    f"A line has {len(line):,} characters; the limit is {MAX_LINE:,}. Break it up."
                )
            conventions = Conventions(line)
            for sentence in sentences(line, tokenize(line, keep)):
                if not self.lexicon.understands(sentence.words):
                    yield _Piece(
                        document, offset, conventions, sentence, status="unsupported", confidence=0.0
                    )
                    continue
                parts = [_Piece(document, offset, conventions, part) for part in clauses(sentence, limit)]
                for part in parts:
                    part.sentence = parts if len(parts) > 1 else None
                    if any(map(is_lexical, part.tokens.words)):
                        yield part

    def _transfer(self, pieces: list[_Piece], target: int, options: Options) -> None:
        if not pieces:
            return
        search = Search(options.strength, options.beam, options.alternatives or 1)
        floor = self.method.min_confidence if options.min_confidence is None else options.min_confidence
        inputs = [Sentence(piece.tokens.words, piece.style or 0, self._names(piece)) for piece in pieces]
        results = self._with_confidence(self.method.transfer(inputs, target, search), target)
        for piece, candidates in zip(pieces, results, strict=True):
            piece.status, piece.confidence = "failed", 0.0
            for words, confidence in candidates:
                assert confidence is not None
                if words == piece.tokens.words and not piece.rewrites:
                    break  # The method's own choice is to change nothing.
                if not any(map(is_lexical, words)) or not keeps_protected(piece.tokens.words, words):
                    continue
                piece.confidence = max(piece.confidence, confidence)
                if confidence >= floor and (
                    edits := render(piece.line, piece.tokens, words, self.lexicon, piece.offset)
                ):
                    piece.status = "rewritten"
                    piece.rewrites.append((edits, confidence))
                    if len(piece.rewrites) == search.alternatives:
                        break

    def _with_confidence(self, results: list[list[Candidate]], target: int) -> list[list[Candidate]]:
        unrated = [
            candidate.words for found in results for candidate in found if candidate.confidence is None
        ]
        if not unrated:
            return results
        odds = iter(self.detector.probabilities(unrated)[:, target].tolist())
        return [
            [Candidate(c.words, next(odds)) if c.confidence is None else c for c in found]
            for found in results
        ]

    def _names(self, piece: _Piece) -> frozenset[str]:
        """Capitalized words that are neither everyday words nor marks of a style."""
        if piece.line.lower_case:
            return frozenset()
        text, lexicon = piece.line.line, self.lexicon
        return frozenset(
            word
            for at, (word, (start, end)) in enumerate(zip(*piece.tokens, strict=True))
            if text[start].isupper()
            and not text[start:end].isupper()
            and lexicon.may_be_name(word, opens_sentence=at == 0)
            and not self.detector.marks_a_style(word)
        )


def _assemble(source: str, pieces: list[_Piece]) -> list[Rewrite]:
    """A document's alternatives. The n-th takes each piece's n-th rewrite, or its last."""
    statuses = {piece.status for piece in pieces}
    ranked: tuple[Status, ...] = ("failed", "unsupported", "rewritten")
    status = next((status for status in ranked if status in statuses), "already")
    ceiling = min((piece.confidence for piece in pieces if piece.status in ranked[:2]), default=1.0)
    rewritten = [piece.rewrites for piece in pieces if piece.rewrites]
    found: dict[str, Rewrite] = {}
    for rank in range(max(map(len, rewritten), default=1)):
        chosen = [rewrites[min(rank, len(rewrites) - 1)] for rewrites in rewritten]
        edits = [edit for edits, _ in chosen for edit in edits]
        confidence = round(min([ceiling, *(confidence for _, confidence in chosen)]), 4)
        text = apply_edits(source, edits)
        found.setdefault(text, Rewrite(source, text, status, confidence, edits))
    return list(found.values())
