"""From a corpus to a model folder, for any method."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
from rapidfuzz.distance import LCSseq

from retone import methods, store
from retone.card import model_card
from retone.console import clock, note
from retone.corpus.read import Corpus, Texts, check_enough
from retone.detector import Detector
from retone.errors import RetoneError, needs_extra
from retone.methods.base import Examples, Settings, TrainingData
from retone.methods.scoring import best_rewrites, share_in_style
from retone.model import LEXICON, Model
from retone.run import LOCK, Run
from retone.text.lexicon import Lexicon
from retone.text.sentences import lines, pieces
from retone.text.tidiness import tidy_styles
from retone.text.tokens import Words, is_lexical, tokenize

LEXICON_CHARACTERS = 3_000_000  # For each style.
SCORED_TEXTS = 200
PAIRS_WEIGHT = 2  # Against those of a paired corpus. Pairs that are added to it are the ones to follow.


def train_model(
    corpus: Corpus,
    method: str,
    settings: Settings,
    run: Run,
    out: Path,
    *,
    pairs: Corpus | None,
    resume: bool,
    overwrite: bool,
    about: str | None,
) -> None:
    trainer = methods.module(method, "training")
    from retone.nn.device import describe, pick_device

    device = pick_device(run.device)
    identity = {"corpus": corpus.checksum(), "method": method, "settings": settings.model_dump(), "seed": run.seed}
    identity["set of pairs"] = pairs and pairs.checksum()
    sizes = {style: len(texts) for style, texts in corpus.train.items()}
    note(f"Training {method} on {', '.join(f'{count:,} {style}' for style, count in sizes.items())}.")
    data = prepare(corpus, settings, pairs)
    with _alone(run.folder):
        run.begin(identity | {"time budget": run.minutes}, resume)
        staged = run.folder / "model"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        data.detector.save(staged)
        store.write_json(staged / LEXICON, data.lexicon.to_dict())
        scores = trainer.train(data, settings, run, staged)
        fixed = settings.resolved(data.language)
        config = store.Config(method=method, settings=fixed, styles=data.styles, language=data.language, tidy=data.tidy)
        store.write_json(staged / store.CONFIG, config.model_dump())
        scores |= _dev_scores(Model(staged, run.device), data)
        (staged / store.CONFIG).unlink()
        config.scores = {name: round(100 * share, 1) for name, share in scores.items()}
        config.training = {
            "examples": sizes,
            "paired": corpus.paired,
            "pairs": len(pairs.train[corpus.styles[0]]) if pairs else 0,
            "about": about,
            "seed": run.seed,
            "steps": run.steps,
            "minutes": round(run.elapsed() / 60, 1),
            "hardware": describe(device),
        }
        store.check_destination(out, overwrite)  # It may have filled up in the meantime.
        store.publish(staged, config, model_card(out.resolve().name, config), out)
    shutil.rmtree(run.folder)
    results = ", ".join(f"{name} {score}" for name, score in config.scores.items())
    note(f"Saved {out} after {clock(run.elapsed())}. On dev: {results}.")


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Keep a second run away from this run's folder."""
    with needs_extra("train", "Training"):
        from filelock import FileLock, Timeout
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, timeout=0):
            yield
    except Timeout as error:
        raise RetoneError(f"Another run is training in {folder}. Wait for it, or choose another --out.") from error
    except RetoneError:
        if not any(folder.glob("*.pt")):
            shutil.rmtree(folder)  # Refused before there was anything to resume.
        raise


