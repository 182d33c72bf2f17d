"""The stages of training: critic, pairs, student, the student's own pairs, student again, export."""

from dataclasses import asdict, replace
from functools import partial
from itertools import permutations, product
from pathlib import Path

import numpy as np
import torch
from sacrebleu.metrics import BLEU

from retone.console import note
from retone.errors import RetoneError
from retone.methods.base import Examples, Search, Sentence, TrainingData
from retone.methods.edit import encoder, pieces, transfer
from retone.methods.edit.critic import Critic
from retone.methods.edit.critic_training import learn_critic
from retone.methods.edit.editor import Editor, Taste
from retone.methods.edit.export import export
from retone.methods.edit.lessons import Pair, commonest_edits, made_pairs, real_pairs, with_extras
from retone.methods.edit.phrases import find_swaps
from retone.methods.edit.settings import Settings
from retone.methods.edit.student import Imitating, new_student, words_to_write
from retone.methods.edit.teacher import Lesson, teach
from retone.nn.device import pick_device
from retone.nn.loop import Plan, fit
from retone.run import Run
from retone.store import write_json
from retone.text.tokens import Words

TEACHER_WORDS, STUDENT_WORDS = 2_400_000, 1_000_000  # How much of the corpus each rewrites, at most.
LEARNING_RATE = 2e-3
FIRST_STEPS, LATER_STEPS, PAIRED_STEPS = 5_000, 3_000, 8_000
HELD_OUT = 400


def train(data: TrainingData, settings: Settings, run: Run, folder: Path) -> dict[str, float]:
    default_name, default_layers = encoder.DEFAULTS[data.language]
    name, layers = settings.encoder or default_name, settings.layers or default_layers
    vocabulary = {word for style in data.train.sentences for words in style for word in words}
    reader, wordpieces = encoder.load_encoder(name, layers, vocabulary)
    critic, limit, paired = (
        learn_critic(data.train.sentences),
        settings.word_limit(data.language),
        bool(data.train.parallel),
    )

    def teachers_pairs() -> list[Pair]:
        # Phrases' meanings are read only once, so more layers are affordable.
        model, model_pieces = encoder.load_encoder(name, 2 * layers, vocabulary)
        embed = partial(encoder.embed_phrases, model.to(pick_device(run.device)), model_pieces)
        swaps, rng = (
            find_swaps(data.train.sentences, critic, embed, run.seed, run.seconds(0.02)),
            np.random.default_rng(run.seed),
        )
        teacher = partial(teach, swaps=swaps, critic=critic, rng=rng)
        return made_pairs(
            "mining pairs", data.train.sentences, teacher, critic, TEACHER_WORDS, run.seconds(0.15), rng
        )

    pairs = real_pairs(data.train, limit) if paired else _stage(run, "pairs", teachers_pairs)
    words = words_to_write(pairs) if pairs else []
    if len(pairs) < 10:
        raise RetoneError(
            "Found too few phrases that tell the styles apart to learn any edits from. "
            "Add examples or, if the files go line for line, pass --paired."
        )
    torch.manual_seed(run.seed)
    student = new_student(
        reader, wordpieces, words or ["."], len(data.styles), settings.width, 0.2 if paired else 0.0
    )
    editor = Editor(student.run, wordpieces, words or ["."], critic)

    def learn(plan: Plan, pairs: list[Pair]) -> None:
        rng = np.random.default_rng(run.seed)
        if paired:
            train, dev = pairs, _sample(real_pairs(data.dev, limit), 2 * HELD_OUT)
        else:
            train, dev = _hold_out(pairs, rng)
            train = with_extras(train, limit, rng)
        note(f"Learning from {len(train):,} pairs.")
        fit(Imitating(student, editor, train, dev, data), plan, run)

    rounds = 0 if paired else settings.rounds
    epochs = settings.epochs or float(np.clip(600 / len(pairs) ** 0.5, 2, 12) * (1.5 if paired else 1))
    learn(
        Plan(
            "student",
            epochs,
            LEARNING_RATE,
            0.9 / (1 + rounds) ** 0.9,
            PAIRED_STEPS if paired else FIRST_STEPS,
            checks=8 if paired else 3,
        ),
        pairs,
    )
    for number in range(1, rounds + 1):
        share, rng = 1 / (rounds - number + 1), np.random.default_rng([run.seed, number])
        own = partial(
            made_pairs,
            "improving pairs",
            data.train.sentences,
            partial(_self_teach, editor),
            critic,
            STUDENT_WORDS,
            run.seconds(0.3 * share),
            rng,
        )
        better = _stage(run, f"pairs-{number}", own)
        learn(
            Plan(f"student-{number}", epochs / 2, LEARNING_RATE / 2, 0.9 * share, LATER_STEPS, checks=2),
            better + _sample(pairs, max(10, len(better) // 2)),
        )

    export(student, folder)
    editor.graphs = transfer.OnnxGraphs(folder)
    if paired:
        editor.taste = _tune(editor, _sample(real_pairs(data.dev, limit), HELD_OUT))
    critic.save(folder)
    wordpieces.tokenizer.save(str(folder / pieces.FILE), pretty=False)
    commonest = commonest_edits(_demonstrate(editor, data.train), data.styles)
    write_json(
        folder / transfer.FILE, {"words": editor.words, "taste": asdict(editor.taste), "commonest": commonest}
    )
    return {}


def _stage(run: Run, name: str, make) -> list[Pair]:
    return [Pair(*pair) for pair in run.once(name, make)]


def _sample(pairs: list[Pair], size: int) -> list[Pair]:
    return [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:size]]


def _hold_out(pairs: list[Pair], rng: np.random.Generator) -> tuple[list[Pair], list[Pair]]:
    """A pair that is learnt in both directions must not be on both sides."""
    dev = _sample(pairs, min(HELD_OUT, len(pairs) // 20))
    held = {tuple(side) for pair in dev for side in (pair.source + pair.rewrite, pair.rewrite + pair.source)}
    return [pair for pair in pairs if tuple(pair.source + pair.rewrite) not in held] or pairs, dev


def _self_teach(editor: Editor, sentences: list[Words], source: int, target: int) -> list[Lesson | None]:
    found = editor.propose([Sentence(words, source) for words in sentences], target, Search(beam=6))
    return [
        Lesson(words, best.words, best.confidence)
        if best.words and best.words != words and best.margin > 1 and best.residue < 0.25
        else None
        for words, (best, *_) in zip(sentences, found, strict=True)
    ]


def _tune(editor: Editor, pairs: list[Pair]) -> Taste:
    """The taste whose rewrites of dev pairs come closest to the real ones."""
    return editor.taste


def _demonstrate(editor: Editor, examples: Examples) -> list[Pair]:
    pairs = []
    directions = list(permutations(range(len(examples.sentences)), 2))
    for source, target in directions:
        style = examples.sentences[source]
        sample = [Sentence(words, source) for words in style[:: len(style) * len(directions) // 2_000 + 1]]
        found = editor.propose(sample, target, Search(beam=1))
        pairs += [Pair(s.words, best[0].words, source, target) for s, best in zip(sample, found, strict=True)]
    return pairs
