"""A trained model: which pieces need rewriting, and which of the method's rewrites are fit to use."""

from functools import partial
from pathlib import Path

import numpy as np

from retone import methods, store
from retone.detector import Detector, softmax
from retone.errors import RetoneError
from retone.methods.base import Candidate, Method, Search, Sentence
from retone.options import Options
from retone.rewriter import Piece, Rewriter
from retone.text.edits import keeps_protected
from retone.text.lexicon import Lexicon
from retone.text.presenter import Presenter
from retone.text.punctuation import without_new_stop
from retone.text.render import render
from retone.text.tidiness import is_untidy, tidied
from retone.text.tokens import Words, is_lexical

LEXICON = "lexicon.json"


class Model(Rewriter):
    """Get one from `retone.load` or `retone.train`."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.folder = folder
        self.config = store.open_folder(folder)
        self.styles = self.config.styles
        settings = methods.parse_settings(self.config.method, self.config.settings)
        self.word_limit = settings.word_limit(self.config.language)
        self.targets = settings.target_styles(self.styles)
        self.detector = Detector.load(folder)
        if len(self.detector.table.totals) != len(self.styles):
            raise store.damaged(folder, f"the styles in {store.CONFIG} are not those it was trained on")
        self.lexicon = Lexicon(**store.read_json(folder / LEXICON))
        self.method: Method = methods.module(self.config.method, "transfer").load(folder, settings, device)
        self.detoxifies = bool(self.method.forbidden)
        manner = self.method.reads_as_typed, self.method.spares_names
        self.presenter = Presenter(self.lexicon, self.detector.marks_a_style, *manner)

    def __repr__(self) -> str:
        return f"<retone model: {self.config.method}, {self.config.language}, {', '.join(self.styles)}>"

    def model_for(self, sentence: Words) -> Model | None:
        return self if self.lexicon.understands(sentence) else None

    def forbids(self, words: Words, style: str) -> bool:
        return not set(words).isdisjoint(self.method.forbidden.get(self.style_index(style), ()))

    def check(self, options: Options) -> None:
        super().check(options)
        if self.styles[self.style_index(options.to)] not in self.targets:
            raise RetoneError(f"This model was not trained to write {options.to!r}, only {', '.join(self.targets)}.")

    def rewrite_pieces(self, pieces: list[Piece], options: Options) -> None:
        target = self.style_index(options.to)
        for piece in pieces:
            piece.tokens = self.presenter.prepared(piece.line, piece.tokens)
        shown = [self.presenter.shown(piece.line, piece.tokens) for piece in pieces]
        scores = self.detector.log_odds(shown)
        for piece, chance in zip(pieces, softmax(scores)[:, target].tolist(), strict=True):
            piece.confidence = chance
        if options.source_style is None:
            styles = self._detect(pieces, shown, scores, target)
        else:
            source = self.style_index(options.source_style)
            styles = [None if source == target else source] * len(pieces)
        needed = [
            (piece, Sentence(words, style, self.presenter.names(piece.line, piece.tokens)))
            for piece, words, style in zip(pieces, shown, styles, strict=True)
            if style is not None
        ]
        if not needed:
            return

        sentences = [sentence for _, sentence in needed]
        floor = self.method.min_confidence if options.min_confidence is None else options.min_confidence
        search = Search(options.strength, options.beam, options.alternatives or 1, floor)
        results = self._rated(self.method.transfer(sentences, target, search), target)
        for (piece, _), candidates in zip(needed, results, strict=True):
            self._choose(piece, candidates, search, self._is_tidy(target))
        # A long sentence may well have clauses with no style to change.
        left = [at for at, p in enumerate(pieces) if p.status == "failed" and any(part.rewrites for part in p.clauses)]
        styles = self._detect([pieces[at] for at in left], [shown[at] for at in left], scores[left], target)
        for at, style in zip(left, styles, strict=True):
            if style is None:
                pieces[at].status = "already"

    def _detect(self, pieces: list[Piece], shown: list[Words], scores: np.ndarray, target: int) -> list[int | None]:
        """Each piece's style, or None where it is in the target style or in none."""
        if not shown:
            return []
        rivals = np.where(np.arange(len(self.styles)) == target, -np.inf, scores)
        sentences = list(map(Sentence, shown, rivals.argmax(1).tolist(), strict=True))
        needed = self.method.needs_rewriting(sentences, rivals.max(1) - scores[:, target], target)
        if self._is_tidy(target):
            needed |= list(map(self._needs_tidying, pieces))
        return [sentence.style if need else None for sentence, need in zip(sentences, needed, strict=True)]

    def _is_tidy(self, style: int) -> bool:
        return self.styles[style] in self.config.tidy

    def _needs_tidying(self, piece: Piece) -> bool:
        return is_untidy(piece.tokens.words, piece.tokens.surfaces(piece.line.line), self.lexicon, piece.opens)

    def _choose(self, piece: Piece, candidates: list[Candidate], search: Search, tidy: bool) -> None:
        piece.status, piece.confidence = "failed", 0.0
        retype = partial(tidied, lexicon=self.lexicon, opens=piece.opens) if tidy else None
        for proposed, confidence in candidates:
            words = self.presenter.completed(piece.line, piece.tokens, proposed)
            words = words if piece.closes else without_new_stop(piece.tokens.words, words)
            unchanged = words == piece.tokens.words and not (tidy and self._needs_tidying(piece))
            if len(piece.rewrites) == search.alternatives or (unchanged and not piece.rewrites):
                break  # Enough, or the method's own choice is to change nothing.
            if confidence is None or not any(map(is_lexical, words)) or not keeps_protected(piece.tokens.words, words):
                continue
            piece.confidence = max(piece.confidence, confidence)
            if confidence < search.floor:
                if not piece.rewrites:
                    break  # A higher floor must only ever take rewrites away, not swap them for others.
            elif edits := render(piece.line, piece.tokens, words, self.lexicon, piece.offset, retype):
                piece.status = "rewritten"
                piece.rewrites.append((edits, confidence))

    def _rated(self, results: list[list[Candidate]], target: int) -> list[list[Candidate]]:
        """Where the method gives no confidence, the detector's stands in."""
        unrated = [candidate.words for found in results for candidate in found if candidate.confidence is None]
        if not unrated:
            return results
        odds = iter(softmax(self.detector.log_odds(unrated))[:, target].tolist())
        return [[Candidate(c.words, next(odds)) if c.confidence is None else c for c in found] for found in results]