def prepare(corpus: Corpus, settings: Settings, pairs: Corpus | None = None) -> TrainingData:
    everything = {style: texts + (pairs.train[style] if pairs else []) for style, texts in corpus.train.items()}
    spread = {style: _lines(_spread(texts)) for style, texts in everything.items()}
    sample = list(chain(*spread.values()))
    lexicon = Lexicon.learn(sample, [tokenize(line) for line in sample])
    if not lexicon.languages:
        raise RetoneError("The corpus is neither English nor Chinese, the two languages that retone supports.")
    limit = settings.word_limit(lexicon.languages[0])
    train, dev = _examples(everything, limit), _examples(corpus.dev, limit)
    own, given = [corpus] if corpus.paired else [], [pairs] if pairs else []
    train.parallel = _whole_lines([source.train for source in own + given * (PAIRS_WEIGHT if own else 1)])
    dev.parallel = _whole_lines([source.dev for source in own + given])
    for style, sentences, held_out in zip(corpus.styles, train.sentences, dev.sentences, strict=True):
        if not sentences or not held_out:
            raise RetoneError(f"The {'dev' if sentences else 'training'} examples of {style!r} hold no words.")
    detector = Detector.learn(train.sentences, dev.sentences)
    return TrainingData(corpus.styles, train, dev, detector, lexicon, corpus.paired, tidy_styles(spread, lexicon))


def _spread(texts: list[str]) -> list[str]:
    return texts[:: sum(map(len, texts)) // LEXICON_CHARACTERS + 1]


def _lines(texts: list[str]) -> list[str]:
    return [line for text in texts for _, line in lines(text)]


def _sentences(texts: list[str], limit: int) -> list[Words]:
    parts = (part for line in _lines(texts) for part in pieces(line, tokenize(line), limit))
    return [words for words in parts if any(map(is_lexical, words))]


def _examples(texts: Texts, limit: int) -> Examples:
    split = [[_sentences([text], limit) for text in style] for style in texts.values()]
    sentences = [[words for parts in style for words in parts] for style in split]
    origins = [[at for at, parts in enumerate(style) for _ in parts] for style in split]
    return Examples(sentences, origins)


def _whole_lines(sources: list[Texts]) -> list[list[str]]:
    styles = zip(*(texts.values() for texts in sources), strict=True)
    return [[" ".join(text.splitlines()) for text in chain(*style)] for style in styles]


def _dev_scores(model: Model, data: TrainingData) -> dict[str, float]:
    detected, reached, kept = [], [], []
    for style, sentences in enumerate(data.dev.sentences):
        detected.append(share_in_style(model.detector, sentences, style))
        target = (style + 1) % len(data.styles)
        if data.styles[target] not in model.targets:
            continue
        sample = sentences[: 2 * SCORED_TEXTS // len(data.styles)]
        outputs = best_rewrites(model.method, sample, style, target)
        reached.append(share_in_style(model.detector, outputs, target))
        kept += [LCSseq.similarity(old, new) / len(old) for old, new in zip(sample, outputs, strict=True)]
    shares = {"detector accuracy": detected, "rewrites in the target style": reached, "words kept": kept}
    return {name: float(np.mean(values)) for name, values in shares.items()}


def add_style(model: Model, name: str, texts: list[str]) -> None:
    """Register a style in the model's folder, from examples and with no training."""
    config, transfer = model.config.model_copy(deep=True), model.method
    if not hasattr(transfer, "add_style"):
        raise RetoneError(f"Only a whitening model takes a new style without training; this one is {config.method}.")
    if not name.strip():
        raise RetoneError("The new style needs a name.")
    if name.casefold() in map(str.casefold, config.styles):
        raise RetoneError(f"The model already has a style {name!r}. Choose another --name.")
    sentences = _sentences(texts, model.word_limit)
    check_enough(name, [text for text in texts if text.strip()])
    if sum(map(model.lexicon.understands, sentences[:200])) < max(2, len(sentences[:200]) / 2):
        raise RetoneError(f"The examples of {name!r} are not in the model's language ({config.language}).")
    config.styles.append(name)
    config.training["examples"][name] = sum(bool(text.strip()) for text in texts)
    with tempfile.TemporaryDirectory(dir=model.folder, prefix=".adding-") as temporary:
        staged = Path(temporary)
        for file in config.checksums:
            shutil.copy(model.folder / file, staged)
        transfer.add_style(sentences, staged)
        model.detector.with_style(sentences).save(staged)
        store.publish(staged, config, model_card(model.folder.resolve().name, config), model.folder)
